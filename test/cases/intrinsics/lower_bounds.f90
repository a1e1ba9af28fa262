! flang gets these wrong for bounds that do not start at 1, on the host as well.
module shifts
contains
  subroutine compare(a, plain, by, fill)
    integer :: a(0:, -1:), plain(4, 3), by(0:3), got(4, 3, 5)
    integer, optional :: fill(2:)
    !$acc serial
    got(:, :, 1) = cshift(a, 1)
    got(:, :, 2) = cshift(a, by, 2)
    got(:, :, 3) = eoshift(a, -1, fill)
    got(:, :, 4) = transpose(reshape(a, [3, 4]))
    !$acc end serial
    !$acc kernels
    got(:, :, 5) = eoshift(a, 1, dim=2) + cshift(a, -1)
    !$acc end kernels
    if (any(got(:, :, 1) /= plain([2, 3, 4, 1], :))) error stop 1
    if (any(got(2, :, 2) /= plain(2, [3, 1, 2]))) error stop 2
    if (any(got(2:, :, 3) /= plain(:3, :)) .or. got(1, 3, 3) /= merge(9, 0, present(fill))) error stop 3
    if (any(got(2, :, 4) /= [4, 5, 6])) error stop 4
    if (any(got(:, 1, 5) /= plain(:, 2) + plain([4, 1, 2, 3], 1))) error stop 5
  end subroutine
end module

program lower_bounds
  use shifts
  integer :: a(0:3, -1:1)
  a = reshape([(i, i = 1, 12)], [4, 3])
  call compare(a, a, [0, -1, 1, 2])
  call compare(a, a, [0, -1, 1, 2], [7, 8, 9])
  print '(a)', 'PASS'
end program
