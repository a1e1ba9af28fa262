! A routine may not change a saved variable that no declare directive names.
! devices: check gpu
subroutine count_call(n)
  !$acc routine seq
  integer :: n, calls = 0
  calls = calls + 1  ! error: changes its saved variable 'calls'
  n = calls
end subroutine
