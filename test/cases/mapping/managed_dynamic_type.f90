! Under -gpu=managed a polymorphic component has its dynamic type in device code.
! flags: -gpu=managed
module shapes
  type shape
    integer :: n = 1
  end type
  type, extends(shape) :: square
  end type
  type scene
    class(shape), allocatable :: item
  end type
contains
  integer function what(s)
    !$acc routine seq
    type(scene) :: s
    what = 0
    select type (x => s%item)
    type is (square)
      what = 1
    end select
  end function
end module
use shapes
type(scene), allocatable :: s
integer :: r(1)
allocate(s); allocate (square :: s%item)
r = 0
!$acc serial copyin(s, s%item) copy(r)
r(1) = what(s)
!$acc end serial
if (r(1) == 1) print *, "PASS"
end
