! The source of the objects beside it, which accord 55e571e compiled with -O2. Never compile them again.
subroutine columns(n, r)
  implicit none
  integer :: n, r(n, 3), gang(n), small(8), own(n), i, j
  !$acc parallel loop gang private(gang, small) copyout(r)
  do j = 1, 3
    !$acc loop vector
    do i = 1, n
      gang(i) = i * j
      if (i <= 8) small(i) = j
    end do
    !$acc loop vector private(own)
    do i = 1, n
      own(i) = gang(n + 1 - i)
      own(n + 1 - i) = own(i)
      r(i, j) = own(n + 1 - i) + small(mod(i, 8) + 1)
    end do
  end do
end
