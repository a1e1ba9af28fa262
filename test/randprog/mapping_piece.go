package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// piece is a section of an array. It is absent or lies within one mapping, and so does each part of it.
type piece struct {
	name, component string
	storage         string // the same for names that overlap
	kind            kind
	axes            []axis
	whole           bool
	aliases         []alias

	present bool // then the device has its values, and else the host
	beside  bool // some of its storage may be present
	hidden  bool // a visible clause names another part of its storage
}

// axis is a triplet or, with a step of 0, one subscript.
type axis struct{ first, step, count int }

func (a axis) last() int { return a.first + a.step*(a.count-1) }

// alias is an array from 1 that is equivalenced to the elements first to last of another.
type alias struct {
	name        string
	first, last int
}

func wholePiece(name string, k kind, axes ...axis) piece {
	return piece{name: name, storage: name, kind: k, axes: axes, whole: true}
}

// triplets spells the subscripts, which for a whole array are its bounds.
func (p piece) triplets() string {
	var list []string
	for _, a := range p.axes {
		switch a.step {
		case 0:
			list = append(list, fmt.Sprint(a.first))
		case 1:
			list = append(list, fmt.Sprintf("%d:%d", a.first, a.last()))
		default:
			list = append(list, fmt.Sprintf("%d:%d:%d", a.first, a.last(), a.step))
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}

func (p piece) String() string {
	if p.whole {
		return p.name + p.component
	}
	return p.name + p.triplets() + p.component
}

func (p piece) extents() (list []int) {
	for _, a := range p.axes {
		if a.step != 0 {
			list = append(list, a.count)
		}
	}
	return list
}

// element takes an offset from 0 for each extent.
func (p piece) element(offsets ...string) string {
	var list []string
	for _, a := range p.axes {
		subscript := fmt.Sprint(a.first)
		if a.step != 0 {
			subscript, offsets = fmt.Sprintf("%d + %s * %s", a.first, signed(a.step), offsets[0]), offsets[1:]
		}
		list = append(list, subscript)
	}
	return p.name + "(" + strings.Join(list, ", ") + ")" + p.component
}

// needsDummy reports whether a clause can name the piece only as a dummy argument.
func (p piece) needsDummy() bool {
	return p.component != "" || slices.ContainsFunc(p.axes, func(a axis) bool { return a.step != 0 && a.step != 1 })
}

// split returns parts that share no element: blocks, interleaved sections, or rows or columns.
func (g *generator) split(p piece) (parts []piece) {
	along := g.IntN(len(p.axes))
	a := p.axes[along]
	if a.count < 2 {
		return []piece{p}
	}
	var cuts []axis
	switch count := min(a.count, g.between(2, 3)); {
	case len(p.extents()) == 2 && g.chance(50):
		for _, n := range g.Perm(a.count)[:count] {
			cuts = append(cuts, axis{a.first + n*a.step, 0, 1})
		}
	case g.chance(40):
		for n := range count {
			cut := axis{a.first + n*a.step, a.step * count, (a.count - n + count - 1) / count}
			if g.chance(15) {
				cut = axis{cut.last(), -cut.step, cut.count}
			}
			cuts = append(cuts, cut)
		}
	default:
		for n := range count {
			from, to := n*a.count/count, (n+1)*a.count/count
			cuts = append(cuts, axis{a.first + from*a.step, a.step, max(1, to-from-g.IntN(2))})
		}
	}
	for _, cut := range cuts {
		part := p
		part.whole, part.axes = false, slices.Clone(p.axes)
		part.axes[along] = cut
		for _, other := range p.aliases {
			if min(cut.first, cut.last()) >= other.first && max(cut.first, cut.last()) <= other.last && g.chance(70) {
				part.name, part.aliases, part.axes[0].first = other.name, nil, cut.first-other.first+1
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// changed returns a new value for a variable or a section, which depends on the old one.
func (g *generator) changed(k kind, old, addend string) string {
	return fmt.Sprintf("%s = mod(%d * %s + %s + %d, 127)", old, g.between(2, 9), k.read(old), addend, g.IntN(99))
}
