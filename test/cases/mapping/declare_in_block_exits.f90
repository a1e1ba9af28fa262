! The mapping of a DECLARE in a BLOCK ends on every way out of the block.
program p
  real :: r(4)
  integer :: j
  r = 0
  do j = 1, 5
    block
      real :: t(3), s
      !$acc declare copyin(t) create(s)
      t = j
      !$acc update device(t)
      !$acc serial
      s = sum(t)
      !$acc end serial
      if (j == 2) cycle
      if (j == 5) exit
      !$acc serial copy(r)
      r(j) = s
      !$acc end serial
    end block
  end do
  if (all(r == [3, 0, 9, 12])) print *, 'PASS'
end
