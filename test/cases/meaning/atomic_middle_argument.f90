! An atomic update is whole when its variable stands in the middle of MAX.
integer :: a(70),b(70),s,i
a=[(71-i,i=1,70)]
b=1
s=0
!$acc parallel loop copy(s)
do i=1,70
!$acc atomic update
s=max(a(i),s,b(i))
end do
if (s/=70) then
print *,'want 70, got',s
error stop
end if
print '(a)','PASS'
end
