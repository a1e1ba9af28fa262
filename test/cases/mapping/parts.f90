! A kernel finds each element where it is, whatever parts of its array are present.
! devices: check gpu
program p
  use openacc
  use iso_c_binding
  implicit none
  type holder
    integer, allocatable :: u(:, :)
  end type
  type(holder) :: h
  integer :: a(12), m(4, 6), order(12), i, j, n
  type(c_ptr) :: address

  a = 1
  !$acc parallel loop copy(a(1:2), a(11:12))
  do i = 1, 2
    a(i) = a(13 - i) + 1
  end do
  call check(sum(a) == 14, 'two sections in one directive')

  order = [(13 - i, i = 1, 12)]
  do n = 1, 2
    a = 1
    !$acc enter data copyin(a(3:6))
    if (n == 2) address = acc_deviceptr(a(3))
    !$acc parallel loop
    do i = 1, 12
      a(order(i)) = a(order(i)) + order(i)
    end do
    call check(a(2) == 3 .and. a(7) == 8 .and. .not. acc_is_present(a(7:7)), 'the rest comes back at once')
    if (n == 2) call check(c_associated(address, acc_deviceptr(a(3))), 'an address that was given stays')
    !$acc exit data copyout(a(3:6))
    call check(all(a == [(i + 1, i = 1, 12)]), 'a part and the rest')
  end do

  m = 1
  do i = 1, 4
    !$acc enter data copyin(m(i, :))
    call check(acc_is_present(m) .eqv. i == 4, 'a gap is not present')
  end do
  !$acc parallel loop collapse(2) present(m)
  do j = 1, 6
    do i = 1, 4
      m(i, j) = m(i, j) + i
    end do
  end do
  do i = 1, 4
    !$acc exit data copyout(m(i, :))
  end do
  call check(all(m == spread([2, 3, 4, 5], 2, 6)), 'rows make a matrix')

  allocate (h%u(4, 3), source=1)
  !$acc enter data copyin(h, h%u(:, 1))
  !$acc enter data copyin(h%u(:, 3))
  !$acc parallel loop present(h)
  do i = 1, 4
    h%u(i, 1) = h%u(i, 1) + h%u(i, 3)
  end do
  !$acc exit data copyout(h%u(:, 1), h%u(:, 3))
  !$acc exit data delete(h)
  call check(sum(h%u) == 16, 'two blocks of a member')
  print '(a)', 'PASS'
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine
end program
