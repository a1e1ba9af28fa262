! What one thread makes for its team reaches every lane: the copy of a strided argument, and a scalar that the others never set.
module m
contains
  subroutine bump(x, n, by)
    !$acc routine vector
    integer :: n, x(n), i
    integer, intent(in), optional :: by(n)
    !$acc loop vector
    do i = 1, n
      x(i) = x(i) + 1
      if (present(by)) x(i) = x(i) + by(i)
    end do
  end subroutine
  subroutine draw(counter, value)
    !$acc routine seq
    integer :: counter, value
    counter = counter + 1
    value = counter
  end subroutine
end module
program p
  use m
  implicit none
  integer :: c(70, 9), own(70), counters(9), i, j, n, t
  character(2), allocatable :: text(:)
  c = 0
  n = 35
  !$acc parallel loop gang private(own)
  do j = 1, 9
    own = j
    call bump(c(1:70:2, j), n)
    call bump(own(::2), n)
    call bump(c(2:70:2, j), n, own(::2))
  end do
  if (any(c(::2, :) /= 1) .or. any(c(2::2, :) /= spread([(j + 2, j = 1, 9)], 1, n))) error stop 1
  counters = 4
  !$acc parallel loop gang private(t)
  do j = 1, 9
    call draw(counters(j), t)
    !$acc loop vector
    do i = 1, 70
      c(i, j) = t
    end do
  end do
  if (any(c /= 5)) error stop 2
  allocate (text(3))
  !$acc parallel private(text)
  !$acc loop gang
  do j = 1, 3
    text = achar(j + 60)
    block
      integer :: w(n)
      w = iachar(text(j)(1:1))
      counters(j) = w(n)
    end block
  end do
  !$acc end parallel
  if (any(counters(:3) /= [61, 62, 63])) error stop 3
  print '(a)', 'PASS'
end
