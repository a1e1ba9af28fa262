! Names stay text: those with a dollar sign, and those that mean something in PTX, LLVM or accord's own code.
! env: ACCORD_NOTIFY=3
module reg$state
  real :: entry$(3), global, shared = 2
  real, bind(c, name='ntid') :: tid
  !$acc declare create(entry$, global, tid) copyin(shared)
contains
  real function ret$(param)
    !$acc routine seq
    ret$ = param*shared + global + tid
  end function

  subroutine accord_run(accord_site_1)
    real :: accord_site_1(3)
    integer :: WARP_SZ
    !$acc parallel loop
    do WARP_SZ = 1, 3
      entry$(WARP_SZ) = ret$(accord_site_1(WARP_SZ))
    end do
  end subroutine
end module

program names
  use reg$state
  real :: a_name_of_the_greatest_length_that_the_fortran_standard_allows_(3) = [1, 2, 3]
  global = 10
  tid = 100
  !$acc update device(global, tid)
  call accord_run(a_name_of_the_greatest_length_that_the_fortran_standard_allows_)
  !$acc update self(entry$)
  if (any(entry$ /= [112, 114, 116])) error stop 1
  print '(a)', 'PASS'
end program
