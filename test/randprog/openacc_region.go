package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// region is a compute construct in the making.
type region struct {
	*openACC
	construct  string
	written    []*array
	readOnly   []*array
	outer      span // what the outermost loop runs over
	histogram  *array
	usedGang   bool
	reductions []reduction // of the whole region
}

// point is a position in a region's nest.
type point struct {
	indices    []string
	levels     []string // those that inner loops can still take
	sources    []source
	reductions []reduction
	redundant  bool // every gang runs this, so it must write nothing that is shared
}

func (p *openACC) region(into *node, queues *queues) {
	g := p.generator
	r := &region{openACC: p, construct: pick(g, "parallel", "parallel", "parallel", "kernels", "kernels", "serial"), outer: p.within(p.box[0])}
	for _, a := range p.arrays {
		if g.chance(65) || len(r.written) == 0 && a.rank == len(p.box) {
			r.written = append(r.written, a)
		} else {
			r.readOnly = append(r.readOnly, a)
		}
	}
	into = into.group()
	scalar := g.variable("integer", "s")
	into.line("%s = %s", scalar, g.number(g.IntN(99)))
	at := point{levels: []string{"gang", "worker", "vector"}, sources: []source{constant(scalar)}}

	clauses := r.dataClauses()
	if queues != nil {
		clauses = append(clauses, queues.order(g))
	} else {
		for range pick(g, 0, 1, 1, 2) {
			reduction, start := g.newReduction(reductionOperators...)
			into.line("%s", start)
			r.reductions = append(r.reductions, reduction)
		}
		if g.chance(20) {
			r.histogram = &array{name: g.name("h"), kind: pick(g, elementKinds...)}
			g.declarations.line("%s :: %s(0:7)", r.histogram.kind, r.histogram.name)
			into.line("%s = 0", r.histogram.name)
			if g.chance(40) {
				r.reductions = append(r.reductions, reduction{name: r.histogram.name, operator: "+"})
			}
		}
	}
	if r.construct != "kernels" && g.chance(30) {
		clauses = append(clauses, "firstprivate("+scalar+")")
	}
	if r.construct != "kernels" && queues == nil && g.chance(15) {
		table := &array{name: g.name("table"), kind: integer}
		g.declarations.line("integer :: %s(0:%s)", table.name, g.number(3))
		g.fill(into, table)
		clauses = append(clauses, "firstprivate("+table.name+")")
		at.sources = append(at.sources, constant(fmt.Sprintf("%s(iand(%s, 3))", table.name, scalar)))
	}
	if g.chance(10) {
		clauses = append(clauses, "if(one > 0)")
	}
	at.reductions = r.reductions

	nest := &node{}
	r.loop(nest, at)
	clauses = append(clauses, r.sizes()...)
	if first := nest.children[0]; strings.HasPrefix(first.text, "!$acc loop") && g.chance(60) {
		first.text = strings.Replace(first.text, "loop", r.construct+" loop "+strings.Join(clauses, " "), 1)
		into.children = append(into.children, nest)
	} else {
		if r.construct != "kernels" {
			clauses = append(clauses, reductionClauses(r.reductions)...)
		}
		construct := into.line("!$acc %s %s", r.construct, strings.Join(clauses, " ")).until("!$acc end " + r.construct)
		construct.children = append(construct.children, nest)
		if r.construct == "kernels" && g.chance(50) {
			r.arraySyntax(construct, scalar)
		}
	}
	for _, reduction := range r.reductions {
		if !reduction.isArray() {
			g.report(into, reduction.name, reduction.integer())
		}
	}
	if r.histogram != nil {
		g.reportArray(into, r.histogram)
	}
}

func reductionClauses(reductions []reduction) []string {
	var out []string
	for _, r := range reductions {
		out = append(out, fmt.Sprintf("reduction(%s:%s)", r.operator, r.name))
	}
	return out
}

func (r *region) dataClauses() []string {
	if r.mapped {
		return []string{pick(r.generator, "", clause("present", "present", r.arrays))}
	}
	var out []string
	for _, a := range r.arrays {
		one := []*array{a}
		switch {
		case a.parent == "" && r.chance(40): // implicit
		case !slices.Contains(r.written, a):
			out = append(out, clause("copyin", pick(r.generator, "copyin", "copy"), one))
		case r.outer.size() > 0 && r.chance(50):
			out = append(out, clause("copyin", "", one), "copy("+a.section(r.outer)+")")
		default:
			out = append(out, clause("copyin", "copy", one))
		}
	}
	return slices.DeleteFunc(out, func(text string) bool { return text == "" })
}

func (r *region) sizes() []string {
	var out []string
	switch {
	case r.construct == "serial":
		return nil
	case r.construct == "parallel" && !r.usedGang:
		out = append(out, "num_gangs(1)")
	case r.chance(40):
		out = append(out, "num_gangs("+r.number(pick(r.generator, 1, 2, 3, 7, 40))+")")
	}
	if r.chance(25) {
		out = append(out, "num_workers("+r.number(pick(r.generator, 1, 2, 3, 4))+")")
	}
	if r.chance(35) {
		out = append(out, "vector_length("+r.number(pick(r.generator, 1, 16, 32, 32, 64, 96, 128))+")")
	}
	return out
}

