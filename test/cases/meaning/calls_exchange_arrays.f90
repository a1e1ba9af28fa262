! Two calls of a vector routine exchange their arrays.
module m
contains
subroutine st(n,o,w)
!$acc routine vector
integer :: n,o(n),w(n),i
!$acc loop vector
do i=1,n
 w(i)=o(n+1-i)*2+o(1)
end do
end subroutine
end module
use m
integer :: a(5,2),b(5,2),ea(5),eb(5),j,k
ea=[1,2,3,4,5]; a=spread(ea,2,2); b=0
!$acc parallel loop gang
do j=1,2
 do k=1,2
  call st(5,a(:,j),b(:,j))
  call st(5,b(:,j),a(:,j))
 end do
end do
do k=1,2
 eb=ea(5:1:-1)*2+ea(1); ea=eb(5:1:-1)*2+eb(1)
end do
if (any(a(:,2)/=ea)) then; print *,a(:,2),ea; error stop 1; end if
print *,'PASS'
end
