subroutine s(a, named)
  real :: a(9), temporary, total, carried, named
  logical :: flag
  !$acc parallel copy(named)
  flag = .false.
  !$acc loop
  do i = 1, 9
    temporary = 2*a(i)
    total = total + temporary
    if (temporary > 1) carried = temporary
    if (temporary > 1) a(i) = carried
    if (temporary > 5) flag = .true.
    named = temporary
  end do
  if (flag) a(1) = temporary
  !$acc end parallel
end
