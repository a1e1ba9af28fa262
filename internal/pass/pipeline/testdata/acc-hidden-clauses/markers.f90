! The markers are those that the source rule hidden_clause leaves.
subroutine s(t, text, n)
  type sums
    real :: part(0:3)
  end type
  type(sums) :: t
  character(4) :: text
  associate (accord_clause_firstprivate => text)
  end associate
  associate (accord_clause_first_0 => (2), accord_clause_reduction_add => t%part)
  end associate
  !$acc parallel loop
  do i = 1, n
    t%part(3) = t%part(3) + len_trim(text)
  end do
end
