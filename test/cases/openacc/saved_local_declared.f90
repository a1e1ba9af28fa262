! A routine's saved variable needs no directive if it is only read, and has a device copy under declare.
module m
contains
  subroutine count_call(n)
    !$acc routine seq
    integer :: n, calls = 10, steps(2) = [1, 2]
    !$acc declare copyin(calls)
    calls = calls + steps(n)
    n = calls
  end subroutine
end module
program p
  use m
  integer :: n(2) = [1, 2]
  do i = 1, 2
    !$acc serial copy(n)
    call count_call(n(i))
    !$acc end serial
  end do
  if (all(n == [11, 13])) print '(a)', 'PASS'
end program
