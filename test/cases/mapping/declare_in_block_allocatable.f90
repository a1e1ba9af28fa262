! An allocatable or a pointer that a DECLARE names in a BLOCK is on the device while it is allocated.
program p
  real :: r(4)
  do j = 1, 4
    block
      real, allocatable :: t(:)
      real, pointer :: u(:)
      !$acc declare create(t, u)
      allocate(t(j), u(j))
      !$acc serial present(t, u)
      t = 1
      u = 2
      !$acc end serial
      !$acc serial present(t, u) copy(r)
      r(j) = sum(t) + sum(u)
      !$acc end serial
      deallocate(u)
      if (j == 2) deallocate(t, stat=i)
    end block
  end do
  if (sum(r) == 30) print *, 'PASS'
end
