package test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"accord/test/harness"
)

var allForms = flag.Bool("all-forms", false, "try every form of variable, and not only a few")

// form is one way to have an integer, or an integer array with the bounds -1:6. Semicolons part statements.
type form struct {
	name, x        string
	declare, setUp string
	actual         string // passed to the dummy argument d, which declare describes
	refused        string // matches the uses that flang refuses, or that race
	always         bool
}

var arrayForms = []form{
	{name: "local", x: "a", declare: "integer :: a(-1:6)"},
	{name: "automatic", x: "a", declare: "integer :: a(-1:six)"},
	{name: "allocatable", x: "a", declare: "integer, allocatable :: a(:)", setUp: "allocate(a(-1:6))"},
	{name: "pointer", x: "a", declare: "integer, pointer :: a(:); integer, target :: big(20)", setUp: "a(-1:) => big(5:12)"},
	{name: "module", x: "table"},
	{name: "module_allocatable", x: "heap", setUp: "allocate(heap(-1:6))"},
	{name: "common", x: "a", declare: "integer :: first = 1, a(-1:6); common /block/ first, a"},
	{name: "equivalence", x: "a", declare: "integer :: a(-1:6), big(20); equivalence (a(-1), big(3))"},
	{name: "explicit_shape", x: "d", declare: "integer :: d(-1:six)", actual: "table"},
	{name: "assumed_shape", x: "d", declare: "integer :: d(-1:)", actual: "plain(3:10)"},
	{name: "strided", x: "d", declare: "integer :: d(-1:)", actual: "plain(16:2:-2)"},
	{name: "optional", x: "d", declare: "integer, optional :: d(-1:6)", actual: "table", refused: "private|reduction"},
	{name: "member", x: "p%fixed", declare: "type(grid) :: p", always: true},
	{name: "allocatable_member", x: "p%heap", declare: "type(grid) :: p", setUp: "allocate(p%heap(-1:6))", always: true},
	{name: "pointer_member", x: "p%link", declare: "type(grid) :: p", setUp: "allocate(p%link(-1:6))", refused: "reduction"},
	{name: "member_of_element", x: "p(six - 4)%heap", declare: "type(grid) :: p(3)", setUp: "allocate(p(2)%heap(-1:6))"},
	{name: "fixed_member_of_element", x: "p(2)%fixed", declare: "type(grid) :: p(3)"},
	{name: "nested_member", x: "p%inner%fixed", declare: "type(nest) :: p"},
	{name: "member_through_pointer", x: "p%next%heap", declare: "type(nest) :: p", setUp: "allocate(p%next); allocate(p%next%heap(-1:6))"},
	{name: "polymorphic", x: "d%heap", declare: "class(grid) :: d", setUp: "allocate(d%heap(-1:6))", actual: "whole"},
	{name: "associate", x: "a", declare: "type(grid) :: p", setUp: "associate (a => p%fixed)"},
	{name: "associate_allocatable", x: "a", declare: "type(grid) :: p", setUp: "allocate(p%heap(-1:6)); associate (a => p%heap)"},
}

