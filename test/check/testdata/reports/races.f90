! Iterations that conflict, and iterations that only seem to.
program races
  implicit none
  integer, parameter :: n = 300
  integer :: a(0:n), b(n), bins(4), work(2), line(64), flag(1), i, j, t, total, slot, last
  a = [(i, i = 0, n)]; b = 0; bins = 0; flag = 0; total = 0; last = 0; work = 0

  !$acc parallel loop
  do i = 1, 2
    bins(1) = bins(1) + 1  ! expect: race bins(1)
  end do
  !$acc parallel loop gang
  do i = 1, 2
    work(1) = i  ! expect: race work(1)
    b(i) = work(1)
    work(1) = 0
  end do
  !$acc parallel loop worker
  do i = 1, 2
    a(i) = a(i-1) + 5  ! expect: race a(1)
  end do
  !$acc parallel loop
  do i = 1, n - 1
    t = a(i+1)
    a(i) = t + 1  ! expect: race a(2)
  end do
  !$acc parallel loop
  do i = 1, n
    !$acc atomic update
    ! The report finds its line past comments.

    bins(2) = bins(2) + 1  ! expect: race bins(2)
    b(i) = bins(2)
  end do
  !$acc parallel loop gang
  do j = 1, 3
    !$acc loop vector
    do i = 1, 64
      line(i) = i*j  ! expect: race line(1)
    end do
  end do

  !$acc parallel loop private(work) reduction(+:total) copy(last)
  do i = 1, n
    t = a(i)
    work = [t, i]
    if (t > 0) flag(1) = 1
    !$acc atomic update
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
    !$acc atomic capture
    last = last + 1
    slot = last
    !$acc end atomic
    b(slot) = work(1)
    total = total + work(2)
  end do
  !$acc parallel loop gang private(line)
  do j = 1, 4
    bins(j) = bins(j) + 1
    !$acc loop vector
    do i = 1, 64
      line(i) = i*j + bins(j)
    end do
    !$acc loop vector
    do i = 1, 64
      b(64*(j-1) + i) = line(65 - i)
    end do
    bins(j) = 0
  end do
  !$acc parallel num_gangs(3)
  flag(1) = 2
  !$acc loop gang vector
  do i = 1, n
    b(i) = flag(1)
  end do
  !$acc end parallel
  !$acc parallel loop seq
  do i = 1, n
    a(i) = a(i-1)
  end do
  if (total /= n*(n+1)/2 .or. last /= n .or. any(b /= 2)) error stop 1
end program
