! A clause that names a section, an element or a member makes only that part private.
program p
  implicit none
  integer, parameter :: n = 12
  type state
    integer :: total, part(0:3), other
    integer, allocatable :: held(:)
    integer, pointer :: aimed(:), one
  end type
  type(state) :: s, each(n)
  integer :: c(-1:6), r(n), x(n), y(n), a(3, n), i, j, k, m
  integer, allocatable :: h(:)

  c = [(i, i = 1, 8)]
  !$acc parallel loop gang firstprivate(c(-1:0), c(5:6))
  do i = 1, n
    c(-1) = i
    r(i) = c(-1) + c(0) + c(6) + c(2)
  end do
  call check(all(r == [(i + 14, i = 1, n)]) .and. c(-1) == 1, 'two sections')
  !$acc parallel loop gang firstprivate(c(0:1))
  do i = 1, n
    c(0) = i
    r(i) = sum(c)
  end do
  call check(all(r == [(i + 34, i = 1, n)]), 'a section, and the whole')
  x = 0
  m = 2
  !$acc parallel loop private(x(1:m))
  do i = 3, n
    do k = 1, m
      x(k) = i*k
    end do
    x(i) = x(1) + x(m)
  end do
  call check(all(x == [0, 0, (3*i, i = 3, n)]), 'the rest stays shared')
  a = 1
  do j = 2, 3
    !$acc parallel loop private(a(:, j)) default(present) copyin(a) copyout(r)
    do i = 1, n
      a(:, j) = i*a(:, j - 1)
      r(i) = sum(a(:, j))
    end do
  end do
  call check(all(r == [(3*i, i = 1, n)]) .and. all(a == 1), 'a column')

  x = 1; y = 1
  allocate(h(n), source=1)
  do j = 2, n
    !$acc parallel loop reduction(+:x(j), h(j))
    do i = 1, j - 1
      x(j) = x(j) + x(i)
      h(j) = h(j) + sum(h(i:i))
    end do
    y(j) = y(j) + sum(y(:j - 1))
  end do
  call check(all(x == y) .and. all(h == y), 'an element, reading the others')
  x = 1
  !$acc parallel num_gangs(1) copy(x)
  do j = 2, n
    !$acc loop vector reduction(+:x(j))
    do i = 1, n
      if (i < j) x(j) = x(j) + x(i)
    end do
  end do
  !$acc end parallel
  call check(all(x == y), 'an element, within a gang')
  x = 5
  !$acc parallel loop gang reduction(+:x(1), x(4)) reduction(max:x(2)) reduction(min:x(3))
  do j = 1, n
    !$acc loop vector reduction(min:x(3)) reduction(+:x(1), x(4)) reduction(max:x(2))
    do i = 1, n
      x(1) = x(1) + x(n)
      x(4) = x(4) + 1
      x(2) = max(x(2), i + j)
      x(3) = min(x(3), i + j)
    end do
  end do
  call check(all(x(:5) == [5 + 5*n*n, 2*n, 2, 5 + n*n, 5]), 'elements with different operators')

  s%total = 1; s%part = 1; s%other = 2
  allocate(s%held(2), s%aimed(2), s%one, source=1)
  !$acc parallel loop reduction(+:s%total, s%part(1:2), s%held, s%aimed, s%one)
  do i = 1, n
    s%total = s%total + s%other
    s%part(1 + mod(i, 2)) = s%part(1 + mod(i, 2)) + s%part(0)
    s%held(2) = s%held(2) + 1
    s%aimed = s%aimed + 1
    s%one = s%one + 1
  end do
  call check(s%total == 25 .and. all(s%part == [1, 7, 7, 1]) .and. all(s%held == [1, 13]) .and. all(s%aimed == 13) &
    .and. s%one == 13, 'reductions of members')
  !$acc parallel loop private(s%total, s%part, s%held)
  do i = 1, n
    s%total = i
    s%part = i
    s%held(:) = i
    r(i) = s%total + sum(s%part) + sum(s%held) + s%other
  end do
  call check(all(r == [(7*i + 2, i = 1, n)]) .and. s%total == 25 .and. s%held(1) == 1, 'private members')
  each%total = 1
  !$acc parallel loop gang
  do j = 1, n
    !$acc loop vector reduction(+:each(j)%total)
    do i = 1, 40
      each(j)%total = each(j)%total + j
    end do
  end do
  call check(all(each%total == [(40*j + 1, j = 1, n)]), 'a member of an element')
  print *, 'PASS'
contains
  subroutine check(ok, what)
    logical :: ok
    character(*) :: what
    if (.not. ok) print *, 'FAIL ', what
    if (.not. ok) error stop 1
  end subroutine
end
