! On the CPU a routine needs no declare directive to see what its kernel has just stored in a global.
! devices: multicore
module state
  real :: w(1000)
contains
  real function from_module(i)
    from_module = w(i)
  end function
end module

program undeclared_global
  use state
  real :: r(1000), z(1000)
  !$acc parallel loop
  do i = 1, 1000
    w(i) = i
    z(i) = 2*i
    r(i) = from_module(i) + from_host(i)
    w(i) = 0
    z(i) = 0
  end do
  if (any(r /= [(3*i, i = 1, 1000)])) error stop 1
  print '(a)', 'PASS'
contains
  real function from_host(i)
    from_host = z(i)
  end function
end program
