! An internal function that lanes call reads the variables of its vector routine.
module m
contains
subroutine f(v,c)
!$acc routine vector
integer::v(64),c,z
z=c
!$acc loop vector
do i=1,64
v(i)=h(i)
end do
contains
integer function h(k)
!$acc routine seq
h=z*k
end function
end subroutine
end module
use m
integer::a(64,2)
!$acc parallel loop gang
do j=1,2
call f(a(:,j),j)
end do
if(any(a(:,2)/=[(2*i,i=1,64)]))error stop
print '(a)','PASS'
end
