! Host code traps only at what it computes: not in a branch that is not taken, a loop of no trips, or a spare lane.
! flags: -O3 -Ktrap=fp
module m
contains
  subroutine guarded(n, none, a, b, zero, r, pair)
    integer :: n, none, i, j
    real :: a(n), b(n), zero, r(n), pair(2), divisor
    do i = 1, n
      r(i) = 0
      if (b(i) > 0) r(i) = a(i)/b(i) + sqrt(b(i) - 1) + log(b(i))
    end do
    do i = 1, n
      do j = 1, none
        r(i) = r(i) + 1/zero
      end do
      divisor = 1
      if (b(i) /= 0) divisor = b(i)
      r(i) = r(i)/divisor
    end do
    where (b > 0) r = r + a/b
    pair = pair/a(1:2)
  end subroutine
end module
program p
  use m
  real :: a(100), b(100), r(100), pair(2)
  a = 2; b = command_argument_count(); b(7) = 1; pair = 4
  call guarded(100 + command_argument_count(), command_argument_count(), a, b, b(1), r, pair)
  if (sum(r) /= 4 .or. any(pair /= 2)) error stop
  print *, 'PASS'
end
