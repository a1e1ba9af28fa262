subroutine s(x, w, j, n)
  real :: x(100), w(100)
  !$acc parallel loop reduction(+:x(j)) private(w(1:n))
  do i = 1, 50
    do k = 2, n
      w(k - 1) = x(j + 1)
    end do
    x(j) = x(j) + x(i) + w(n)
  end do
end
