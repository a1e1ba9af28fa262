! A scalar that each gang sets is its own, also under atomic.
program p
  implicit none
  integer :: t, r(8), i, j
  t = 87
  !$acc parallel
  !$acc loop gang
  do i = 1, 8
    t = i
    !$acc loop worker
    do j = 1, 3
      !$acc atomic update
      t = t + j
    end do
    r(i) = t
  end do
  !$acc end parallel
  if (any(r /= [(i + 6, i = 1, 8)])) error stop
  print *, "PASS"
end
