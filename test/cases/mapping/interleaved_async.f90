! Interleaved sections on two queues do not race.
module m
contains
  subroutine s(v, w)
    real :: v(:), w(:)
    !$acc enter data copyin(w) async(1)
    !$acc enter data copyin(v) async(2)
    !$acc exit data copyout(w) async(1)
    !$acc exit data copyout(v) async(2)
    !$acc wait
  end subroutine
end module
program p
  use m
  real :: a(6)
  a = 1
  call s(a(1:5:2), a(2:6:2))
  if (any(a /= 1)) error stop 1
  print '(a)', 'PASS'
end
