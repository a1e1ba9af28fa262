! -gpu=flushz flushes single precision on the device, and leaves double precision and the host alone.
! flags: -gpu=flushz
! devices: check gpu
program p
  real :: a(2), r(2)
  real(8) :: d, e
  a = tiny(a)*[1.0, 0.25 + command_argument_count()]; d = tiny(d)
  !$acc serial copy(e)
  r(1) = a(1)/4
  r(2) = a(2)*8
  e = d/4
  !$acc end serial
  if (all(r == 0) .and. e > 0 .and. a(2) > 0) print *, 'PASS'
end
