! A recurrence goes through the dummies of a routine.
module m
contains
subroutine st(o,w,f)
!$acc routine seq
integer,intent(in) :: o,f
integer,intent(out) :: w
w=o+f
end subroutine
subroutine run(n,m,a,b)
integer :: n,m,a(n,m),b(n,m),i,j
!$acc parallel loop
do j=1,m
 do i=2,n
  call st(a(i-1,j),a(i,j),b(i,j))
 end do
end do
end subroutine
end module
use m, only: run
integer :: a(70,9),b(70,9),i
a=1; b=1
call run(70,9,a,b)
if (any(a(:,9)/=[(i,i=1,70)])) then; print *,a(:12,9); error stop 1; end if
print *,'PASS'
end
