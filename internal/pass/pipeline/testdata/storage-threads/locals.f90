! A small array stays, a large one goes to the arena, and a BLOCK's automatic one tries a room on the stack first.
subroutine work(n)
  !$acc routine seq
  integer :: n, small(100), large(100000)
  block
    integer :: sized(n)
    sized(1) = small(1) + large(1)
  end block
end
