! The name of a SELECT TYPE may stand in a compute construct's data clause.
program selected
  type base
    integer :: k = 3
  end type
  type, extends(base) :: longer
    integer :: y(8) = 0
  end type
  class(base), allocatable :: s
  class(*), allocatable :: many(:)
  allocate(longer :: s)
  allocate(many(0:4), source=1.5)
  select type (s)
  type is (longer)
    !$acc parallel loop copy(s)
    do i = 1, 8
      s%y(i) = i*s%k
    end do
    outer: select type (x => many)
    type is (real)
      !$acc kernels copy(x(1:3)) copyin(s)
      x(1:3) = x(1:3) + s%y(1:3)
      !$acc end kernels
      if (all(x == [1.5, 4.5, 7.5, 10.5, 1.5]) .and. sum(s%y) == 108) print *, 'PASS'
    end select outer
  end select
end
