! What the dependence test proves, and what it must not. The checksums are those of a build without -acc.
! remark: 76 gang
! remark: 79 gang
! remark: 82 dependence of b
! remark: 85 dependence of b
! remark: 88 dependence of b
! remark: 91 dependence of b
! remark: 94 gang
! remark: 95 gang
! remark: 96 vector
! remark: 102 gang
! remark: 107 dependence of flat
! remark: 112 dependence of flat
! remark: 113 gang
! remark: 117 dependence of a
! remark: 118 gang
! remark: 119 vector
! remark: 124 dependence of a
! remark: 129 gang
! remark: 130 dependence of a
! remark: 142 gang
! remark: 146 gang
! remark: 147 reduction(+:b)
! remark: 151 gang
! remark: 154 reduction(max:f%count)
! remark: 157 dependence of b
! remark: 160 dependence of a
! remark: 161 gang, vector
! remark: 165 run by the host
! remark: 166 gang, vector
! remark: 176 gang
! remark: 197 gang
! remark: 200 p and q may overlap
! remark: 203 gang
! remark: 206 y and x may overlap
! remark: 209 gang
! remark: 217 p and q may overlap; if the iterations are independent, add 'independent'
! remark: 221 dependence of p
! remark: 237 gang
! remark: 238 vector
! remark: 245 last value of last
! remark: 248 dependence of carried
! remark: 252 gang
! remark: 259 gang
! remark: 260 vector
! remark: 265 gang
! remark: 266 too few
! remark: 272 gang
! remark: 278 gang
! remark: 279 vector
! remark: 292 gang
module loops
  implicit none
  integer, parameter :: n = 40
  integer :: outside
  type field
    integer :: count
    integer, allocatable :: u(:), v(:)
  end type
