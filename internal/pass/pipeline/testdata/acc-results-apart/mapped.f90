subroutine s(w)
  interface
    function f()
      real :: f(3)
    end function
  end interface
  real :: w(3), own(3)
  w = f()
  own = f()
end