// A use leaves its results in X and r. X stands for the variable, and RESET sets it anew where it was private.
var arrayUses = []string{
	"!$acc parallel loop copy(X); do i = -1, 6; X(i) = X(i) + i; end do",
	"!$acc parallel loop copy(X(1:4)); do i = 1, 4; X(i) = X(i) + i; end do",
	"!$acc parallel loop; do i = lbound(X, 1), ubound(X, 1); X(i) = X(i)*i; end do",
	"!$acc kernels; X(0:4) = X(1:5); r(1) = sum(X) + lbound(X, 1); !$acc end kernels",
	"!$acc data copy(X); !$acc parallel loop; do i = -1, 6; X(i) = X(i) + size(X); end do; !$acc end data",
	"!$acc data copy(X(0:5)); !$acc kernels present(X(0:5)); X(0:4) = X(1:5) + X(0); !$acc end kernels; !$acc end data",
	"!$acc data copy(X(0:5)); !$acc kernels loop; do i = 0, 5; X(i) = -X(i); end do; !$acc end data",
	"!$acc enter data create(X); !$acc update device(X(2:3)); !$acc serial present(X); X(3) = X(2); !$acc end serial;" +
		"!$acc update self(X(3:3)); !$acc exit data delete(X)",
	"!$acc parallel loop gang private(X); do j = 1, 4; !$acc loop vector; do i = -1, 6; X(i) = i*j; end do; r(j) = X(-1) + 2*X(6); end do; RESET",
	"!$acc parallel loop private(X(1:2)); do j = 1, 4; X(1) = j; X(2) = 2*j; r(j) = X(1 + mod(j, 2)); end do; RESET",
	"!$acc parallel loop private(X(2)); do j = 1, 4; X(2) = 2*j; r(j) = X(2); end do; RESET",
	"!$acc parallel num_gangs(1) firstprivate(X); X(0) = X(-1) + X(6); r(1) = X(0); !$acc end parallel; RESET",
	"!$acc parallel loop reduction(+:X); do i = 1, 40; X(mod(i, 8) - 1) = X(mod(i, 8) - 1) + i; end do",
	"!$acc parallel loop reduction(max:X(2:3)); do i = 1, 40; X(2 + mod(i, 2)) = max(X(2 + mod(i, 2)), i); end do",
	"!$acc parallel loop copy(X); do i = 1, 400; !$acc atomic; X(mod(i, 8) - 1) = X(mod(i, 8) - 1) + 1; end do",
	"!$acc parallel loop gang copy(X); do j = 0, 4, 4; call negate(X(j:j + 2)); end do",
	"!$acc data copy(X); !$acc host_data use_device(X); call double_on_device(X(2)); !$acc end host_data; !$acc end data",
}

// innerTotal is the sum whose inner loop has no reduction clause. Only a scalar variable gets one implicitly.
const innerTotal = `vector;.*X \+ i\*j`

var scalarForms = []form{
	{name: "scalar", x: "s", declare: "integer :: s"},
	{name: "allocatable_scalar", x: "s", declare: "integer, allocatable :: s", setUp: "allocate(s)"},
	{name: "scalar_pointer", x: "s", declare: "integer, pointer :: s", setUp: "allocate(s)"},
	{name: "scalar_target", x: "s", declare: "integer, target :: s"},
	{name: "volatile_scalar", x: "s", declare: "integer, volatile :: s"},
	{name: "module_scalar", x: "six"},
	{name: "common_scalar", x: "s", declare: "integer :: s; common /block/ first, s"},
	{name: "scalar_by_value", x: "d", declare: "integer, value :: d", actual: "six"},
	{name: "optional_scalar", x: "d", declare: "integer, optional :: d", actual: "six", always: true},
	{name: "element", x: "a(2)", declare: "integer :: a(-1:6)", refused: innerTotal},
	{name: "scalar_member", x: "p%before", declare: "type(grid) :: p"},
	{name: "element_of_member", x: "p%heap(2)", declare: "type(grid) :: p", setUp: "allocate(p%heap(-1:6))", refused: innerTotal, always: true},
	{name: "scalar_member_of_element", x: "p(2)%before", declare: "type(grid) :: p(3)"},
	{name: "polymorphic_scalar_member", x: "d%before", declare: "class(grid) :: d", actual: "whole"},
	{name: "associate_scalar", x: "s", declare: "type(grid) :: p", setUp: "associate (s => p%before)"},
}

