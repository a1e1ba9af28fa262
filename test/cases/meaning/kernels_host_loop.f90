! A serial loop of kernels that holds parallel work keeps its clauses, and what its blocks declare.
program p
  implicit none
  type work
    integer :: v(40), preset = 28
  end type
  type(work) :: t
  integer, target :: a(40)
  integer, allocatable :: grown(:)
  integer :: total, n, i, j
  n = 40
  a = 0
  !$acc kernels loop private(t)
  do j = 2, n
    do i = 1, n
      t%v(i) = i
    end do
    a(j) = a(j - 1) + t%preset
  end do
  if (a(n) /= 28*39) error stop 1
  total = 5
  !$acc kernels loop reduction(+:total)
  do j = 1, 3
    do i = 1, n
      a(i) = a(i) + 1
    end do
    total = total + j
  end do
  if (total /= 11) error stop 2
  !$acc kernels
  do j = 1, 2
    block
      integer, pointer :: z(:)
      z(0:) => a
      a(1) = count(z(1:n - 1) > 40)
    end block
  end do
  !$acc end kernels
  if (a(1) /= 38) error stop 3
  !$acc kernels
  grown = a(1:n) + 1
  call halve(n)
  !$acc end kernels
  if (size(grown) /= 40 .or. grown(1) /= 39 .or. n /= 20) error stop 4
  print '(a)', 'PASS'
contains
  subroutine halve(n)
    !$acc routine seq
    integer :: n
    n = n/2
  end subroutine
end program
