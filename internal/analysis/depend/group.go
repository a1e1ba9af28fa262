package depend

import (
	"fmt"
	"slices"
	"strings"

	"accord/internal/dialect/fir"
)

// group is the references of one kind to one location that start from the same storage. They are compared as a
// whole where they can be, which keeps the test of a long loop linear.
type group struct {
	groupKey
	references []reference
	root       *hull
}

type groupKey struct {
	variable      fir.Variable // by which the loop reaches them
	base          string       // equal for what starts from the same storage in all iterations, and "" if that is not known
	write, atomic bool
}

func (b *Body) keyOf(v fir.Variable, r reference) groupKey {
	key := groupKey{variable: v, write: r.Write, atomic: r.Atomic}
	switch {
	case r.pointer != nil:
		key.base = b.name(r.pointer)
	case r.Address != nil && (!r.variable.DefinedIn(b.loop) || r.variable.Global() != ""):
		key.base = fmt.Sprintf("%p", r.variable.Value)
	}
	return key
}

func (b *Body) groupOf(v fir.Variable, r reference) *group {
	key := b.keyOf(v, r)
	if i := slices.IndexFunc(b.groups[r.Location], func(g *group) bool { return g.groupKey == key }); i >= 0 {
		return b.groups[r.Location][i]
	}
	g := &group{groupKey: key}
	b.groups[r.Location] = append(b.groups[r.Location], g)
	return g
}

func (b *Body) join(v fir.Variable, r reference) {
	g := b.groupOf(v, r)
	g.references = append(g.references, r)
}

func (g *group) first() reference { return g.references[0] }

// hull is a reference whose subscripts take in those of some others.
type hull struct {
	reference
	spreads [][]spread // for each subscript of each step
	size    int
	halves  [2]*hull
	address string // the name of the invariant address that all of them have, or ""
}

// spread is the subscripts base + least, and so on by stride up to base + most. With a nil base they may be any.
type spread struct {
	base                poly
	least, most, stride int64
}

func (g *group) tree(b *Body) *hull {
	if g.root != nil {
		return g.root
	}
	var level []*hull
	for _, r := range g.references {
		leaf := &hull{reference: r, size: 1, address: b.name(r.Address)}
		for _, step := range r.steps {
			var spreads []spread
			for _, subscript := range step.subscripts {
				offset := subscript.at[""]
				spreads = append(spreads, spread{base: subscript.at.minus(constant(offset)), least: offset, most: offset})
			}
			leaf.spreads = append(leaf.spreads, spreads)
		}
		level = append(level, leaf)
	}
	slices.SortStableFunc(level, func(x, y *hull) int {
		if order := slices.CompareFunc(slices.Concat(x.spreads...), slices.Concat(y.spreads...), func(x, y spread) int { return int(x.least - y.least) }); order != 0 {
			return order
		}
		return strings.Compare(x.address, y.address)
	})
	for len(level) > 1 {
		var above []*hull
		for pair := range slices.Chunk(level, 2) {
			if len(pair) == 2 {
				pair[0] = b.merge(pair[0], pair[1])
			}
			above = append(above, pair[0])
		}
		level = above
	}
	g.root = level[0]
	return g.root
}

func (b *Body) merge(x, y *hull) *hull {
	h := &hull{reference: x.reference, size: x.size + y.size, halves: [2]*hull{x, y}}
	if x.address == y.address {
		h.address = x.address
	}
	h.steps = nil
	for i, own := range x.steps[:min(len(x.steps), len(y.steps))] {
		if own.component != y.steps[i].component || len(own.subscripts) != len(y.steps[i].subscripts) {
			break
		}
		merged, spreads := step{component: own.component}, []spread(nil)
		for k := range own.subscripts {
			s := x.spreads[i][k].with(y.spreads[i][k])
			at := own.subscripts[k].at
			if s.base == nil {
				at = b.unknown()
			} else if s.least < s.most {
				at = s.base.plus(b.counter(constant(s.least), constant(s.most), constant(s.stride), nil))
			}
			merged.subscripts, spreads = append(merged.subscripts, subscript{at: at}), append(spreads, s)
		}
		h.steps, h.spreads = append(h.steps, merged), append(h.spreads, spreads)
	}
	return h
}

func (s spread) with(other spread) spread {
	if s.base == nil || other.base == nil || len(s.base.minus(other.base)) > 0 {
		return spread{}
	}
	return spread{s.base, min(s.least, other.least), max(s.most, other.most), gcd(gcd(s.stride, other.stride), s.least-other.least)}
}

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}
