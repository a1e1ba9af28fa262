! The index of a DO CONCURRENT is not the variable of that name outside it.
module m
contains
  subroutine fill(row, j)
    !$acc routine vector
    integer :: row(:), j, i
    i = j
    !$acc loop seq
    do concurrent (i = 1:size(row))
      row(i) = i
    end do
    j = i
  end subroutine
end module
program local_index
  use m
  implicit none
  integer :: a(12), c(40, 12), i, j, k, seen(3)
  i = -1; j = -2
  !$acc kernels
  do concurrent (i = 1:12)
    a(i) = i
  end do
  seen(1) = i
  !$acc loop independent private(i)
  do concurrent (i = 1:12, a(i) > 3)
    a(i) = 0
  end do
  !$acc loop collapse(1)
  do concurrent (i = 1:40, j = 1:12)
    c(i, j) = i + j
  end do
  seen(2:3) = [i, j]
  !$acc end kernels
  if (i /= -1 .or. j /= -2 .or. any(seen /= [-1, -1, -2]) .or. sum(a) /= 6 .or. c(40, 12) /= 52) error stop 1

  !$acc serial copy(i, j)
  do concurrent (i = 1:40, j = 1:12)
    select case (i)
    case (1)
      cycle
    end select
    c(i, j) = 0
  end do
  do concurrent (i = 1:12)
    if (i == 2) cycle
    a(i) = 7
  end do
  !$acc end serial
  if (i /= -1 .or. j /= -2 .or. sum(c) /= 90 .or. sum(a) /= 79) error stop 2

  !$acc parallel loop gang private(i)
  do j = 1, 12
    i = j
    do concurrent (i = 1:40)
      c(i, j) = i
    end do
    call fill(c(:, j), i)
    a(j) = i
  end do
  if (any(a /= [(k, k = 1, 12)])) error stop 3

  i = -1; j = -2
  !$acc kernels loop
  do concurrent (i = 1:40, j = 1:12)
    c(i, j) = 1
  end do
  if (i /= -1 .or. j /= -2 .or. sum(c) /= 480) error stop 4
  print *, 'PASS'
end
