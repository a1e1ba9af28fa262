! A local that a callee left on the device leaves no mapping for the next variable at its address.
! devices: gpu
module m
contains
  subroutine keep(x)
    integer :: x(8)
    !$acc enter data copyin(x)
  end subroutine
  integer function total(value)
    integer :: value, own(8)
    own = value
    call keep(own)
    total = 0
    !$acc parallel loop reduction(+:total) present(own)
    do i = 1, 8
      total = total + own(i)
    end do
  end function
end module
program p
  use m
  do k = 1, 3
    if (total(k) /= 8*k) error stop
  end do
  print '(a)', 'PASS'
end program
