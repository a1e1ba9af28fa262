! An elemental defined assignment of arrays runs in kernels.
module mm
type ty
integer :: u
end type
interface assignment(=)
module procedure asg
end interface
contains
elemental subroutine asg(x,y)
!$acc routine seq
type(ty),intent(inout) :: x
type(ty),intent(in) :: y
x%u=x%u+y%u
end subroutine
end module
use mm
type(ty) :: d(70),e(70)
d%u=1
e%u=1
!$acc kernels
d=e
!$acc end kernels
if (any(d%u/=2)) error stop
print '(a)','PASS'
end
