package randprog

import (
	"fmt"
	"slices"
)

// kind is an intrinsic type and kind. Every one can hold the numbers below 128, but a logical keeps one bit.
type kind struct {
	family string
	size   int // the kind, or a character's length
}

var (
	integer = kind{"integer", 4}
	double  = kind{"real", 8}
	kinds   = []kind{
		integer, {"integer", 8}, {"real", 4}, double, {"integer", 1}, {"integer", 2}, {"complex", 4}, {"complex", 8},
		{"logical", 1}, {"logical", 2}, {"logical", 4}, {"logical", 8}, {"character", 2},
	}
)

func (k kind) String() string { return fmt.Sprintf("%s(%d)", k.family, k.size) }

func (g *generator) kind() kind {
	if g.chance(50) {
		return pick(g, integer, integer, double)
	}
	return pick(g, kinds...)
}

// read converts a variable to a default integer.
func (k kind) read(designator string) string {
	switch {
	case k == integer:
		return designator
	case k.family == "logical":
		return "merge(1, 0, " + designator + ")"
	case k.family == "character":
		return "iachar(" + designator + "(1:1))"
	}
	return "int(" + designator + ")"
}

// stored converts an integer as far as assignment does not.
func (k kind) stored(value string) string {
	switch k.family {
	case "logical":
		return "btest(" + value + ", 0)"
	case "character":
		return "achar(" + value + ")"
	}
	return value
}

// exact converts an integer to this very kind.
func (k kind) exact(value string) string {
	switch {
	case k.family == "integer" && k != integer:
		return fmt.Sprintf("int(%s, %d)", value, k.size)
	case k.family == "real":
		return fmt.Sprintf("real(%s, %d)", value, k.size)
	case k.family == "complex":
		return fmt.Sprintf("cmplx(%s, 1, %d)", value, k.size)
	}
	return k.stored(value)
}

// operators lists the reductions that cannot overflow.
func (k kind) operators() []string {
	switch {
	case k.family == "character":
		return nil
	case k.family == "logical":
		return []string{".and.", ".or.", ".eqv.", ".neqv."}
	case k.family == "complex":
		return []string{"+"}
	case k.family == "real":
		return []string{"+", "+", "*", "max", "min"}
	case k.size < 4:
		return []string{"*", "max", "min", "iand", "ior", "ieor"}
	}
	return []string{"+", "+", "+", "+", "*", "max", "max", "min", "iand", "ior", "ieor"}
}

// fill returns the statement that gives each element of an array a value.
func (k kind) fill(array string, start int) string {
	return fmt.Sprintf("call fill%d(%s, size(%[2]s), %d)", slices.Index(kinds, k), array, start)
}

// checksum returns an integer that depends on the place of each element of an array.
func (k kind) checksum(array string) string {
	return fmt.Sprintf("checksum%d(%s, size(%[2]s))", slices.Index(kinds, k), array)
}

// support is the module of host procedures that all programs use.
func support() *node {
	module := (&node{}).line("module support").until("end module")
	module.line("contains")
	module.line("subroutine show(seed, name, k); integer(8) seed; character(*) name; print '(i0, 1x, a, 1x, i0)', seed, name, k; flush(6); end")
	module.about("shuffle", "subroutine shuffle(a, n); integer a(n); do i = 1, n; a(i) = 1 + mod(7 * i, n); end do; end")
	for n, k := range kinds {
		fill, checksum := fmt.Sprint("fill", n), fmt.Sprint("checksum", n)
		module.about(fill, "subroutine %s(a, n, k); %s a(n); do i = 1, n; a(i) = %s; end do; end", fill, k, k.stored("mod(k * i + k / 7, 127)"))
		module.about(checksum, "integer function %s(a, n) result(k); %s a(n); k = 0; do i = 1, n; k = modulo(31 * k + %s, 1000003); end do; end", checksum, k, k.read("a(i)"))
	}
	return module
}
