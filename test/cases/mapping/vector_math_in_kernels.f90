! In a kernel an expression has one value at every position of an array. The host keeps the scalar library, also in a
! routine that a kernel calls.
module m
contains
  elemental real(8) function f(x)
    !$acc routine seq
    real(8), intent(in) :: x
    f = exp(x) + sin(x)
  end function
  subroutine row(n, x, y)
    !$acc routine vector
    integer :: n, i
    real(8) :: x(n), y(n)
    !$acc loop vector
    do i = 1, n
      y(i) = exp(x(i))
    end do
  end subroutine
end module
program p
  use m
  real(8) :: x(203), y(203), z(203), r(203)
  real :: u(203), v(203), w(203)
  real(8), volatile :: one
  integer :: n, k, i
  n = 203 - command_argument_count()
  do k = 1, 100
    x = 0.37d0*k; u = x
    !$acc parallel loop
    do i = 1, n
      y(i) = cos(x(i)) + log(x(i)) + x(i)**1.3d0 + tan(x(i))
      z(i) = f(x(i))
      w(i) = exp(-u(i)) + u(i)**0.7
    end do
    !$acc kernels
    v(:n) = log(u(:n)) + cos(u(:n))
    !$acc end kernels
    !$acc parallel num_gangs(1)
    call row(n, x, r)
    !$acc end parallel
    if (any(y /= y(1)) .or. any(z /= z(1)) .or. any(v /= v(1)) .or. any(w /= w(1)) .or. any(r /= r(1))) error stop 1
    one = x(1)
    if (abs(z(1)/(exp(one) + sin(one)) - 1) > 1d-14 .or. abs(w(1) - exp(-one) - one**0.7d0) > 1e-4) error stop 2
    call row(n, x, r)
    if (any(r /= exp(one)) .or. any(f(x) /= exp(one) + sin(one))) error stop 3
  end do
  print *, 'PASS'
end
