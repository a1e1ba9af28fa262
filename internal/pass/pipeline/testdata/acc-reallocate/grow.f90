subroutine s(a, b)
  real, allocatable :: a(:)
  real :: b(5)
  !$acc kernels
  a = b
  !$acc end kernels
end
