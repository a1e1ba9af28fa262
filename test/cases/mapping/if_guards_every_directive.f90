! A directive under a false IF follows no pointer and calls no function of its clauses. Under a true one it acts.
module m
  type tracer
    integer :: n = 4
    real, allocatable :: q(:)
  end type
  type model
    type(tracer), pointer :: salt => null()
    type(tracer), allocatable :: t(:)
  end type
  integer :: calls = 0
contains
  integer function counted(n)
    integer, intent(in) :: n
    calls = calls + 1
    counted = n
  end function
  subroutine step(m, k, total)
    type(model) :: m
    integer :: k, i
    real :: total, a(4)
    logical :: on
    on = associated(m%salt)
    !$acc init device_num(counted(0)) if(on)
    !$acc set default_async(counted(1)) if(on)
    !$acc enter data copyin(m%salt%q(1:counted(m%salt%n)), m%t(k)%q) async(counted(2)) if(on)
    !$acc wait(counted(m%salt%n) - 2) if(on)
    !$acc update device(m%salt%q(1:16/m%salt%n)) if(on)
    !$acc data copy(m%salt%q(1:counted(m%salt%n)), m%t(k)%q(:k/k)) if(on)
    a = 1
    !$acc end data
    !$acc host_data use_device(m%salt%q) if(on)
    if (on) a(1) = size(m%salt%q) - 3
    !$acc end host_data
    !$acc parallel loop present(m%salt%q(1:m%salt%n), m%t(k)%q) copy(a) if(on)
    do i = 1, 4
      if (on) a(i) = m%salt%q(i) + m%t(k)%q(i)
    end do
    !$acc kernels present(m%salt%q) copy(a) if(on)
    if (on) m%salt%q(:) = a
    !$acc end kernels
    !$acc serial copyin(m%salt%q(1:counted(4))) copy(a) if(on)
    a(1) = a(1) + 1
    !$acc end serial
    !$acc exit data copyout(m%salt%q(1:m%salt%n)) delete(m%t(k)%q) if(on)
    total = sum(a)
  end subroutine
end module
program p
  use m
  type(model) :: x
  real :: total
  call step(x, 100000000*command_argument_count(), total)
  if (total /= 5 .or. calls /= 0) error stop 1
  allocate(x%salt, x%t(1))
  x%salt%q = [1, 2, 3, 4]; x%t(1)%q = [10, 10, 10, 10]
  call step(x, 1, total)
  if (total /= 51 .or. any(x%salt%q /= [11, 12, 13, 14]) .or. calls < 7) error stop 2
  print *, 'PASS'
end