contains
  integer function twice(x)
    integer :: x
    twice = 2*x
  end function

  subroutine halves(x, low, high)
    integer, intent(in) :: x
    integer, intent(out) :: low, high
    low = x/2
    high = x - low
  end subroutine

  subroutine subscripts(a, b, flat, idx, m, k)
    integer :: m, k, a(m, m), b(2*m), flat(m*m*2), idx(m), i, j, l, at
    !$acc kernels
    do i = 1, m
      b(i) = b(i + m) + 1
    end do
    do i = 2, 2*m - 2, 2
      b(i) = b(i - 1) + b(i + 1)
    end do
    do i = 1, m - 1
      b(i) = b(i + 1)
    end do
    do i = 1, m
      b(i) = b(i + k) + 1
    end do
    do i = 1, m
      b(i) = b(m + 1 - i) + i
    end do
    do i = 1, m
      b(idx(i)) = b(idx(i)) + i
    end do
    do l = 1, 2
      do j = 1, m
        do i = 1, m
          at = i + (j - 1)*m + (l - 1)*m*m
          flat(at) = flat(at) + i - j*l
        end do
      end do
    end do
    do i = 1, m
      do j = 1, m
        flat(i + j*m) = flat(i + j*m) + 1
      end do
    end do
    do i = 0, m
      do j = 1, m
        flat(i + j*m) = flat(i + j*m)*2 - i
      end do
    end do
    do j = 1, m
      do i = 1, m + 1
        flat(i + (j - 1)*m) = flat(i + (j - 1)*m)/2 + j
      end do
    end do
    do l = 1, m - 1
      do j = l + 1, m
        do i = l + 1, m
          a(i, j) = mod(a(i, j) - a(i, l)*a(l, j), 101)
        end do
      end do
    end do
    do j = 1, m
      do i = 1, m
        a(i, j) = a(j, i) + 1
      end do
    end do
    do j = m, 1, -1
      do i = 2, m
        a(i, j) = a(i, j) + a(i - 1, j)
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine rewrites(a, b, m, empty, f)
    integer :: m, empty, a(m, m), b(2*m), i, j, k
    type(field) :: f
    k = 2*m + 1
    !$acc kernels
    do i = 1, m
      k = k - 2
      b(k) = b(k) + a(i, 1)
    end do
    do j = 1, m
      do i = 1, m
        b(j) = b(j) + a(i, j) + k
      end do
    end do
    do i = 1, empty
      b(empty - 1000) = b(empty - 1000) + a(i, 1)
    end do
    do i = 1, m
      if (a(i, 1) > 0) f%count = max(f%count, b(i))
    end do
    do i = 1, m
      b(3) = b(3) + b(i)
    end do
    do j = 2, m
      do i = 1, m
        a(i, j) = mod(a(i, j) + a(i, j - 1), 1000)
      end do
    end do
    do j = 2, m
      do i = 2, m
        a(i, j) = mod(a(i, j) + a(i - 1, j - 1), 1000)
      end do
    end do
    !$acc end kernels
    call internal
  contains
    subroutine internal
      integer :: t
      !$acc kernels loop
      do i = 1, m, empty + 2
        t = abs(b(i))
        do while (t > m)
          t = t/2
        end do
        a(i, 1) = t
      end do
    end subroutine
  end subroutine

  subroutine aliases(f, b)
    type(field) :: f
    integer, target :: b(2*n)
    integer, pointer :: p(:), q(:)
    integer :: i, x(n + 1), y(n), low, high
    equivalence (x(2), y(1))
    p => b(2:n + 1)
    q => b(1:n)
    x = 1
    !$acc data copyin(f) copy(b, f%u, f%v, x)
    !$acc kernels
    do i = 1, f%count - 1
      f%u(i) = f%v(i + 1) + f%count
    end do
    do i = 1, n
      p(i) = q(i) + 1
    end do
    do i = 1, n
      p(i) = p(i) + f%u(i)
    end do
    do i = 1, n
      y(i) = x(i) + 1
    end do
    do i = 1, n
      call halves(twice(f%u(i)) + 1, low, high)
      f%v(i) = low*high + y(i)
    end do
    !$acc end kernels
    q => b(n + 1:)
    p => b(:n)
    !$acc kernels loop gang vector
    do i = 1, n
      p(i) = q(i) + p(i)
    end do
    !$acc kernels loop gang vector
    do i = 2, n
      p(i) = p(i - 1) + 1
    end do
    !$acc end data
  end subroutine

  subroutine scalars(a, m, empty, results)
    integer :: m, empty, a(m, m), results(9), i, j, k, t, s, top, last, carried, w(3), column(m)
    logical :: found
    s = 3
    top = 0
    last = -1
    carried = 0
    found = .false.
    outside = 7
    !$acc kernels
    do j = 1, m
      do i = 1, m
        t = a(i, j)*2
        s = s + t
        if (t > top) top = t
        if (t == 10) found = .true.
      end do
    end do
    do i = 1, m
      if (mod(a(i, 1), 7) == 0) last = i
    end do
    do i = 1, m
      a(i, 2) = carried
      carried = a(i, 1)
    end do
    do j = 1, m
      do i = 1, empty
        outside = a(i, j)
        a(i, j) = outside + 1
      end do
    end do
    results(7) = outside
    do j = 1, m
      do i = 1, m
        outside = a(i, j) + j
        a(i, j) = outside + 1
      end do
    end do
    do i = 1, m, 3
      do k = 1, 3
        w(k) = a(i, k)
      end do
      a(i, 4) = w(1) + sum(w)
    end do
    results(8) = i
    do j = 1, m
      do k = 1, m
        column(k) = a(m + 1 - k, j)
      end do
      a(:, j) = column
    end do
    do j = 1, m
      do i = 1, m
        k = 0
        do while (k*k < a(i, j))
          k = k + 1
        end do
        select case (k)
        case (1:3)
          a(i, j) = -k
        case default
          a(i, j) = k
        end select
      end do
    end do
    do j = 1, m
      do i = 1, m
        if (a(i, j) > 5) exit
      end do
      a(1, j) = i
    end do
    !$acc end kernels
    results(:6) = [s, top, last, carried, merge(1, 0, found), outside]
    results(9) = j
  end subroutine

  integer function checksum(x)
    integer :: x(:), i
    checksum = 0
    do i = 1, size(x)
      checksum = modulo(31*checksum + modulo(x(i), 1000003), 1000003)
    end do
  end function
end module

program dependences
  use loops
  implicit none
  integer, target :: b(2*n)
  integer :: a(n, n), c(n, n), flat(2*n*n), idx(n), results(9), i
  type(field) :: f
  a = reshape([(mod(7*i, 53), i = 1, n*n)], [n, n])
  c = a
  b = [(mod(i*i, 17), i = 1, 2*n)]
  flat = 5
  idx = [(1 + mod(i, 3), i = 1, n)]
  f%count = n
  f%u = b(:n)
  f%v = b(n + 1:)
  call subscripts(a, b, flat, idx, n, 1)
  if (checksum([a]) /= 749734) error stop 1
  if (checksum([b, flat]) /= 960908) error stop 2
  call aliases(f, b)
  if (checksum([b, f%u, f%v]) /= 907877) error stop 3
  call rewrites(a, b, n, 0, f)
  if (checksum([a, b, f%count]) /= 642429) error stop 4
  call scalars(c, n, 0, results)
  if (checksum([c]) /= 88843) error stop 5
  if (checksum(results) /= 862930) error stop 6
  print '(a)', 'PASS'
end program
