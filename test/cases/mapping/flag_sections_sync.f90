! With implicitsections `a(n)` maps `a(:n)`, and with sync the host has an async directive's results at once.
! flags: -gpu=implicitsections -acc=sync
program p
  real :: a(0:9, 3)
  n = 9 + command_argument_count()
  a = 1
  !$acc enter data copyin(a(n, 2)) async(1)
  !$acc parallel loop present(a(:, 1:2)) async(1)
  do i = 0, n
    a(i, 1:2) = i
  end do
  !$acc exit data copyout(a(n, 2)) async(1)
  if (sum(a) == 100) print *, 'PASS'
end
