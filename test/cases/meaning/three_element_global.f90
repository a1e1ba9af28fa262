! A declared array of three elements may be read by one load of four.
module m
integer :: cc(3)
!$acc declare create(cc)
contains
integer function f(i)
!$acc routine seq
f=cc(1)+2*cc(2)+i*cc(3)
end function
end module
use m
integer :: a(2),i
cc=[1,10,100]
!$acc update device(cc)
!$acc parallel loop
do i=1,2
 a(i)=f(i)
end do
if (any(a/=[121,221])) error stop 'wrong'
print *,'PASS'
end
