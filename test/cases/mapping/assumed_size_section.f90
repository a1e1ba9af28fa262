! A region uses the section of an assumed-size array that its data construct names, even an empty one.
subroutine add(a, first, last)
  integer :: a(*), first, last
  !$acc data copy(a(first:last))
  !$acc parallel loop
  do i = first, last
    a(i) = a(i) + i
  end do
  !$acc end data
end
program sections
  integer :: a(6) = 0
  call add(a, 1, 0)
  call add(a, 3, 5)
  call add(a, 1, 3)
  if (any(a /= [1, 2, 6, 4, 5, 0])) error stop
  print *, 'PASS'
end
