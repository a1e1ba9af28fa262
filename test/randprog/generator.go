package randprog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// generator holds what the programs of both languages share.
//
// All values are whole numbers, also in real variables, and each stored one is cut to ten bits or fewer. So
// nothing overflows or rounds, and the order of a reduction cannot change its result.
type generator struct {
	*Program
	*rand.Rand
	imports, globals, procedures *node // the parts of the module
	run                          *node // its subroutine
	declarations, body           *node // the two parts of that
	names                        int
	functions                    []string
}

func newGenerator(seed uint64) *generator {
	g := &generator{Program: &Program{Seed: seed, root: &node{}, library: &node{}, arguments: "1"}, Rand: rand.New(rand.NewPCG(seed, 0))}
	module := g.root.line("module m%d", seed).until("end module")
	g.imports = module.line("")
	g.imports.line("use support")
	g.globals = module.line("")
	g.procedures = module.line("contains")
	// The argument is 1, which the compiler does not know where it compiles the subroutine.
	g.run = module.line("  subroutine run(one)").until("  end subroutine")
	g.declarations, g.body = g.run.line(""), g.run.line("")
	g.declarations.line("integer, intent(in) :: one")
	return g
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

// variable declares a new variable of the subroutine.
func (g *generator) variable(typeSpec, prefix string) string {
	name := g.name(prefix)
	g.declarations.line("%s :: %s", typeSpec, name)
	return name
}

// number spells an integer as a constant, or as a value that is known only at run time.
func (g *generator) number(n int) string {
	if g.chance(40) {
		return fmt.Sprintf("(%d * one)", n)
	}
	return signed(n)
}

func signed(n int) string {
	if n < 0 {
		return fmt.Sprintf("(%d)", n)
	}
	return strconv.Itoa(n)
}

// source gives integer expressions that the code in hand may read.
type source func() string

func constant(text string) source { return func() string { return text } }

// value returns an expression over the sources, from 0 to 1023.
func (g *generator) value(sources []source) string {
	return fmt.Sprintf("iand(%s, 1023)", g.expression(sources, pick(g, 1, 1, 1, 2)))
}

func (g *generator) expression(sources []source, depth int) string {
	if depth == 0 || g.chance(15) {
		if g.chance(10) {
			return strconv.Itoa(g.IntN(50))
		}
		return pick(g, sources...)()
	}
	forms := []string{"(%s + %s)", "(%s - %s)", "(3 * %s + %s)", "ieor(%s, %s)", "max(%s, %s)", "(iand(%s, 7) * %s)", "(%s / 3 + abs(%s))"}
	for _, function := range g.functions {
		forms = append(forms, function+"(%s, %s)")
	}
	return fmt.Sprintf(pick(g, forms...), g.expression(sources, depth-1), g.expression(sources, depth-1))
}

func (g *generator) condition(sources []source) string {
	return fmt.Sprintf("iand(%s, %d) %s 1", g.expression(sources, g.IntN(2)), pick(g, 1, 3, 5), pick(g, "==", "/=", "<"))
}

// function adds a function of two integers that later expressions may call.
func (g *generator) function(prefix, directive string) {
	name := g.name("f")
	sources := []source{constant("x"), constant("y")}
	heading := fmt.Sprintf("pure integer function %s(x, y) result(z)", name)
	g.procedures.line("%s%s", prefix, heading).on(offloaded)
	g.procedures.line("%s", heading).on(serial)
	f := g.procedures.line("").until("end function")
	f.line("%s", directive)
	f.line("  integer, %s :: x, y", pick(g, "intent(in)", "value"))
	f.line("  z = %s", g.value(sources))
	f.extra("  if (%s) return", g.condition(sources))
	f.extra("  z = %s", g.value(append(sources, constant("z"))))
	g.functions = append(g.functions, name)
}

// sequential adds a statement that one thread runs by itself, and that changes the scalar t. index
// is a scalar of the thread's that it may use.
func (g *generator) sequential(into *node, t, index string, sources []source) {
	withIndex := append(slices.Clip(sources), constant(index))
	switch g.IntN(6) {
	case 0: // a search, whose index is used after the loop
		search := into.group()
		loop := search.line("do %s = 1, %d", index, g.IntN(6)).until("end do")
		loop.extra("if (%s) %s", g.condition(withIndex), pick(g, "exit", "exit", "cycle"))
		loop.extra("%s = %s", t, g.value(withIndex))
		search.line("%s = iand(%[1]s + %s, 1023)", t, index)
	case 1:
		into.extra("do while (%s > %d)", t, g.between(1, 300)).until("end do").line("%s = %[1]s / 3", t)
	case 2:
		choice := into.extra("select case (modulo(%s, 4))", g.expression(sources, 1)).until("end select")
		for _, selector := range []string{"(0)", "(2:3)", "default"} {
			choice.extra("case %s", selector).line("%s = %s", t, g.value(sources))
		}
	case 3:
		g.names++
		label, jump := g.names, into.group()
		jump.line("if (%s) go to %d", g.condition(sources), label)
		jump.line("%s = %s", t, g.value(sources))
		jump.line("%d continue", label)
	default:
		into.extra("if (%s) %s = %s", g.condition(sources), t, g.value(sources))
	}
}

// report prints a default integer under the program's seed.
func (g *generator) report(into *node, name, value string) *node {
	return into.extra("call show(%d_8, '%s', %s)", g.Seed, name, value)
}

// array is a variable whose elements a program computes.
type array struct {
	name   string // a designator
	parent string // the variable of which it is an allocatable member
	kind   kind
	rank   int
	shift  int // from the box's indices to its own
}

// elementKinds can hold ten bits.
var elementKinds = kinds[:4]

func (g *generator) fill(into *node, a *array) {
	into.line("%s", a.kind.fill(a.name, g.between(1, 999)))
}

func (g *generator) reportArray(into *node, a *array) {
	g.report(into, a.name, a.kind.checksum(a.name))
}

// reduction is a scalar that loops accumulate into.
type reduction struct{ name, operator, typeSpec string }

// isArray reports whether the variable is a histogram, whose bins are summed.
func (r reduction) isArray() bool { return r.typeSpec == "" }

// newReduction declares a variable, and returns the statement that starts it.
func (g *generator) newReduction(operators ...string) (reduction, string) {
	r := reduction{operator: pick(g, operators...), typeSpec: pick(g, "integer", "integer(8)", "real(8)")}
	start := strconv.Itoa(g.between(1, 500))
	switch r.operator {
	case "iand", "ior", "ieor":
		r.typeSpec = "integer"
	case ".and.", ".or.":
		r.typeSpec, start = "logical", fmt.Sprintf(".%t.", r.operator == ".and.")
	}
	r.name = g.variable(r.typeSpec, "r")
	return r, r.name + " = " + start
}

var reductionOperators = []string{"+", "+", "+", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or."}

func (r reduction) update(value string) string {
	if r.isArray() {
		return fmt.Sprintf("%s(iand(%s, 7)) = %[1]s(iand(%[2]s, 7)) + 1", r.name, value)
	}
	switch r.operator {
	case "+":
		return fmt.Sprintf("%s = %[1]s + %s", r.name, value)
	case "*":
		return fmt.Sprintf("%s = %[1]s * (1 - 2 * iand(%s, 1))", r.name, value)
	case ".and.":
		return fmt.Sprintf("%s = %[1]s .and. %s /= 77", r.name, value)
	case ".or.":
		return fmt.Sprintf("%s = %[1]s .or. %s == 77", r.name, value)
	}
	switch r.typeSpec {
	case "integer(8)":
		value = "int(" + value + ", 8)"
	case "real(8)":
		value = "dble(" + value + ")"
	}
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s)", r.name, r.operator, value)
}

func (r reduction) integer() string {
	if r.typeSpec == "logical" {
		return fmt.Sprintf("merge(1, 0, %s)", r.name)
	}
	return fmt.Sprintf("int(%s)", r.name)
}

// GenerateLong returns a program with more than 2^31 iterations in one parallel loop or nest.
func GenerateLong(seed uint64) *Program {
	g := newGenerator(seed)
	g.declarations.line("integer(8) :: total, long")
	g.declarations.line("integer :: i, j")
	g.body.line("total = 0")
	var loop *node
	if seed%2 == 0 {
		g.body.line("!$acc parallel loop %s reduction(+:total)", pick(g, "", "gang", "gang vector"))
		loop = g.body.line("do long = 2_8**31 + %s, -%d, -1", g.number(g.IntN(999)), g.IntN(999)).until("end do")
	} else {
		g.body.line("!$acc parallel loop collapse(2) private(long) reduction(+:total)")
		loop = g.body.line("do j = 1, %s", g.number(g.between(66000, 67000))).until("end do")
		loop = loop.line("do i = -%d, 32768", g.IntN(99)).until("end do")
		loop.line("long = ieor(i, j)")
	}
	loop.line("total = total + iand(long, 1023_8)")
	g.report(g.body, "total", "int(modulo(total, 2147483647_8))")
	return g.Program
}
