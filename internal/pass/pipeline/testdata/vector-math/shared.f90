subroutine s(a)
  real(8) :: a(100)
  a(1) = exp(a(2))
  !$acc parallel loop
  do i = 1, 100
    a(i) = exp(a(i))
  end do
end
