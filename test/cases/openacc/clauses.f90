! Data clauses and directives on a device with its own memory.
! devices: check gpu
! env: ACCORD_CHECK=off
module state
  implicit none
  type field
    real, allocatable :: v(:)
    real :: w(4)
  end type
  real, allocatable :: grown(:)
  integer :: resident(3), linked(3), gain = 2
  !$acc declare create(grown) device_resident(resident) link(linked) copyin(gain)
contains
  integer function lookup(i)
    !$acc routine seq
    integer, value :: i
    lookup = gain*linked(i) + resident(i) + size(grown)
  end function
  subroutine maybe(x, f, extra)
    real :: x(:)
    type(field), optional :: f
    real, optional :: extra(:)
    integer :: i
    !$acc parallel loop copyin(f, f%v(1:size(x)), extra(2:))
    do i = 1, size(x)
      if (present(f)) x(i) = x(i) + f%v(i)
      if (present(extra)) x(i) = x(i) + extra(i + 1)
    end do
  end subroutine
  subroutine local(r)
    real :: r, held(5)
    real, allocatable :: later(:)
    !$acc declare create(held, later)
    allocate(later(2))
    !$acc serial
    held = 3; later = 4
    !$acc end serial
    !$acc serial copyout(r)
    r = sum(held) + sum(later)
    !$acc end serial
  end subroutine
  subroutine through(x, n)
    integer :: n, i
    real :: x(n)
    !$acc parallel loop deviceptr(x)
    do i = 1, n
      x(i) = x(i) + 1
    end do
  end subroutine
end module
program clauses
  use state
  use openacc
  implicit none
  type(field) :: f
  real :: x(6), y(6), r, c1, c2(2)
  integer :: i, got(3)
  logical :: no
  common /block/ c1, c2
  data c1 /0/ ! an initial value gives the block another type
  no = .false.
  allocate(grown(4))
  grown = [1, 2, 3, 4, 5]
  linked = [1, 2, 3]; gain = 99
  !$acc serial
  resident = 10
  !$acc end serial
  !$acc parallel loop copyin(linked) copyout(got)
  do i = 1, 3
    got(i) = lookup(i) + gain
  end do
  if (any(got /= [19, 21, 23]) .or. .not. acc_is_present(grown)) error stop 1
  deallocate(grown)

  x = 1; y = [1, 2, 3, 4, 5, 6]; f%v = 10*y; f%w = 0
  call maybe(x(1:5))
  call maybe(x(1:5), f, y)
  if (any(x /= [13, 24, 35, 46, 57, 1])) error stop 2
  call local(r)
  if (r /= 23) error stop 3

  x = 1
  !$acc data copy(x) create(zero: y)
  !$acc host_data use_device(x)
  call through(x, 6)
  !$acc end host_data
  !$acc parallel loop if(no)
  do i = 1, 6
    x(i) = -5
  end do
  if (any(x /= -5)) error stop 4
  !$acc parallel loop no_create(got) async(2)
  do i = 1, 6
    x(i) = x(i) + y(i) + 1
    if (no) got(1) = 0
  end do
  !$acc serial wait(2) async(3) default(present)
  x(1) = 2*x(1)
  !$acc end serial
  !$acc wait(3)
  !$acc end data
  if (any(x /= [6, 3, 3, 3, 3, 3])) error stop 5

  c1 = 1; c2 = 2
  !$acc data copy(/block/, f%w, f%v(2:3))
  !$acc serial present(f%w, f%v(2:3))
  c1 = c1 + c2(2); f%w(2) = f%v(3); f%v(2) = 0
  !$acc end serial
  if (c1 /= 1) error stop 6
  !$acc end data
  if (c1 /= 3 .or. f%w(2) /= 30 .or. any(f%v(1:3) /= [10, 0, 30])) error stop 7

  !$acc enter data copyin(x)
  !$acc enter data copyin(x)
  x = 0
  !$acc update self(x(2:6:2)) self(y) if_present
  !$acc exit data delete(x) finalize
  if (acc_is_present(x) .or. any(x /= [0, 3, 0, 3, 0, 3])) error stop 8
  print '(a)', 'PASS'
end program
