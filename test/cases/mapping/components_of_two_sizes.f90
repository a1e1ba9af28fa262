! Components that share a block of device memory are each aligned for their type.
module m
  type cell
    integer :: mark, count
    integer(8) :: total
  end type
contains
  subroutine add(count, total)
    integer :: count(:)
    integer(8) :: total(:)
    !$acc enter data copyin(count)
    !$acc parallel loop copy(total) present(count)
    do i = 1, size(total)
      total(i) = total(i) + count(i)
    end do
    !$acc exit data delete(count)
  end subroutine
  subroutine add_at_once(count, total)
    integer :: count(:)
    integer(8) :: total(:)
    !$acc parallel loop copyin(count) copy(total)
    do i = 1, size(total)
      total(i) = total(i) + count(i)
    end do
  end subroutine
end module
program components
  use m
  type(cell) :: a(9)
  a = [(cell(-1, i, 100*i), i = 1, 9)]
  call add(a%count, a%total)
  call add_at_once(a%count, a(2:7)%total)
  if (any(a%mark /= -1) .or. any(a%total /= [101, (102*i - 1, i = 2, 7), 808, 909])) error stop
  print *, 'PASS'
end
