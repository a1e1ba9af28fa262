subroutine s(work, n)
  type row
    real, allocatable :: v(:)
  end type
  type(row) :: work
  associate (accord_clause_private => work)
  end associate
  !$acc parallel loop
  do i = 1, n
    work%v(1) = i
  end do
end
