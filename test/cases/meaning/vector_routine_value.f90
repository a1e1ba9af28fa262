! Lanes see what their routine assigns to an optional VALUE argument.
module m
contains
subroutine f(v,d)
!$acc routine vector
real(8)::v(64)
real(8),value,optional::d
if(present(d))d=d+1
!$acc loop vector
do i=1,64
if(present(d))v(i)=d
end do
end subroutine
end module
use m
real(8)::a(64,2),y(2)
a=0;y=5
!$acc parallel loop gang
do j=1,2
call f(a(:,j),y(j))
end do
if(any(a/=6).or.any(y/=5))then; print *,a(1:3,1),y; error stop; end if
print '(a)','PASS'
end
