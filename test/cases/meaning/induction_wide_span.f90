! A counter follows a loop whose span exceeds huge(0).
integer::x(-100:100),k,i
x=0;k=0
!$acc kernels
do i=-2000000000,2000000000,100000000
k=k+1; x(k)=1
end do
!$acc end kernels
if(k/=41.or.any(x(1:41)/=1))then; print *,k,sum(x(1:41)),sum(x(:0)); error stop; end if
print '(a)','PASS'
end
