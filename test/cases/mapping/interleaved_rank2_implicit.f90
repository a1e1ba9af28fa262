! Odd and even rows each move under an implicit copy.
module m
contains
  subroutine s(v, w)
    integer(2) :: v(:, :), w(:, :)
    !$acc kernels loop
    do j = 1, 3
      do i = 1, 5
        v(i, j) = v(i, j) + w(1, j)
      end do
    end do
  end subroutine
end module
program p
  use m
  integer(2) :: a(9, 3)
  a = 1
  call s(a(1:9:2, :), a(2:8:2, :))
  if (any(a(1:9:2, :) /= 2)) error stop 1
  print '(a)', 'PASS'
end
