! The host counts the loop for the launch's size, although its bound is firstprivate.
subroutine clear(a, n)
  real :: a(100)
  !$acc parallel loop present(a)
  do i = 1, n
    a(i) = 0
  end do
end
