! A real that no integer of the kind holds converts to the same value on the host and on every device.
program p
  real(8) :: x(67)
  real :: y(67)
  integer(8) :: got(67, 10), want(67, 10), tally
  x = [(1.5d0*(-2)**mod(i, 7)*1d3**mod(i, 9), i = 1, 67)]
  x(5) = transfer(-1_8, x(5)); x(6) = 2147483647; x(7) = 2d0**31; x(8) = -2d0**63; x(9) = 2d0**63
  x(1) = x(1) + command_argument_count(); y = x
  !$acc parallel loop
  do i = 1, 67
    got(i, 1) = int(x(i)); got(i, 2) = int(x(i), 8); got(i, 3) = int(y(i)); got(i, 4) = int(y(i), 8)
    got(i, 5) = floor(x(i)); got(i, 6) = ceiling(y(i))
  end do
  !$acc parallel loop
  do i = 1, 67
    got(i, 7) = nint(y(i)); got(i, 8) = nint(x(i), 8)
  end do
  tally = 0
  !$acc parallel loop copy(tally)
  do i = 1, 67
    got(i, 9) = int(x(i)); got(i, 10) = int(y(i), 8)
    !$acc atomic
    tally = tally + 1
  end do
  want = reshape([integer(8) :: int(x), int(x, 8), int(y), int(y, 8), floor(x), ceiling(y), nint(y), nint(x, 8), &
    int(x), int(y, 8)], [67, 10])
  if (got(7, 1) /= huge(1) .or. got(5, 3) /= 0 .or. tally /= 67) error stop 1
  if (any(got /= want)) print *, count(got /= want, 1)
  if (all(got == want)) print *, 'PASS'
end
