module m
  use l
contains
  integer function f()
    !$acc routine seq
    f = a
  end
end module
program p
  use m
  integer :: r
  a = 41
  !$acc update device(a)
  !$acc serial copy(r)
  r = f()
  !$acc end serial
  if (r == 41) print *, "PASS"
end
