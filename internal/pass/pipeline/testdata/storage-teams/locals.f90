! A worker's array of constant size is offered to the shared frame, and its automatic one comes from the arena.
subroutine mirror(n, r)
  !$acc routine vector
  integer :: n, r(n), fixed(8), sized(n)
  !$acc loop vector
  do i = 1, n
    sized(i) = fixed(i)
  end do
  fixed(1) = sized(1)
end
