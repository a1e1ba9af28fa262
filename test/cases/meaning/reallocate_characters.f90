! Assignment in kernels reallocates characters too.
program p
  implicit none
  character(2), allocatable :: text(:)
  integer :: a(3) = [65, 66, 67]
  allocate (text(1))
  !$acc kernels
  text = achar(a)
  !$acc end kernels
  if (all(text == ['A ', 'B ', 'C '])) print '(a)', 'PASS'
end program
