! A private copy is an object: it has default values, its dynamic type and members of its own, at every level.
module shapes
  implicit none
  type point
    integer :: scale = 3, x
    real(8) :: weights(0:2) = [1, 2, 4]
    character(3) :: tag = 'abc'
  end type
  type, extends(point) :: path
    type(point) :: knots(2)
    type(point) :: last = point(7, 8, 9, 'end')
  end type
  type row
    integer :: n = 5
    integer, allocatable :: v(:)
  end type
  type table
    type(row), allocatable :: rows(:)
    type(row) :: head
    character(:), allocatable :: title
    integer, pointer :: p(:) => null()
  end type
  type, extends(row) :: long_row
    integer :: extra = 11
    integer, allocatable :: more(:)
  end type
contains
  subroutine check(ok, what)
    logical :: ok
    character(*) :: what
    if (.not. ok) print *, 'FAIL ', what
    if (.not. ok) error stop 1
  end subroutine

  subroutine defaults(n)
    integer :: n, i, j, k, r(n), r2(4, n), r3(3, 4, n)
    type(path) :: w
    type(point) :: several(n)
    type(point), allocatable :: one
    type(table) :: t
    allocate(one)
    w%scale = -1; several%scale = -1; one%scale = -1
    !$acc parallel loop private(w, several, one, t)
    do i = 1, n
      w%x = i
      r(i) = w%scale*w%x + w%knots(2)%weights(2) + w%last%scale + several(n)%scale + one%scale
      if (w%knots(1)%tag /= 'abc' .or. associated(t%p) .or. allocated(t%rows) .or. t%head%n /= 5) r(i) = 0
    end do
    call check(all(r == [(3*i + 17, i = 1, n)]), 'defaults of a lane')
    !$acc parallel private(w) num_gangs(3)
    !$acc loop gang private(several)
    do i = 1, n
      several(1)%x = i
      !$acc loop vector
      do j = 1, 4
        r2(j, i) = several(1)%x*several(j)%scale + w%last%x
      end do
    end do
    !$acc end parallel
    call check(all(r2 == spread([(3*i + 8, i = 1, n)], 1, 4)), 'defaults of a gang')
    !$acc parallel loop gang num_workers(2)
    do i = 1, n
      !$acc loop worker private(w)
      do j = 1, 4
        w%x = i + j
        !$acc loop vector
        do k = 1, 3
          r3(k, j, i) = w%x*w%weights(k - 1)
        end do
      end do
    end do
    call check(all(r3(3, 4, :) == [(4*(i + 4), i = 1, n)]), 'defaults of a worker')
  end subroutine

  subroutine members(n)
    integer :: n, i, j, r(n), r2(4, n)
    integer, target :: far(3)
    type(table) :: t
    type(row) :: work, rows(2)
    allocate(t%rows(2), work%v(0:3))
    t%rows(2)%v = [1, 2, 3]; t%head%v = [10, 20]; t%title = 'four'
    rows(1)%v = [1]; rows(2)%v = [5, 6]
    far = [100, 200, 300]; t%p => far
    !$acc parallel loop gang firstprivate(t, rows) copyin(far)
    do i = 1, n
      t%rows(2)%v(1) = i
      rows(2)%v(1) = i
      r(i) = sum(t%rows(2)%v) + t%head%v(2) + len(t%title) + sum(rows(2)%v) + t%p(2)
      if (allocated(t%rows(1)%v) .or. t%title /= 'four') r(i) = 0
    end do
    call check(all(r == [(2*i + 235, i = 1, n)]) .and. t%rows(2)%v(1) == 1 .and. rows(2)%v(1) == 5, 'deep copy')
    !$acc parallel loop firstprivate(t)
    do i = 1, n
      r(i) = t%head%v(1) + t%rows(2)%v(3)
    end do
    call check(all(r == 13), 'deep copy that is only read')
    work%n = 0
    !$acc parallel loop private(work)
    do i = 1, n
      work%v(0:3) = i
      r(i) = sum(work%v) + work%n + lbound(work%v, 1)
    end do
    call check(all(r == [(4*i + 5, i = 1, n)]), 'members allocated like the original')
    !$acc parallel num_gangs(2) private(work)
    !$acc loop gang
    do i = 1, n
      !$acc loop vector
      do j = 0, 3
        work%v(j) = i + j
      end do
      !$acc loop vector
      do j = 1, 4
        r2(j, i) = work%v(4 - j)
      end do
    end do
    !$acc end parallel
    call check(all(r2(1, :) == [(i + 3, i = 1, n)]), 'members that lanes share')
    deallocate(work%v)
    !$acc parallel loop gang
    do i = 1, n
      !$acc loop vector private(work)
      do j = 1, 4
        work%v = [i, j]
        r2(j, i) = product(work%v)
      end do
    end do
    call check(all(r2(4, :) == [(4*i, i = 1, n)]) .and. .not. allocated(work%v), 'members that the body allocates')
  end subroutine

  subroutine polymorphic(n, o, several, any)
    integer :: n, i, r(n)
    class(row) :: o, several(:)
    class(*) :: any
    class(row), allocatable :: own
    allocate(own, source=o)
    !$acc parallel loop gang firstprivate(o, own, several, any)
    do i = 1, n
      r(i) = 0
      select type (o)
      type is (long_row)
        o%more(1) = i
        r(i) = sum(o%more) + o%extra
      end select
      own%v(1) = i
      several(2)%n = i
      select type (s => several(2))
      type is (long_row)
        r(i) = r(i) + s%extra + s%n + own%v(1)
      end select
      select type (any)
      type is (integer)
        r(i) = r(i) + any
      end select
    end do
    call check(all(r == [(3*i + 1015, i = 1, n)]), 'firstprivate of a dynamic type')
    !$acc parallel loop private(o)
    do i = 1, n
      r(i) = 0
      select type (o)
      type is (long_row)
        o%more = i
        r(i) = o%extra + sum(o%more)
      end select
    end do
    call check(all(r == [(2*i + 11, i = 1, n)]), 'private of a dynamic type')
  end subroutine

  subroutine characters(n, text, words)
    integer :: n, i
    character(*) :: text, words(2)
    character(4) :: fixed, r(n)
    character(:), allocatable :: deferred
    deferred = 'xyz'
    fixed = '0000'
    !$acc parallel loop private(text, deferred, words)
    do i = 1, n
      text = achar(96 + i)
      deferred = text(1:1)//'!'
      words(2) = deferred
      r(i) = words(2)
    end do
    call check(r(3) == 'c!' .and. deferred == 'xyz' .and. text == 'hello', 'private characters')
    ! The copy is the gang's, and keeps its value from one iteration to the next.
    !$acc parallel loop gang num_gangs(1) vector_length(1) firstprivate(fixed, text, words) default(none) copyout(r) copyin(n)
    do i = 1, n
      fixed(1:1) = achar(iachar(fixed(1:1)) + 1)
      text(1:1) = words(2)(2:2)
      r(i) = fixed(1:2)//text
    end do
    call check(r(3) == '30de' .and. fixed == '0000', 'firstprivate characters')
  end subroutine

  subroutine absent(n, given, sized, shaped, held, aimed, object, text)
    integer :: n, i, r(n)
    logical :: given
    integer, optional :: sized(n), shaped(2:)
    integer, optional, allocatable :: held(:)
    integer, optional, pointer :: aimed(:)
    type(row), optional :: object
    character(*), optional :: text
    !$acc parallel loop gang firstprivate(sized, shaped, held, aimed, object, text)
    do i = 1, n
      r(i) = count([present(sized), present(shaped), present(held), present(aimed), present(object), present(text)])
      if (present(sized)) then
        sized(1) = i; shaped(2) = i; held(1) = i; aimed(1) = i; object%v(1) = i; text(1:1) = 'j'
        r(i) = r(i) + sum(sized(:2)) + sum(shaped) + sum(held) + sum(aimed) + sum(object%v) + index(text, 'jel')
      end if
    end do
    call check(all(r == merge([(5*i + 17, i = 1, n)], 0, given)), 'optional firstprivate')
    !$acc parallel loop private(sized, shaped(2:3), held, aimed, object, text)
    do i = 1, n
      r(i) = 0
      if (present(shaped)) then
        sized = i; shaped(2:3) = i; held = [i, i, i]; aimed = i; object%v = i; text = 'a'
        r(i) = sized(n) + shaped(3) + sum(held) + aimed(2) + object%v(2) + len_trim(text)
      end if
    end do
    call check(all(r == merge([(7*i + 1, i = 1, n)], 0, given)), 'optional private')
  end subroutine

  subroutine allocatables(n)
    integer :: n, i, j, r(n)
    integer, allocatable :: same(:), grown(:), none(:), empty(:), scalar
    allocate(same(0:1), grown(2), empty(0))
    !$acc parallel loop private(same, grown, none, empty, scalar)
    do i = 1, n
      same = [i, i]
      grown = [1, 2]
      grown = [grown, i]
      allocate(none(i))
      scalar = i
      r(i) = same(0) + sum(grown) + size(none) + scalar + merge(1, 0, allocated(empty))
      deallocate(none)
    end do
    call check(all(r == [(4*i + 4, i = 1, n)]) .and. size(grown) == 2, 'allocatables of a lane')
    !$acc parallel loop gang private(grown)
    do i = 1, n
      grown = [(j, j = 1, i)]
      !$acc loop vector
      do j = 1, i
        grown(j) = 2*grown(j)
      end do
      r(i) = sum(grown)
    end do
    call check(all(r == [(i*(i + 1), i = 1, n)]), 'an allocatable of a gang')
  end subroutine
end module

program p
  use shapes
  type(long_row) :: long, longs(2)
  type(row) :: short
  integer :: a(6) = 2, b(2) = 2
  integer, allocatable :: c(:)
  integer, pointer :: d(:)
  character(5) :: text = 'hello'
  character(2) :: words(2) = ['ab', 'cd']
  call defaults(6)
  call members(6)
  long = long_row(1, [1], 2, [1, 2])
  call polymorphic(6, long, longs, 1000)
  call characters(6, text, words)
  allocate(c(2), d(2), source=2)
  short%v = [2, 2]
  call absent(6, .true., a, b, c, d, short, text)
  call absent(6, .false.)
  call allocatables(6)
  print *, 'PASS'
end
