! What one call writes through one dummy, the next reads through another.
module m
contains
subroutine sw(a,b)
!$acc routine seq
integer :: a,b,t
t=a; a=b; b=t
end subroutine
subroutine run(n,y)
integer :: n,y(n),i
!$acc serial
do i=1,n-1
 call sw(y(i),y(i+1))
end do
!$acc end serial
end subroutine
end module
use m
integer :: y(70),i,n
do n=6,70,64
 y=[(i,i=1,70)]
 call run(n,y)
 if (any(y(:n)/=[(i,i=2,n),1])) then; print *,y(:n); error stop 1; end if
end do
print *,'PASS'
end
