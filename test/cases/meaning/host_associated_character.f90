! An internal procedure maps a character scalar of its host.
subroutine run(word)
  character(2) :: word, own
  own = 'ab'
  call work
  if (own /= 'ay' .or. word /= 'zb') error stop
contains
  subroutine work
    !$acc serial copy(own, word)
    word = 'z'//own(2:2)
    own(2:2) = 'y'
    !$acc end serial
  end subroutine
end subroutine
program host
  character(2) :: word = '--', mine
  call run(word)
  mine = word
  call work
  if (mine == 'zz') print *, 'PASS'
contains
  subroutine work
    associate (same => mine)
      !$acc serial copy(mine, same)
      same(2:2) = same(1:1)
      !$acc end serial
    end associate
  end subroutine
end program
