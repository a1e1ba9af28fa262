! Faults that random programs found, each cut down to its cause.
program found
  implicit none
  call index_after_inner_loop
  call store_seen_after_barrier
  call branches_round_kernels(1)
  call workers_of_one_lane
  call empty_sections
  print '(a)', 'PASS'
contains
  ! An index keeps its last value also where an outer loop has made it private.
  subroutine index_after_inner_loop
    integer :: a(3), t, i, k
    !$acc kernels loop independent private(t, k)
    do i = 1, 3
      t = 0
      do k = 1, 4
        t = t + i
      end do
      a(i) = t + k
    end do
    if (any(a /= [9, 13, 17])) error stop 1
  end subroutine

  ! The lanes of a gang see what its first thread has stored, though they read the old value before.
  subroutine store_seen_after_barrier
    integer :: a(2), b(64, 2), i, j, t
    a = 5
    !$acc parallel loop gang private(t)
    do j = 1, 2
      t = a(j)
      a(j) = t + j
      !$acc loop vector
      do i = 1, 64
        b(i, j) = a(j) + t
      end do
    end do
    if (any(b(:, 2) /= 12)) error stop 2
  end subroutine

  ! Branches between the kernels of one construct, and an overlapping assignment that is empty, in a queue.
  subroutine branches_round_kernels(one)
    integer :: one, a(3, 2), i, j, t, u
    !$acc data copyout(a)
    !$acc kernels async(1)
    !$acc loop seq private(t)
    do j = 1, 2
      t = 1
      if (j == 1) go to 10
      t = 2
10    continue
      !$acc loop independent private(u)
      do i = 1, 3
        u = 40 * i
        do while (u > 9)
          u = u / 3
        end do
        a(i, j) = u + t
      end do
    end do
    a(:, 2 * one:1) = a(:, one:0)
    !$acc end kernels
    !$acc wait
    !$acc end data
    if (any(a(:, 2) /= [6, 10, 6]) .or. a(1, 1) /= 5) error stop 3
  end subroutine

  ! Workers of one lane pass their own barriers, and not all the same ones, before the gang meets.
  subroutine workers_of_one_lane
    integer :: a(40, 3), t, total, i
    a = spread([1, 2, 3], 1, 40)
    total = 0
    !$acc parallel loop gang worker vector_length(1) reduction(+:total)
    do i = 1, 3
      t = maxval(a(:, i))
      a(1, i) = t
      if (t == 2) cycle
      do while (t > 1)
        t = t/3
      end do
      total = total + a(2, i) + t
    end do
    if (total /= 6) error stop 20
  end subroutine

  ! A section that constants make empty moves nothing.
  subroutine empty_sections
    integer, parameter :: none = 0
    integer :: a(5), b(5, 5, 5), w(3), i
    a = 1
    b = 1
    !$acc data copyin(a) copyout(b(1:2, 3:none, :))
    !$acc parallel loop private(w(1:none)) present(b(1:none, :, :))
    do i = 1, none
      w(i) = i
      b(i, 1, 1) = w(i)
    end do
    a = 2
    !$acc update self(a(1:none))
    !$acc end data
    if (any(a /= 2) .or. any(b /= 1)) error stop 21
  end subroutine
end program
