! The clauses of an OpenMP SIMD loop keep their meaning in device code.
! flags: -mp
subroutine bump(a, n, s)
  !$acc routine seq
  integer :: n, i,j,k
  real :: a(n,n),s,t,w(n),u
  !$omp simd collapse(2) private(t,w) reduction(+:s) lastprivate(u)
  do j=1,n
  do i = 1, n
    t=a(i,j); w(1)=t; u=t
    s=s+t*w(1)
  end do
  end do
  s = s + u
end subroutine
program p
  external bump
  !$acc routine(bump) seq
  real :: a(3, 3), s
  a = 2
  s = 1
  !$acc serial copy(s)
  call bump(a, 3, s)
  !$acc end serial
  if (s == 39) print *, 'PASS'
end
