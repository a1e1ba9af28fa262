package randprog

import (
	"fmt"
	"slices"
)

// iteration adds the body of a loop, and returns the variables that must be private to it.
// previous, if not empty, is the index of the iteration before, on which this one may depend.
func (r *region) iteration(into *node, at point, previous string, hasDirective bool) (private []string) {
	g := r.generator
	depth := len(at.indices)
	t, index := g.variable("integer", "t"), g.variable("integer", "k")
	private = []string{t, index}
	at.sources = slices.Clip(at.sources)
	var own []*array
	for _, a := range r.readOnly {
		at.sources = append(at.sources, func() string { return a.read(r.anywhere(a.rank, nil, at.indices...)) })
	}
	for _, a := range r.written {
		if a.rank != depth || at.redundant {
			continue
		}
		own, at.sources = append(own, a), append(at.sources, constant(a.read(at.indices)))
	}
	into.line("%s = %s", t, g.value(at.sources))
	into.line("%s = ieor(%[1]s, 5)", t) // one that is never read would be a flag that all threads set
	at.sources = append(at.sources, constant(t))
	if previous != "" && len(own) > 0 && g.chance(60) {
		into.extra("%s = iand(%[1]s + %s, 1023)", t, pick(g, own...).read(append(slices.Clone(at.indices[:depth-1]), previous)))
	}
	if hasDirective && g.chance(15) {
		array := r.privateArray(into, at, t)
		private, at.sources = append(private, array), append(at.sources, func() string { return fmt.Sprintf("%s(iand(%s, 3))", array, t) })
	}

	statements := func() {
		for range g.IntN(3) {
			r.statement(into, at, t, index)
		}
	}
	statements()
	if len(own) > 0 && g.chance(40) {
		into.extra("%s = %s", pick(g, own...).element(at.indices), g.value(at.sources))
	}
	if depth < len(r.box) {
		private = append(private, r.inner(into, at, t)...)
		statements()
		if !at.redundant && g.chance(20) {
			private = append(private, r.inner(into, at, t)...)
		}
	}
	for _, a := range own {
		into.extra("%s = %s", a.element(at.indices), g.value(at.sources))
	}
	for _, reduction := range at.reductions {
		into.extra("%s", reduction.update(g.value(at.sources)))
	}
	return private
}

func (r *region) statement(into *node, at point, t, index string) {
	g := r.generator
	switch {
	case g.chance(12):
		into.extra("if (%s) cycle", g.condition(at.sources))
	case r.histogram != nil && !slices.ContainsFunc(r.reductions, reduction.isArray) && !at.redundant && g.chance(60):
		atomic, bin := into.group(), fmt.Sprintf("%s(iand(%s, 7))", r.histogram.name, t)
		atomic.line("!$acc atomic update")
		atomic.line("%s = %[1]s + iand(%s, 3)", bin, g.expression(at.sources, 1))
	default:
		g.sequential(into, t, index, at.sources)
	}
}

// privateArray declares an array of four elements and fills it, with the lanes of a vector if they are free.
func (r *region) privateArray(into *node, at point, t string) string {
	name, index := r.name("p"), r.variable("integer", "i")
	r.declarations.line("integer :: %s(0:%s)", name, r.number(3))
	level := "seq"
	if slices.Contains(at.levels, "vector") && !at.redundant && r.chance(60) {
		level = "independent vector"
	}
	into.line("!$acc loop %s", level)
	into.line("do %s = 0, 3", index).until("end do").line("%s(%s) = iand(%s * %[2]s + 1, 1023)", name, index, t)
	return name
}

// inner adds the loop over the next dimension, or a call that holds it. The iteration then uses
// what that loop reduced or wrote.
func (r *region) inner(into *node, at point, t string) (private []string) {
	g := r.generator
	depth := len(at.indices)
	if at.redundant {
		r.loop(into, at)
		return nil
	}
	group := into.group()
	if g.chance(20) {
		group = group.line("if (%s) then", g.condition(at.sources)).until("end if")
	}
	next := slices.DeleteFunc(slices.Clone(r.written), func(a *array) bool { return a.rank != depth+1 })
	switch {
	case len(next) > 0 && g.chance(20):
		r.call(group, at, pick(g, next...), t)
	case len(next) > 0 && g.chance(15):
		column := pick(g, next...).column(at.indices)
		group.extra("%s = iand(int(%[1]s) + %s, 1023)", column, t)
		group.extra("%s = iand(%[1]s + int(%s(%s)), 1023)", t, pick(g, "sum", "maxval"), column)
	case g.chance(40):
		reduction, start := g.newReduction(reductionOperators...)
		group.line("%s", start)
		at.reductions = append(slices.Clip(at.reductions), reduction)
		r.loop(group, at)
		group.line("%s = iand(%[1]s + %s, 1023)", t, reduction.integer())
		private = append(private, reduction.name)
	default:
		r.loop(group, at)
	}
	if len(next) > 0 && g.chance(50) {
		group.extra("%s = iand(%[1]s + %s, 1023)", t, pick(g, next...).read(r.anywhere(depth+1, at.indices, t)))
	}
	return private
}

// call hands a column of the array to a routine of a level that is still free.
func (r *region) call(into *node, at point, a *array, t string) {
	g := r.generator
	name, level := g.name("column"), pick(g, append([]string{"seq"}, at.levels...)...)
	routine := g.procedures.line("subroutine %s(x, n, t)", name).until("end subroutine")
	routine.line("!$acc routine %s", level)
	routine.line("integer, %s :: n, t", pick(g, "value", "intent(in)"))
	routine.line("%s :: x(%s)", a.kind, pick(g, ":", "n", "*"))
	routine.line("integer :: i, total")
	routine.line("total = 0")
	routine.line("!$acc loop %s reduction(+:total)", level)
	routine.line("do i = 1, n").until("end do").extra("total = total + int(x(i))")
	routine.line("!$acc loop %s", level)
	routine.line("do i = 1, n").until("end do").
		line("x(i) = %s", g.value([]source{constant("i"), constant("t"), constant("int(x(i))"), constant("iand(total, 1023)")}))
	into.line("call %s(%s, %d, %s)", name, a.column(at.indices), r.box[len(at.indices)].size(), t)
}
