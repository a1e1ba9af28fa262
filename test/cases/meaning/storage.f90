! Private, automatic and temporary data keeps its values at every level and size, on no stack that it could overflow.
! env: OMP_STACKSIZE=1M
module work
  implicit none
  type :: cell
    integer :: id
    real(8) :: x
  end type
contains
  ! Sizes on both sides of the room on the stack, and an early return.
  integer function automatic(n, seed)
    !$acc routine seq
    integer, value :: n, seed
    integer :: w(n), j
    character(n) :: text
    automatic = 0
    if (n == 0) return
    do j = 1, n, max(n / 50, 1)
      w(j) = seed + j
    end do
    w(n) = seed + n
    text(n:n) = 'x'
    if (text(n:n) == 'x') automatic = w(1) + w(n)
  end
  integer function constant(k)
    !$acc routine seq
    integer, value :: k
    integer :: w(400000)
    w(k) = k
    w(size(w) - k) = 2 * k
    constant = pair(w, k)
  end
  integer function pair(w, k)
    !$acc routine seq
    integer :: w(400000), k
    pair = w(k) + w(size(w) - k)
  end
  recursive integer function depth(level) result(total)
    !$acc routine seq
    integer, value :: level
    integer :: w(1000), v(level)
    w(level) = level
    v(level) = 1
    total = 0
    if (level > 1) total = depth(level - 1)
    total = total + w(level) + v(level)
  end
  ! Each turn's BLOCK has storage of another size, and one is left by a jump.
  integer function blocks(n)
    !$acc routine seq
    integer, value :: n
    integer :: k
    blocks = 0
    do k = 1, 6
      block
        type(cell) :: w(n * k)
        w(n * k) = cell(k, 0.5d0)
        if (k == 3) cycle
        blocks = blocks + w(n * k)%id
      end block
    end do
  end
  subroutine reverse(a, n)
    !$acc routine seq
    integer :: n, a(n)
    a = a(n:1:-1)
  end
  ! Workers call this at once, each with its own arrays: one of the shared frame, one too large for it, one automatic.
  subroutine mirror(n, k, r)
    !$acc routine vector
    integer, value :: n, k
    integer :: r(n), small(40), large(4000), sized(n), i
    !$acc loop vector
    do i = 1, n
      small(i) = k + i
      large(100 * i) = 2 * (k + i)
      sized(i) = 4 * (k + i)
    end do
    !$acc loop vector
    do i = 1, n
      r(i) = small(n + 1 - i) + large(100 * (n + 1 - i)) + sized(n + 1 - i)
    end do
  end
end
program p
  use work
  implicit none
  integer :: n, m, i, j, k, r(40), grid(40, 6, 3), rows(3000, 3)
  integer, allocatable :: scratch(:)
  integer, parameter :: sizes(6) = [0, 1, 512, 513, 5000, 600000]

  do k = 1, size(sizes)
    n = sizes(k)
    !$acc parallel loop gang vector vector_length(32) copyout(r)
    do i = 1, 40
      r(i) = automatic(n, i)
    end do
    if (any(r /= [(merge(2 * i + 1 + n, 0, n > 0), i = 1, 40)])) error stop 'automatic'
  end do

  n = 100
  !$acc parallel loop gang copyout(r)
  do i = 1, 40
    r(i) = constant(i) + depth(i) + blocks(n)
  end do
  if (any(r /= [(3 * i + i * (i + 1) / 2 + i + 18, i = 1, 40)])) error stop 'constant, recursive or BLOCK'

  rows = reshape([(i, i = 1, size(rows))], shape(rows))
  !$acc parallel loop copy(rows)
  do j = 1, 3
    call reverse(rows(:, j), 3000)
  end do
  if (any(rows(:, 2) /= [(i, i = 6000, 3001, -1)])) error stop 'temporary'

  n = 40
  !$acc parallel loop gang num_gangs(2) num_workers(4) copyout(grid)
  do k = 1, 3
    !$acc loop worker
    do j = 1, 6
      call mirror(n, 10 * j + k, grid(:, j, k))
    end do
  end do
  if (any(grid /= reshape([(((7 * (10 * j + k + 41 - i), i = 1, 40), j = 1, 6), k = 1, 3)], shape(grid)))) error stop 'workers'

  ! A gang's copy of 4 MB that its lanes share, and then a thread's.
  m = 1000000
  allocate(scratch(m))
  !$acc parallel loop gang num_gangs(2) private(scratch) copyout(grid)
  do k = 1, 3
    !$acc loop vector
    do i = 1, 40
      scratch(m - i) = i * k
    end do
    !$acc loop vector
    do i = 1, 40
      grid(i, 1, k) = scratch(m - 41 + i)
    end do
  end do
  if (any(grid(:, 1, :) /= reshape([(((41 - i) * k, i = 1, 40), k = 1, 3)], [40, 3]))) error stop 'gang private'
  !$acc parallel loop gang vector vector_length(32) private(scratch) copyout(r)
  do i = 1, 40
    scratch(m + 1 - i) = i
    scratch(i) = i
    r(i) = scratch(m + 1 - i) + scratch(i)
  end do
  if (any(r /= [(2 * i, i = 1, 40)])) error stop 'thread private'

  ! A BLOCK's automatic array is its gang's, in each iteration anew, and its worker's in a worker loop.
  !$acc parallel loop gang num_gangs(2) num_workers(3) copyout(grid)
  do k = 1, 3
    block
      integer :: outer(6 * k)
      !$acc loop worker vector
      do j = 1, 6
        outer(j * k) = j + k
      end do
      !$acc loop worker
      do j = 1, 6
        block
          integer :: inner(n + j), fixed(40)
          !$acc loop vector
          do i = 1, n
            inner(i + j) = i * outer((7 - j) * k)
            fixed(i) = j
          end do
          !$acc loop vector
          do i = 1, n
            grid(i, j, k) = inner(n + 1 - i + j) + fixed(n + 1 - i)
          end do
        end block
      end do
    end block
  end do
  if (any(grid /= reshape([((((41 - i) * (7 - j + k) + j, i = 1, 40), j = 1, 6), k = 1, 3)], shape(grid)))) error stop 'BLOCK'
  print *, 'PASS'
end
