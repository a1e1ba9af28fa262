! A maximum that is found by comparison stays the NaN that it starts as.
real :: x(70),y,zero
integer :: i
zero=command_argument_count()
x=[(i,i=1,70)]
y=zero/zero
!$acc kernels
do i=1,70
if (x(i)>y) y=x(i)
end do
!$acc end kernels
if (y==y) then
print *,'want NaN, got',y
error stop
end if
print '(a)','PASS'
end
