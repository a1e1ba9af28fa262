! Reads and writes that the statements of a region do not show: through pure procedures, and optional arguments.
module hidden
  implicit none
  real :: w(256, 4)
  !$acc declare create(w)
contains
  pure real function last(j)
    integer, intent(in) :: j
    last = w(256, j)
  end function

  pure subroutine bump_target(p)
    real, pointer, intent(inout) :: p(:)
    p(1) = p(1) + 1
  end subroutine

  pure subroutine bump_element(a, j)
    real, allocatable, intent(inout) :: a(:)
    integer, value :: j
    a(j) = a(j) + 1
  end subroutine

  subroutine bump_if_present(a)
    real, optional :: a(:)
    if (present(a)) a(1) = a(1) + 1
  end subroutine

  subroutine forward(a, n)
    integer :: n, i
    real, optional :: a(n)
    !$acc kernels
    do i = 1, 100
      call bump_if_present(a)
    end do
    !$acc end kernels
  end subroutine

  subroutine set_private(r, v)
    real :: r(:, :)
    real, optional :: v
    integer :: i, j
    !$acc parallel loop gang firstprivate(v)
    do j = 1, 4
      if (present(v)) v = j
      !$acc loop vector
      do i = 1, 256
        if (present(v)) r(i, j) = v
      end do
    end do
  end subroutine

  subroutine add_up(total, most)
    real, optional :: total, most
    integer :: i
    !$acc parallel loop reduction(max:most)
    do i = 1, 300
      if (present(total)) total = total + 1
      if (present(most)) most = max(most, real(i))
    end do
  end subroutine

  subroutine count_one(n)
    integer :: n
    !$acc atomic
    n = n + 1
  end subroutine
end module

! remark: 32 loop-carried dependence of a
program hidden_effects
  use hidden
  implicit none
  real :: r(256, 4), v, counter(1)
  real, target :: a(256, 4)
  real, pointer :: column(:)
  real, allocatable :: b(:)
  integer :: i, j, n

  !$acc parallel loop gang copyout(r(1:4, 1))
  do j = 1, 4
    !$acc loop vector
    do i = 1, 256
      w(i, j) = i + j
    end do
    r(j, 1) = last(j)
  end do
  if (any(r(:4, 1) /= [257, 258, 259, 260])) error stop 1

  a = 0
  allocate(b(4), source=0.0)
  !$acc parallel loop gang private(column)
  do j = 1, 4
    column => a(:, j)
    call bump_target(column)
    call bump_element(b, j)
    v = last(j)
    !$acc loop vector
    do i = 1, 256
      r(i, j) = column(1) + v
      w(i, j) = 0
    end do
  end do
  if (any(a(1, :) /= 1) .or. any(b /= 1) .or. any(r /= spread([258, 259, 260, 261], 1, 256))) error stop 2

  counter = 0
  call forward(counter, 1)
  if (counter(1) /= 100) error stop 3

  v = 0
  call set_private(r, v)
  if (any(r(256, :) /= [1, 2, 3, 4])) error stop 4

  call add_up(total=v)
  if (v /= 300) error stop 5
  v = 0
  call add_up(most=v)
  if (v /= 300) error stop 6

  !$acc parallel loop gang private(n)
  do j = 1, 4
    n = 0
    !$acc loop vector
    do i = 1, 256
      if (i <= 50*j) call count_one(n)
    end do
    r(j, 1) = n
  end do
  if (any(r(:4, 1) /= [50, 100, 150, 200])) error stop 7
  print '(a)', 'PASS'
end program