// anywhere completes the given indices to those of some element of the box.
func (r *region) anywhere(rank int, given []string, varying ...string) []string {
	indices := slices.Clone(given)
	for _, s := range r.box[len(given):rank] {
		indices = append(indices, fmt.Sprintf("%d + mod(%s + %d, %d)", s.low, pick(r.generator, varying...), r.between(4, 9), s.size()))
	}
	return indices
}

// arraySyntax adds an array assignment to a KERNELS region. It may read what it overwrites.
func (r *region) arraySyntax(into *node, scalar string) {
	a := pick(r.generator, r.written...)
	all := a.section(r.outer)
	switch r.IntN(3) {
	case 0:
		into.extra("%s = iand(int(%[1]s) + %s, 1023)", all, scalar)
	case 1:
		into.extra("where (%s > 500) %[1]s = %s", all, scalar)
	default:
		into.extra("%s = %s", a.section(span{r.outer.low + 1, r.outer.high}), a.section(span{r.outer.low, r.outer.high - 1}))
	}
}

// schedule chooses the clauses of a loop directive, and moves the point into the loop. It returns
// no clauses for a loop without a directive. ordered says that iterations may depend on each other.
func (r *region) schedule(at *point, innermost bool) (clauses []string, ordered bool) {
	g := r.generator
	switch {
	case at.redundant: // a gang loop must follow
	case r.construct == "kernels" && g.chance(45):
		at.levels = nil // whatever the compiler gives this loop, no inner directive may ask for it
		return pick(g, nil, nil, []string{"auto"}), true
	case len(at.indices) == 0 && r.construct == "parallel" && !innermost && len(at.reductions) == 0 && g.chance(15):
		at.redundant = true
		return []string{"seq"}, false
	case len(at.levels) == 0 || g.chance(15):
		at.levels = slices.DeleteFunc(slices.Clone(at.levels), func(level string) bool { return level == "gang" })
		return pick(g, nil, []string{"seq"}), true
	case g.chance(20):
		r.usedGang = r.usedGang || at.levels[0] == "gang"
		at.levels = nil
		return []string{"independent"}, false
	}
	rest := at.levels
	for i, level := range at.levels {
		if g.chance(50) || level == "gang" && (at.redundant || g.chance(80)) || len(clauses) == 0 && i == len(at.levels)-1 {
			clauses, rest = append(clauses, level), at.levels[i+1:]
			r.usedGang = r.usedGang || level == "gang"
		}
	}
	at.levels, at.redundant = rest, false
	if r.construct == "kernels" {
		clauses = append(clauses, "independent")
	}
	return clauses, false
}

// loop adds the loop over the next dimension, or a collapsed nest over several.
func (r *region) loop(into *node, at point) {
	g := r.generator
	depth := len(at.indices)
	clauses, ordered := r.schedule(&at, depth == len(r.box)-1)
	count := 1
	if left := len(r.box) - depth; clauses != nil && !ordered && !at.redundant && left > 1 && g.chance(35) {
		count = g.between(2, left)
		tile := "tile(" + strings.Join([]string{pick(g, "4", "8", "*"), pick(g, "2", "3", "*"), "2"}[:count], ", ") + ")"
		if collapse := fmt.Sprintf("collapse(%d)", count); g.chance(80) {
			clauses = append(clauses, collapse)
		} else {
			clauses, at.levels = append(clauses, tile), nil
		}
	}
	directive := into.line("")
	var previous string
	for range count {
		s := r.outer
		if len(at.indices) > 0 {
			s = r.within(r.box[len(at.indices)])
		}
		step, first, last := pick(g, 1, 1, 1, 1, -1, 2, -3), s.low, s.high
		if step < 0 {
			first, last = last, first
		}
		index := g.variable(pick(g, "integer", "integer", "integer", "integer(8)"), "i")
		control := fmt.Sprintf("do %s = %s, %s", index, g.number(first), g.number(last))
		if step != 1 {
			control += ", " + g.number(step)
		}
		into = into.line("%s", control).until("end do")
		previous = fmt.Sprintf("merge(%s, %[1]s - %s, %[1]s == %[3]d)", index, signed(step), first)
		at.indices = append(slices.Clip(at.indices), index)
		at.sources = append(slices.Clip(at.sources), constant("int("+index+")"))
	}
	if !ordered {
		previous = ""
	}
	private := r.iteration(into, at, previous, clauses != nil)
	if clauses != nil {
		// Scalars that are written before they are read are private without a clause, as with nvfortran.
		if g.chance(30) {
			private = slices.DeleteFunc(private, func(name string) bool { return name[0] != 'p' })
		}
		if len(private) > 0 {
			clauses = append(clauses, "private("+strings.Join(private, ", ")+")")
		}
		directive.text = "!$acc loop " + strings.Join(append(clauses, reductionClauses(at.reductions)...), " ")
	}
}
