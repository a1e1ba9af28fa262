! An inner loop reduces one element of a private array, and reads the others.
program p
  implicit none
  integer :: t(-3:9), r(4), i, j
  !$acc parallel loop gang private(t)
  do j = 1, 4
    t = j
    !$acc loop vector reduction(+:t(-2))
    do i = 1, 9
      t(-2) = t(-2) + t(i) + t(1)
    end do
    r(j) = t(-2)
  end do
  if (all(r == [19, 38, 57, 76])) print '(a)', 'PASS'
end program
