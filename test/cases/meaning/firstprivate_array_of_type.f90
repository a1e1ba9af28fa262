! A gang's firstprivate array of a derived type is shared by its lanes.
type ty
integer :: u(3)
end type
type(ty) :: d(2)
integer :: i,j,a(9,9)
d=ty([1,2,3])
!$acc parallel loop gang firstprivate(d)
do j=1,9
d(2)%u(2)=j
!$acc loop vector
do i=1,9
a(i,j)=sum(d(2)%u)-j
end do
end do
if (any(a/=4)) error stop
print '(a)','PASS'
end
