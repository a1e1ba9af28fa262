! A reduction may be of a whole derived type, of an array of any kind, or of an optional array.
module m
  implicit none
  type budget
    real(8) :: mass = 7, heat(2) = 7
    integer(1) :: cells = 7
  end type
  type, extends(budget) :: books
    type(budget) :: parts(2)
    complex :: z = 7
  end type
  type flags
    logical(1) :: a(3)
    logical(8) :: b
  end type
contains
  subroutine check(ok, what)
    logical :: ok
    character(*) :: what
    if (.not. ok) print *, 'FAIL ', what
    if (.not. ok) error stop 1
  end subroutine

  subroutine types(n)
    integer :: n, i, j
    type(books) :: all_books
    type(budget) :: top(3), own, r(n)
    type(budget), allocatable :: held
    type(flags) :: f
    allocate(held)
    f = flags(.false., .false.)
    !$acc parallel loop reduction(+:all_books, held) reduction(max:top) reduction(.or.:f)
    do i = 1, n
      all_books%mass = all_books%mass + i
      all_books%parts(2)%heat(1) = all_books%parts(2)%heat(1) + 1
      all_books%z = all_books%z + (1, 2)
      held%cells = held%cells + 1
      top(2)%cells = max(top(2)%cells, int(i, 1))
      f%a(2) = f%a(2) .or. i == 7
    end do
    call check(all_books%mass == 7 + n*(n + 1)/2 .and. all(all_books%parts(2)%heat == [7 + n, 7]) .and. all_books%cells == 7 &
      .and. all_books%z == cmplx(7 + n, 2*n) .and. held%cells == 7 + n, 'sums of types')
    call check(all(top%cells == [7, n, 7]) .and. all(top%mass == 7) .and. count(f%a) == 1 .and. .not. f%b, 'other operators')
    !$acc parallel loop gang private(own)
    do j = 1, n
      own%mass = j
      own%heat = 0
      own%cells = 0
      !$acc loop vector reduction(+:own)
      do i = 1, 50
        own%mass = own%mass + 1
        own%cells = own%cells + 1
      end do
      r(j) = own
    end do
    call check(all(r%mass == [(j + 50, j = 1, n)]) .and. all(r%cells == 50), 'a type within a gang')
    own = budget()
    !$acc parallel num_gangs(4) reduction(*:own)
    own%mass = 2*own%mass
    !$acc end parallel
    call check(own%mass == 112 .and. own%cells == 7, 'a type on a construct')
  end subroutine

  subroutine kinds(n)
    integer :: n, i, k
    integer(1) :: sum1(3), and1(3)
    integer(2) :: min2(3), mul2(3)
    integer(8) :: xor8(3)
    logical(1) :: or1(3), one
    logical(2), allocatable :: and2(:)
    logical(8) :: eqv8(3)
    logical :: neqv4(3)
    complex(8) :: mul16(3)
    sum1 = 1; and1 = -1; min2 = 0; mul2 = 1; xor8 = 0; or1 = .false.; eqv8 = .true.; neqv4 = .false.; mul16 = 1; one = .true.
    and2 = [.true., .true., .false.]
    !$acc parallel loop reduction(+:sum1) reduction(iand:and1) reduction(min:min2) reduction(*:mul2, mul16) reduction(ieor:xor8) &
    !$acc reduction(.or.:or1) reduction(.and.:and2, one) reduction(.eqv.:eqv8) reduction(.neqv.:neqv4)
    do i = 1, n
      k = mod(i, 3) + 1
      sum1(k) = sum1(k) + 1_1
      and1(k) = iand(and1(k), not(int(k, 1)))
      min2(k) = min(min2(k), int(-i, 2))
      mul2(k) = mul2(k)*2_2
      mul16(k) = mul16(k)*(0, 1)
      xor8(k) = ieor(xor8(k), ishft(1_8, i))
      or1(k) = or1(k) .or. i == 7
      and2(k) = and2(k) .and. i /= 7
      eqv8(k) = eqv8(k) .eqv. i /= 7
      neqv4(k) = neqv4(k) .neqv. i == 7
      one = one .and. i /= 7
    end do
    call check(all(sum1 == 11) .and. all(and1 == [-2, -3, -4]) .and. all(min2 == [-30, -28, -29]) .and. all(mul2 == 1024) &
      .and. all(mul16 == -1) .and. all(popcnt(xor8) == 10), 'numbers')
    call check(all(or1 .eqv. neqv4) .and. all(eqv8 .neqv. or1) .and. or1(2) .and. count(or1) == 1 .and. count(and2) == 1 &
      .and. .not. one, 'logicals')
  end subroutine

  subroutine optional(n, sized, shaped, held)
    integer :: n, i
    integer, optional :: sized(2), shaped(0:)
    integer, optional, allocatable :: held(:)
    !$acc parallel loop reduction(+:sized, shaped(1:2), held)
    do i = 1, n
      if (present(sized)) sized(1) = sized(1) + 1
      if (present(shaped)) shaped(1 + mod(i, 2)) = shaped(1 + mod(i, 2)) + shaped(0)
      if (present(held)) held(2) = held(2) + 1
    end do
  end subroutine
end module

program p
  use m
  integer :: a(2) = 1, b(6) = 1
  integer, allocatable :: c(:)
  call types(30)
  call kinds(30)
  c = a
  call optional(30)
  call optional(30, a, b(::2), c)
  call check(all(a == [31, 1]) .and. all(b == [1, 1, 16, 1, 16, 1]) .and. all(c == [1, 31]), 'optional arrays')
  print *, 'PASS'
end
