! The implicit copy of a derived type takes along the members that the region uses.
program implicit_members
  implicit none
  type layer
    real, allocatable :: t(:)
  end type
  type grid
    integer :: n
    real, allocatable :: u(:), unused(:)
    real, pointer :: v(:) => null()
    type(layer), pointer :: top => null(), bottom => null()
    type(layer), allocatable :: layers(:)
  end type
  type(grid) :: g
  integer :: i, k

  g%n = 10
  allocate(g%u(10), g%v(0:9), source=1.0)
  allocate(g%top, g%layers(3))
  g%top%t = [(i, i = 1, 10)]
  g%layers(2)%t = g%top%t

  ! Only the member is named.
  !$acc data copy(g%u)
  !$acc parallel loop
  do i = 1, g%n
    g%u(i) = g%u(i) + 1
  end do
  !$acc end data

  k = 2
  !$acc parallel loop
  do i = 1, g%n
    g%v(i - 1) = g%u(i) + g%top%t(i) + g%layers(k)%t(i)
    if (associated(g%bottom)) g%bottom%t(i) = 0
    if (allocated(g%unused)) g%unused(i) = 0
  end do
  if (any(g%v /= [(2 + 2*i, i = 1, 10)])) error stop 1

  call scale(g)
  if (any(g%u /= 4) .or. any(g%top%t /= 8)) error stop 2
  call mapped_in_parts
  print '(a)', 'PASS'
contains
  ! Members that lie in the variable itself are mapped one by one, so that the whole is never present.
  subroutine mapped_in_parts
    type limits
      real :: low(2), high(2)
    end type
    type tables
      integer :: n
      real :: a(10), b(0:9), total
      type(limits) :: range
      real, allocatable :: v(:)
    end type
    type(tables) :: p
    integer :: i
    p = tables(10, 1, 0, 0, limits(2, 3), [(i, i = 1, 10)])
    !$acc data copyin(p%a, p%range%low) copyout(p%b)
    !$acc parallel loop
    do i = 1, p%n
      p%b(i - 1) = p%a(i) + p%v(i) + p%range%low(1)*p%range%high(2)
    end do
    !$acc end data
    if (any(p%b /= [(7 + i, i = 1, 10)])) error stop 3

    !$acc enter data copyin(p%a)
    !$acc kernels
    p%b(2:) = p%a(3:)
    p%total = sum(p%b) + lbound(p%b, 1)
    !$acc end kernels
    !$acc exit data delete(p%a)
    if (p%total /= 25) error stop 4

    ! A member keeps its lower bounds when a clause names it.
    !$acc parallel loop copyout(p%b)
    do i = 0, 9
      p%b(i) = i
    end do
    if (any(p%b /= [(i, i = 0, 9)])) error stop 5
  end subroutine

  subroutine scale(self)
    class(grid) :: self
    !$acc kernels
    self%u = 2*self%u
    self%top%t(:) = 2*self%u(self%n:1:-1)
    !$acc end kernels
  end subroutine
end program
