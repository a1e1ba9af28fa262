! A FORALL writes through a pointer what it then reads by another name.
module l
  integer, target :: a(4)
  !$acc declare create(a)
end module
program p
  use l
  implicit none
  integer, pointer :: b(:)
  integer :: r(4), i, j
  a = 1
  b => a
  !$acc update device(a)
  call work(a)
  if (any(r /= [6, 5, 4, 3])) error stop
  print '(a)', 'PASS'
contains
  subroutine work(d)
    integer, target :: d(:)
    !$acc kernels loop
    do j = 1, 2
      forall (i = 1:4)
        b(i) = i + j
        r(i) = d(5 - i)
      end forall
    end do
  end
end
