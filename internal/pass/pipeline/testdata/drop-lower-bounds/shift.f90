subroutine s(a, b)
  real :: a(0:3), b(4)
  b = cshift(a, 1)
end
