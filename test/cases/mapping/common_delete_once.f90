! A delete of a common block lowers its count once, and copies nothing back.
! devices: check gpu
program p
  use openacc
  real :: x(4), y(4), z(4)
  common /grid/ x, y, z
  x = 1; y = 2; z = 3
  !$acc enter data copyin(/grid/)
  !$acc enter data copyin(/grid/)
  !$acc exit data delete(/grid/)
  if (.not. acc_is_present(z)) error stop 1
  x = 5
  !$acc exit data delete(/grid/)
  if (.not. acc_is_present(z) .and. all(x == 5)) print *, 'PASS'
end
