! Loops that run no iteration, and what is read after a loop: totals, indices and last values.
program loop_edges
  implicit none
  integer :: i, j, n, none, first, last, r(256)

  first = huge(0)
  last = -huge(0)
  n = 0
  !$acc parallel loop reduction(+:n)
  do i = first, last
    n = n + 1
  end do
  if (n /= 0) error stop 1

  none = command_argument_count()
  !$acc parallel loop reduction(+:n)
  do j = 1, none
    !$acc loop reduction(+:n)
    do i = 1, (none + 100)/none
      n = n + 1
    end do
  end do
  if (n /= 0) error stop 2

  !$acc parallel num_gangs(1) copy(n)
  !$acc loop reduction(+:n)
  do i = 1, 256
    n = n + 1
  end do
  !$acc loop
  do i = 1, 256
    r(i) = n
  end do
  !$acc end parallel
  if (n /= 256 .or. any(r /= 256)) error stop 3

  !$acc parallel loop
  do j = 1, 256
    !$acc loop seq
    do i = 1, 10
      if (i*i >= j) exit
    end do
    r(j) = i
    !$acc loop seq
    do i = j, 1, -2
      r(j) = r(j) + 100
    end do
    r(j) = r(j) + 1000*i
  end do
  if (any(r([1, 10, 256]) /= [-899, 504, 12811])) error stop 4

  !$acc kernels
  !$acc loop seq
  do j = 1, 100
    r = r/2
    if (maxval(r) == 0) exit
  end do
  n = j
  !$acc end kernels
  if (n /= 14) error stop 5

  !$acc kernels loop independent
  do j = 1, 16
    !$acc loop independent
    do i = 1, 16
      n = i + 16*(j - 1)
      r(n) = n
    end do
  end do
  if (n /= 256) error stop 6
  print '(a)', 'PASS'
end program

subroutine normalize(a, s)
  real :: a(100), s
  !$acc parallel
  !$acc loop reduction(+:s)
  do i = 1, 100  ! warning: this region runs as one gang, as it uses 's'
    s = s + a(i)
  end do
  !$acc loop
  do i = 1, 100
    a(i) = a(i)/s
  end do
  !$acc end parallel
end subroutine
