! A kernel whose subscripts stay in the part of an array that is present moves nothing else: the rest exceeds the device.
! devices: gpu
program p
  implicit none
  integer, allocatable :: a(:, :)
  integer :: i, j, n, status
  allocate (a(0:2**20, 2**11 + 8), stat=status)
  if (status /= 0) allocate (a(0:2**20, 4))
  n = 2
  a(:9, :n) = 1
  !$acc enter data copyin(a(:, :n))
  !$acc parallel loop
  do j = n, 1, -1
    do i = 1, 4
      a(i - 1, j) = a(i + 4, j) + j
    end do
  end do
  !$acc exit data copyout(a(:, :n))
  if (sum(a(:9, :n)) == 32) print '(a)', 'PASS'
end program
