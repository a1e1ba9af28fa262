package randprog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// openACC generates a program over one box of indices, with up to three dimensions. The loop at
// depth d runs over dimension d, and an array of rank r has one element for each iteration of the
// r outer loops. An iteration writes only its own elements, so no two iterations meet.
type openACC struct {
	*generator
	box    []span // outermost first
	arrays []*array
	mapped bool // the arrays are on the device already
}

type span struct{ low, high int }

func (s span) size() int { return s.high - s.low + 1 }

func (g *generator) openACCProgram() {
	p := &openACC{generator: g}
	g.globals.line("implicit none")
	room := 3000
	for range g.between(1, 3) {
		size := min(room, pick(g, 1, 2, 3, 5, 8, 17, 32, 33, 70, 130, 300))
		room /= size
		low := pick(g, 1, 1, 0, -4, 7)
		p.box = append(p.box, span{low, low + size - 1})
	}
	for rank := range len(p.box) {
		p.newArray(rank + 1)
	}
	p.newArray(g.between(1, len(p.box)))
	if g.chance(30) {
		g.function("", pick(g, "!$acc routine seq", "!$acc routine seq", ""))
	}
	p.phase(g.body.group())
	for _, a := range p.arrays {
		g.reportArray(g.body, a)
	}
}

// subscripts lists the subscripts that part gives for each dimension, in Fortran's order.
func (a *array) subscripts(part func(dimension int) string) string {
	var out []string
	for d := a.rank - 1; d >= 0; d-- {
		out = append(out, part(d))
	}
	return "(" + strings.Join(out, ", ") + ")"
}

// element returns the element at the given indices of the box.
func (a *array) element(indices []string) string {
	return a.name + a.subscripts(func(d int) string {
		if a.shift == 0 {
			return indices[d]
		}
		return fmt.Sprintf("%s + %d", indices[d], a.shift)
	})
}

func (a *array) read(indices []string) string {
	if a.kind == integer {
		return a.element(indices)
	}
	return "int(" + a.element(indices) + ")"
}

// column returns the elements of the innermost dimension at the given outer indices.
func (a *array) column(indices []string) string {
	_, outer, _ := strings.Cut(a.element(append(slices.Clone(indices), "any")), ",")
	return a.name + "(:," + outer
}

// section returns the part of the array that a range of the outermost dimension covers.
func (a *array) section(s span) string {
	return a.name + a.subscripts(func(d int) string {
		if d > 0 {
			return ":"
		}
		return fmt.Sprintf("%d * one:%d", s.low+a.shift, s.high+a.shift)
	})
}

func (p *openACC) newArray(rank int) {
	g := p.generator
	a := &array{name: g.name("a"), kind: pick(g, elementKinds...), rank: rank, shift: pick(g, 0, 0, 0, 3)}
	bounds := func(one string) string {
		return a.subscripts(func(d int) string { return fmt.Sprintf("%d:%d%s", p.box[d].low+a.shift, p.box[d].high+a.shift, one) })
	}
	deferred := a.subscripts(func(int) string { return ":" })
	storage := pick(g, "allocatable", "allocatable", "pointer")
	switch where := pick(g, g.declarations, g.declarations, g.globals); g.IntN(7) {
	case 0, 1:
		where.line("%s :: %s%s", a.kind, a.name, bounds(""))
	case 2:
		g.declarations.line("%s :: %s%s", a.kind, a.name, bounds(" * one"))
	case 3, 4:
		where.line("%s, %s :: %s%s", a.kind, storage, a.name, deferred)
		g.body.line("allocate (%s%s)", a.name, bounds(""))
	default:
		holder := g.globals.line("type holder_%s", a.name).until("end type")
		holder.line("integer :: before = 0")
		holder.line("%s, %s :: values%s", a.kind, storage, deferred)
		where.line("type(holder_%s) :: %[1]s", a.name)
		a.parent, a.name = a.name, a.name+"%values"
		g.body.line("allocate (%s%s)", a.name, bounds(""))
	}
	g.fill(g.body, a)
	p.arrays = append(p.arrays, a)
}

// clause returns a data clause for each array, after one for their parents.
func clause(parents, members string, arrays []*array) string {
	var out []string
	for _, a := range arrays {
		if a.parent != "" && parents != "" {
			out = append(out, fmt.Sprintf("%s(%s)", parents, a.parent))
		}
	}
	for _, a := range arrays {
		if members != "" {
			out = append(out, fmt.Sprintf("%s(%s)", members, a.name))
		}
	}
	return strings.Join(out, " ")
}

// phase adds compute regions under one way of managing their data.
func (p *openACC) phase(into *node) {
	g := p.generator
	switch g.IntN(5) {
	case 0, 1:
		for range g.between(1, 2) {
			p.region(into, nil)
		}
	case 2, 3:
		p.resident(into.line("!$acc data %s", clause("copyin", "copy", p.arrays)).until("!$acc end data"))
	default:
		into.line("!$acc enter data %s", clause("copyin", pick(g, "copyin", "create"), p.arrays))
		into.line("!$acc update %s", clause("", "device", p.arrays))
		p.resident(into)
		into.line("!$acc exit data %s", clause("", "copyout", p.arrays))
		if parents := clause("delete", "", p.arrays); parents != "" {
			into.line("!$acc exit data %s", parents)
		}
	}
}

// resident adds regions on data that stays on the device, in queues or with the host's work between.
func (p *openACC) resident(into *node) {
	g := p.generator
	p.mapped = true
	if g.chance(40) {
		queues := &queues{}
		for range g.between(2, 3) {
			p.region(into, queues)
		}
		into.line("!$acc wait")
		return
	}
	p.region(into, nil)
	if g.chance(50) {
		section := pick(g, p.arrays...).section(p.within(p.box[0]))
		host := into.group()
		host.line("!$acc update self(%s)", section)
		host.line("%s = 1023 - %[1]s", section)
		host.line("!$acc update device(%s)", section)
		p.region(into, nil)
	}
}

// within returns a part of a span, most often all of it, and now and then nothing.
func (p *openACC) within(s span) span {
	switch {
	case p.chance(60):
		return s
	case p.chance(15):
		return span{s.high, s.high - 1}
	}
	low := p.between(s.low, (s.low+s.high)/2)
	return span{low, p.between(max(low, (s.low+s.high)/2), s.high)}
}

// queues remembers the queues that have work under way.
type queues struct{ used []int }

// order returns the clauses that put a region in a queue, after all that came before it.
func (q *queues) order(g *generator) string {
	queue := g.between(1, 3)
	text := fmt.Sprintf("async(%s)", g.number(queue))
	var others []string
	for _, other := range q.used {
		if other != queue {
			others = append(others, strconv.Itoa(other))
		}
	}
	if q.used = append(q.used, queue); others != nil {
		text += " wait(" + strings.Join(others, ", ") + ")"
	}
	return text
}
