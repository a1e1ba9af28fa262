! A member of a section of rank 2 moves whole.
module m
  type point
    integer(8) :: x
    real :: y
    integer(8) :: z
  end type
contains
  subroutine s(v)
    real :: v(:, :)
    !$acc kernels loop copy(v)
    do j = 1, 5
      do i = 1, 4
        v(i, j) = v(i, j) + 1
      end do
    end do
  end subroutine
end module
program p
  use m
  type(point) :: a(8, 5)
  a = point(1, 2, 3)
  call s(a(1:4, :)%y)
  if (any(a(1:4, :)%y /= 3)) error stop 1
  print '(a)', 'PASS'
end
