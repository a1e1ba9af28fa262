package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// place is a piece of storage, with what the code in hand may do to it. A scope has one place for
// each piece, however many names that has. An array's indices are (0:n+1) or (0:n+1, n), and loops
// stay within 1 to n, so a subscript may be off by one.
type place struct {
	kind  kind
	rank  int
	views []view
	pins  [2]subscript // where the base is set, the only index that this iteration may touch
	right right

	module *module // declares it for the device, so that routines may use it
	global string  // its name there

	operator string // of a place that is accumulated or atomic
	clause   string // the item that each loop directive must name in a reduction
	running  bool   // accumulated in order, so that it may be read too
}

type right int

const (
	readOnly right = iota
	writable
	accumulated
	atomic
)

// view is one name of a place.
type view struct {
	name   string
	shift  int // from the place's first index to its own
	target bool
	wider  bool // the name has more elements than the place
}

// root returns the variable that the name starts with.
func (v view) root() string { return identifier.FindString(v.name) }

type subscript struct {
	base   string
	offset int
}

func plus(base string, offset int) string {
	switch {
	case offset > 0:
		return fmt.Sprintf("%s + %d", base, offset)
	case offset < 0:
		return fmt.Sprintf("%s - %d", base, -offset)
	}
	return base
}

// shape spells an array specification, given that of the first dimension and that of the second.
func shape(rank int, first, second string) string {
	return []string{"", "(" + first + ")", "(" + first + ", " + second + ")"}[rank]
}

func bounds(rank, shift int, extent string) string {
	return shape(rank, fmt.Sprintf("%d:%s", shift, plus(extent, 1+shift)), extent)
}

func deferred(rank int) string { return shape(rank, ":", ":") }

// whole returns a designator of all the place's elements.
func (p place) whole(v view) string {
	if v.wider {
		return v.name + shape(p.rank, plus("0", v.shift)+":"+plus("n", 1+v.shift), ":")
	}
	return v.name
}

// free returns the first dimension that is not pinned, or -1.
func (p place) free() int {
	return slices.IndexFunc(p.pins[:p.rank], func(s subscript) bool { return s.base == "" })
}

func (p place) isReadable() bool      { return p.right <= writable || p.running }
func (p place) isWritable() bool      { return p.right == writable }
func (p place) isTarget() bool        { return p.right != readOnly }
func (p place) isReadableArray() bool { return p.right <= writable && p.free() >= 0 }
func (p place) isWritableArray() bool { return p.right == writable && p.free() >= 0 }

// choose returns a place that passes the test. It prefers the newest, for which the code was opened.
func (s scope) choose(test func(place) bool) (place, bool) {
	var fit []place
	for _, p := range s.places {
		if test(p) {
			fit = append(fit, p)
		}
	}
	if fit == nil {
		return place{}, false
	}
	if s.chance(35) {
		return fit[len(fit)-1], true
	}
	return pick(s.generator, fit...), true
}

// permuted returns a function of an index that takes each value from 1 to n once.
func (s scope) permuted(index string) string {
	if s.chance(80) {
		return index
	}
	return fmt.Sprintf(pick(s.generator, "n + 1 - %s", "n + 1 - %s", "1 + mod(7 * %s, n)"), index)
}

// subscript returns one that the scope may use. Most look like the loop's own element, which
// under a shifted name they are not.
func (s scope) subscript(p place, v view, dimension int) string {
	at := p.pins[dimension]
	if at.base == "" {
		switch last := len(s.indices) - 1; {
		case s.traps != nil && s.chance(15):
			at.base = pick(s.generator, s.traps...)
		case last < 0 || s.chance(7):
			at.base = pick(s.generator, "1", "n")
		case s.chance(5) && s.routine == nil:
			at.base = "order(" + s.indices[last] + ")"
		case s.chance(4):
			at.base = "1 + " + s.indices[last] + " / 2"
		case s.chance(80):
			at.base = s.permuted(s.indices[max(0, last-dimension)])
		default:
			at.base = s.permuted(pick(s.generator, s.indices...))
		}
		if dimension == 0 {
			at.offset = s.offset(v)
		}
	}
	if dimension == 0 {
		at.offset += v.shift
	}
	return plus(at.base, at.offset)
}

func (s scope) offset(v view) int {
	if s.chance(75) {
		return -v.shift
	}
	return s.between(-1, 1)
}

// designate names a part of a place. Given a function, that spells the first free dimension from
// what must be added to the indices 1 to n.
func (s scope) designate(p place, free func(offset int) string) string {
	v := pick(s.generator, p.views...)
	var list []string
	for d := range p.rank {
		switch {
		case free == nil || d != p.free():
			list = append(list, s.subscript(p, v, d))
		case d == 0:
			list = append(list, free(s.offset(v)+v.shift))
		default:
			list = append(list, free(0))
		}
	}
	if list == nil {
		return v.name
	}
	return v.name + "(" + strings.Join(list, ", ") + ")"
}

func (s scope) element(p place) string { return s.designate(p, nil) }

// section returns as many elements as count says, which is at most n.
func (s scope) section(p place, count string) string {
	return s.designate(p, func(offset int) string {
		if s.chance(15) {
			return fmt.Sprintf("%s:%d:-1", plus(count, offset), 1+offset)
		}
		return fmt.Sprintf("%d:%s", 1+offset, plus(count, offset))
	})
}

// operand returns an integer from 0 to 150 that the scope may read, or one that it must not evaluate.
func (s scope) operand() string {
	p, ok := s.choose(place.isReadable)
	switch {
	case s.traps != nil && s.chance(30):
		return pick(s.generator, s.traps...)
	case !ok || s.chance(20):
		return pick(s.generator, append([]string{"n"}, s.indices...)...)
	case p.running:
		return "iand(" + p.kind.read(s.element(p)) + ", 127)"
	}
	return p.kind.read(s.element(p))
}

// mix returns a number below 128 that depends on the operand, which may be an array.
func (s scope) mix(operand string) string {
	return fmt.Sprintf(pick(s.generator, "iand(%s + %s, 127)", "iand(3 * %s + %s, 127)", "iand(%s - %s, 127)"), operand, s.operand())
}

func (s scope) value() string { return s.mix(s.operand()) }

func (s scope) test(operand string) string {
	return fmt.Sprintf(pick(s.generator, "iand(%s, 1) == 0", "iand(%s, 3) /= 1", "%s > 40", "mod(%s, 5) == 1"), operand)
}
