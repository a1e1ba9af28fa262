! Under -Mnofma a product is rounded before it is added, on every device.
! flags: -Mnofma
program p
  real :: a(40), b(40), r(40)
  a = 1 + 2.0**(-12) + command_argument_count(); b = -(1 + 2.0**(-11))
  !$acc parallel loop
  do i = 1, 40
    r(i) = a(i)*a(i) + b(i)
  end do
  if (all(r == 0)) print *, 'PASS'
end
