! A common block that a module declares is on the device for the routines of other files.
module l
  integer :: a
  common /c/ a
  !$acc declare create(/c/)
end module
