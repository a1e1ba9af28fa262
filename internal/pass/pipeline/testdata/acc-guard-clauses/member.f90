subroutine s(p, on)
  type t
    real, allocatable :: q(:)
  end type
  type(t), pointer :: p
  logical :: on
  !$acc update device(p%q) if(on)
  !$acc data copy(p%q) if(on)
  call work
  !$acc end data
end
