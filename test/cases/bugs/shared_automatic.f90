! The lanes of a gang share a vector routine's automatic array, so using it as each lane's scratch is a race.
! devices: check
module m
contains
  subroutine column(n, r)
    !$acc routine vector
    integer :: n, r(n), w(n), i
    !$acc loop vector
    do i = 1, n
      w(1) = i ! expect: race w
      r(i) = w(1)
    end do
  end
end
program p
  use m
  integer :: r(64, 2), j
  !$acc parallel loop gang copyout(r)
  do j = 1, 2
    call column(64, r(:, j))
  end do
end
