! An array constructor that a team passes to a routine is freed once.
module m
contains
subroutine f(a,w)
!$acc routine vector
integer :: a(3),i,w(:)
!$acc loop vector
do i=1,3
 a(i)=w(i)
end do
end subroutine
end module
use m
integer :: a(3,4),b(4),j
b=1
!$acc parallel loop gang
do j=1,4
 call f(a(:,j),[j,2*j,b(j)])
end do
if (any(a(:,4)/=[4,8,1])) error stop 1
print *,'PASS'
end
