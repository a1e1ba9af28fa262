! The runtime library, with arguments of several kinds and types.
! env: PTXSIM_DEVICES=2
module shapes
  implicit none
  type field
    integer :: n = 0
    real(8), pointer :: p(:) => null()
    integer, allocatable :: v(:,:)
  contains
    procedure :: size_of
  end type
contains
  integer function size_of(f)
    class(field), intent(in) :: f
    size_of = f%n
  end function
end module

program library
  use, intrinsic :: iso_c_binding
  use openacc
  use accel_lib, only: acc_get_device
  use shapes
  implicit none
  integer(acc_device_kind) :: kind
  logical :: separate, on_device, on_host
  real(8), target :: a(100), b(100)
  type(field) :: f
  type(c_ptr) :: memory
  type(c_devptr) :: nvfortran_style
  character(40) :: name
  integer :: i, queues(3)
  integer(8) :: long_queue

  kind = acc_get_device_type()
  separate = kind == acc_device_nvidia
  if (openacc_version /= 202211 .or. acc_get_num_devices(kind) < 1 .or. acc_get_device() /= kind) error stop 1
  if (acc_get_num_devices(acc_device_none) /= 0) error stop 1
  call acc_init(kind)
  call acc_set_device_num(acc_get_num_devices(kind) - 1, kind)
  if (acc_get_device_num(kind) /= acc_get_num_devices(kind) - 1) error stop 2
  call acc_get_property_string(0, kind, acc_property_name, name)
  if (name == '' .or. index(name, achar(0)) /= 0 .or. acc_get_property(0, kind, acc_property_memory) <= 0) error stop 3
  if (acc_get_property(0, kind, acc_property_shared_memory_support) /= merge(0, 1, separate)) error stop 4
  !$acc serial copyout(on_device, on_host)
  on_device = acc_on_device(kind)
  on_host = acc_on_device(acc_device_host)
  !$acc end serial
  if (.not. on_device .or. (on_host .eqv. separate) .or. acc_on_device(acc_device_not_host)) error stop 5

  a = 1
  long_queue = 3
  call acc_copyin(a(1:50))
  call acc_pcopyin(a(1), 400_2)
  if (.not. acc_is_present(a(10:20)) .or. (acc_is_present(a) .eqv. separate)) error stop 6
  if (.not. c_associated(acc_hostptr(acc_deviceptr(a(7))), c_loc(a(7)))) error stop 7
  nvfortran_style = acc_deviceptr(a(7))
  if (.not. c_associated(acc_hostptr(nvfortran_style), c_loc(a(7)))) error stop 8
  call acc_set_default_async(long_queue)
  !$acc parallel loop present(a(1:50)) async
  do i = 1, 50
    a(i) = i
  end do
  call acc_wait_async(acc_get_default_async(), 1)
  call acc_update_self_async(a(2:50:2), 1)
  queues = [acc_async_sync, 1, acc_async_sync]
  if (acc_wait_any(3, queues) /= 2 .or. .not. acc_async_test(1) .or. a(50) /= 50) error stop 9
  if (separate .and. .not. c_associated(transfer(acc_get_cuda_stream(1), memory))) error stop 10
  call acc_copyout_finalize(data_arg=a(1), bytes=400)
  if (a(49) /= 49 .or. (acc_is_present(a(1), 8) .eqv. separate)) error stop 11

  memory = acc_malloc(c_sizeof(a))
  call acc_memcpy_to_device(memory, a, 800)
  call acc_memcpy_from_device_async(b, memory, 800_8, long_queue)
  call acc_wait_all()
  if (any(b /= a)) error stop 12
  if (separate) then
    b = 0
    call acc_map_data(b, memory, 800)
    call acc_update_self(b)
    call acc_unmap_data(b)
    if (any(b /= a)) error stop 13
  end if
  call acc_free(memory)

  f%p => b
  allocate(f%v(2,3), source=4)
  call acc_copyin(f)
  call acc_copyin(b)
  call acc_copyin(f%v)
  call acc_attach(f%p)
  call acc_attach_async(f%v, 2)
  call acc_async_wait(2)
  !$acc serial present(f) async(-1) ! is synchronous, as with nvfortran
  f%p(3) = f%v(2,3)
  !$acc end serial
  call acc_detach_finalize(f%p)
  call acc_detach(f%v)
  call acc_delete(f%v)
  call acc_copyout(b)
  call acc_copyout(f)
  if (b(3) /= 4 .or. .not. associated(f%p, b)) error stop 14
  call acc_shutdown(kind)
  print '(a)', 'PASS'
end program
