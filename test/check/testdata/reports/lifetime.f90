! Mappings that outlive their variables, and copies that move nothing new.
module tables
  implicit none
  real :: fixed(10) = 3
  real, allocatable :: grown(:)
  !$acc declare create(fixed, grown)
end module

program lifetime
  use tables
  implicit none
  type field
    real, allocatable :: v(:)
  end type
  real, allocatable :: a(:), forgotten(:), held(:)
  real, pointer :: p(:)
  type(field), allocatable :: f
  integer :: i, step

  allocate(a(8), forgotten(4), held(100), source=1.0)
  !$acc enter data copyin(a)
  a = [(real(i), i = 1, 8)]
  !$acc exit data delete(a)
  deallocate(a)

  allocate(a(1008), p(2000), f)
  allocate(f%v(3000))
  !$acc enter data create(a, p(5:6), f%v)
  a = [1.0, 2.0]  ! expect: freed-while-mapped a
  deallocate(p)  ! expect: freed-while-mapped p
  deallocate(f)  ! expect: freed-while-mapped f%v
  call tidy
  call untidy
  call automatic(5)
  block
    real :: inner(7)
    !$acc enter data create(inner)
  end block  ! expect: freed-while-mapped inner

  allocate(grown(5))
  grown = fixed
  !$acc update device(fixed)
  !$acc enter data copyin(forgotten)  ! expect: leak forgotten
  !$acc data copyin(held)
  do step = 1, 3
    !$acc update device(held)  ! expect: redundant-transfer held
    held(step) = 5
    !$acc update device(held(step:step))
    !$acc parallel loop
    do i = 1, 100
      held(i) = held(i) + 1
    end do
    !$acc update self(held)
  end do
  stop
  !$acc end data
contains
  subroutine tidy
    real :: t(6), r(6)
    real, allocatable :: own(:)
    !$acc declare create(own)
    integer :: k
    t = 1
    own = t
    own = [own, t]
    !$acc enter data copyin(t)
    !$acc exit data delete(t)
    !$acc parallel loop copy(t) copyout(r)  ! expect: redundant-transfer t
    do k = 1, 6
      r(k) = t(k)
    end do
  end subroutine
  subroutine untidy
    real :: t(4000)
    !$acc enter data create(t(1:2))
  end subroutine  ! expect: freed-while-mapped t
  subroutine automatic(n)
    integer :: n
    real, allocatable :: w(:)
    allocate(w(n))
    !$acc enter data create(w)
  end subroutine  ! expect: freed-while-mapped w
end program
