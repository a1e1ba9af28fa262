! A declared allocatable in managed memory has its new bounds on the device, though its address is the old one.
! flags: -gpu=managed
module m
  real, allocatable :: w(:)
  !$acc declare create(w)
contains
  subroutine bounds(y)
    !$acc routine seq
    integer :: y(2)
    y = [lbound(w), ubound(w)]
  end subroutine
end module
program reallocated
  use m
  integer :: y(2)
  do k = 1, 4
    if (k < 3) allocate(w(-k:2*k))
    if (k > 2) w = [(real(i), i = 1, k)]
    !$acc serial copyout(y)
    call bounds(y)
    !$acc end serial
    if (any(y /= [lbound(w), ubound(w)])) error stop
    if (k < 3) deallocate(w)
  end do
  print *, 'PASS'
end