var scalarUses = []string{
	"!$acc parallel loop; do i = 1, 4; r(i) = X + i; end do",
	"!$acc kernels; do i = 1, X; r(i) = i; end do; X = X + 1; r(4) = X; !$acc end kernels",
	"!$acc serial copy(X); X = 2*X; !$acc end serial",
	"!$acc data copy(X); !$acc serial; X = X + 1; !$acc end serial; !$acc parallel loop; do i = 1, X; r(i) = X; end do; !$acc end data",
	"!$acc enter data create(X); !$acc update device(X); !$acc serial present(X); X = X + 1; !$acc end serial;" +
		"!$acc update self(X); !$acc exit data delete(X)",
	"!$acc parallel loop gang private(X); do j = 1, 4; X = j; !$acc loop vector; do i = 1, 40; if (i == 40) r(j) = X; end do; end do; RESET",
	"!$acc parallel loop firstprivate(X); do i = 1, 4; r(i) = X*i; end do",
	"!$acc parallel loop reduction(+:X); do i = 1, 400; X = X + i; end do",
	"!$acc parallel loop gang reduction(max:X); do j = 1, 4; !$acc loop vector reduction(max:X); do i = 1, 40; X = max(X, i*j); end do; end do",
	"!$acc parallel loop gang reduction(+:X); do j = 1, 4; !$acc loop vector; do i = 1, 40; X = X + i*j; end do; end do",
	"!$acc kernels; do j = 1, 4; do i = 1, 40; X = X + i*j; end do; end do; !$acc end kernels",
	"!$acc parallel loop copy(X); do i = 1, 400; !$acc atomic; X = X + 1; end do",
	"!$acc data copy(X); !$acc host_data use_device(X); call double_on_device(X); !$acc end host_data; !$acc end data",
}

const formsModule = `module forms
  type grid
    integer :: before, fixed(-1:6)
    integer, allocatable :: heap(:)
    integer, pointer :: link(:) => null()
  end type
  type nest
    type(grid) :: inner
    type(grid), pointer :: next => null()
  end type
  integer :: table(-1:6), plain(20), six = 6
  integer, allocatable :: heap(:)
  type(grid) :: whole
contains
  subroutine negate(a)
    !$acc routine vector
    integer :: a(:)
    !$acc loop vector
    do i = 1, size(a)
      a(i) = -a(i)
    end do
  end subroutine
  subroutine double_on_device(a)
    integer :: a
    !$acc serial deviceptr(a)
    a = 2*a
    !$acc end serial
  end subroutine
`

var (
	directiveLine = regexp.MustCompile(`(?m)^ *!\$acc.*\n`)
	doubling      = regexp.MustCompile(`call double_on_device\((.*)\)`)
)

// program runs each use with its directives and without, and stops with the number of the first that differs.
func (f form) program(uses []string, reset string) string {
	statements := func(text string) string { return strings.ReplaceAll(text, ";", "\n") + "\n" }
	dummy := ""
	if f.actual != "" {
		dummy = "d"
	}
	text := formsModule + statements(fmt.Sprintf("subroutine try(%s); %s; integer :: r(4); integer, allocatable :: got(:); %s", dummy, f.declare, f.setUp))
	for n, use := range uses {
		if f.refused != "" && regexp.MustCompile(f.refused).MatchString(use) {
			continue
		}
		offloaded := statements(strings.ReplaceAll(use, "RESET", reset))
		serial := doubling.ReplaceAllString(directiveLine.ReplaceAllString(offloaded, ""), "$1 = 2*$1")
		text += statements(reset+"; r = 0") + offloaded + statements("got = [X, r];"+reset+"; r = 0") + serial +
			fmt.Sprintf("if (any(got /= [X, r])) error stop %d\n", n+1)
	}
	if strings.Contains(f.setUp, "associate") {
		text += "end associate\n"
	}
	return strings.ReplaceAll(text, "X", f.x) + statements("end subroutine; end module; use forms; call try("+f.actual+"); print '(a)', 'PASS'; end")
}

// TestForms crosses the ways to have a variable with the ways to use one, on every device.
func TestForms(t *testing.T) {
	t.Parallel()
	tryForms(t, arrayForms, arrayUses, "X(:) = [3, 1, 4, 1, 5, 9, 2, 6]")
	tryForms(t, scalarForms, scalarUses, "X = 3")
}

func tryForms(t *testing.T, forms []form, uses []string, reset string) {
	for _, f := range forms {
		if !f.always && !*allForms {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), f.name+".f90")
			if err := os.WriteFile(path, []byte(f.program(uses, reset)), 0o666); err != nil {
				t.Fatal(err)
			}
			c, err := harness.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			c.Test(t)
		})
	}
}
