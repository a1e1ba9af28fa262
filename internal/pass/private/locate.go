package private

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
)

// relation is where a reference is proved to lie with respect to some sections.
type relation int

const (
	unknown relation = iota
	inside           // all in one of them
	outside          // of them all
)

// subscript is one dimension of a designator. A single element is its own first and last.
type subscript struct {
	first, last *mlir.Value
	ascends     bool
}

func subscriptsOf(reference *mlir.Op) (subscripts []subscript) {
	operands := reference.Segment(2)
	for _, triplet := range mlir.Split(reference.Attr("is_triplet").Inner()[len("i1: "):]) {
		if triplet == "true" {
			step, _ := fir.Constant(operands[2])
			subscripts, operands = append(subscripts, subscript{operands[0], operands[1], step > 0}), operands[3:]
		} else {
			subscripts, operands = append(subscripts, subscript{operands[0], operands[0], true}), operands[1:]
		}
	}
	return subscripts
}

// lowerBound is that of the array, from which a section's bounds count.
func lowerBound(bounds *mlir.Value) *mlir.Value { return bounds.Def.Segment(4)[0] }

// isWholeDimension recognizes `:`, and a section that starts an assumed size. For one element, flang gives an extent of 1.
func isWholeDimension(bounds *mlir.Value) bool {
	first, last, extent := bounds.Def.Segment(0), bounds.Def.Segment(1), bounds.Def.Segment(2)
	if len(first) == 0 || len(last) == 0 || len(extent) == 0 {
		return len(first) == 0 && len(last) == 0
	}
	start, known := sum{}.plus(first[0], 1).value()
	beyond, comparable := sum{}.plus(extent[0], 1).plus(last[0], -1).value()
	return known && start == 0 && comparable && beyond == 1 && !analysis.SameValue(first[0], last[0])
}

// locate compares a reference inside op with the sections that op's clauses name.
func (s sections) locate(reference, op *mlir.Op, g group) relation {
	result := outside
	for _, clause := range g {
		var relations []relation
		for dim, subscript := range subscriptsOf(reference) {
			relations = append(relations, s.locateIn(subscript, clause.Bounds()[dim], reference, op))
		}
		switch {
		case slices.Contains(relations, outside):
		case slices.Contains(relations, unknown):
			result = unknown
		default:
			return inside
		}
	}
	return result
}

// mayStraddle reports whether a reference may be a section of which only a part lies in one of the group's.
func (s sections) mayStraddle(reference, op *mlir.Op, g group) bool {
	for dim, subscript := range subscriptsOf(reference) {
		if subscript.first != subscript.last && slices.ContainsFunc(g, func(clause acc.Clause) bool {
			return s.locateIn(subscript, clause.Bounds()[dim], reference, op) == unknown
		}) {
			return true
		}
	}
	return false
}

func (s sections) locateIn(subscript subscript, bounds *mlir.Value, reference, op *mlir.Op) relation {
	if isWholeDimension(bounds) {
		return inside
	}
	if !subscript.ascends || len(bounds.Def.Segment(0)) == 0 || len(bounds.Def.Segment(1)) == 0 {
		return unknown
	}
	// The least and the greatest distance of a subscript from one end of the section.
	distance := func(v *mlir.Value, end int, greatest bool) (int64, bool) {
		reach, steady := s.extend(sum{}.plus(v, 1), reference, op, greatest)
		n, known := reach.plus(bounds.Def.Segment(end)[0], -1).plus(lowerBound(bounds), -1).value()
		return n, known && steady
	}
	if n, known := distance(subscript.last, 0, true); known && n < 0 {
		return outside
	}
	if n, known := distance(subscript.first, 1, false); known && n > 0 {
		return outside
	}
	below, lowKnown := distance(subscript.first, 0, false)
	above, highKnown := distance(subscript.last, 1, true)
	if lowKnown && highKnown && below >= 0 && above <= 0 {
		return inside
	}
	return unknown
}

// extend puts in place of each loop index in a sum the bound of its loop that makes the sum greatest, or least. It reports
// whether what is left has the same value all through op.
func (s sections) extend(x sum, at, op *mlir.Op, greatest bool) (sum, bool) {
	for loop := at.Parent(); op.Contains(loop); loop = loop.Parent() {
		for _, t := range x.terms {
			if lower, upper, counts := countedBy(t.value, loop); counts {
				if x = x.plus(t.value, -t.factor); greatest == (t.factor > 0) {
					x = x.plus(upper, t.factor)
				} else {
					x = x.plus(lower, t.factor)
				}
			}
		}
	}
	return x, !slices.ContainsFunc(x.terms, func(t term) bool { return !s.c.Memory(op).Snapshot(op).Invariant(t.value, nil) })
}

// countedBy gives the bounds of an ascending loop, if v reads its index inside it.
func countedBy(v *mlir.Value, loop *mlir.Op) (lower, upper *mlir.Value, counts bool) {
	if !v.DefinedBy(fir.LoadOp) || !v.DefinedIn(loop) || !loop.Is(fir.DoLoopOp, acc.LoopOp) {
		return nil, nil, false
	}
	for store := loop.Body().First; store.Is(fir.StoreOp) && store.Operands[0].Owner == loop.Body(); store = store.Next {
		if fir.VariableOf(store.Operands[1]) != fir.VariableOf(v.Def.Operands[0]) {
			continue
		}
		lower, upper, step := loop.Operands[0], loop.Operands[1], loop.Operands[2]
		if loop.Is(acc.LoopOp) {
			lower, upper, step = acc.Loop{Op: loop}.Bounds(slices.Index(loop.Body().Args, store.Operands[0]))
		}
		n, _ := fir.Constant(step)
		return lower, upper, n > 0
	}
	return nil, nil, false
}

// sum is an integer expression with its additions and subtractions taken apart.
type sum struct {
	terms    []term
	constant int64
}

type term struct {
	value  *mlir.Value
	factor int64
}

func (x sum) value() (int64, bool) { return x.constant, len(x.terms) == 0 }

// plus is x + factor*v.
func (x sum) plus(v *mlir.Value, factor int64) sum {
	if n, known := fir.Constant(v); known {
		return sum{x.terms, x.constant + factor*n}
	}
	switch {
	case v.DefinedBy(arith.AddIOp):
		return x.plus(v.Def.Operands[0], factor).plus(v.Def.Operands[1], factor)
	case v.DefinedBy(arith.SubIOp):
		return x.plus(v.Def.Operands[0], factor).plus(v.Def.Operands[1], -factor)
	case v.DefinedBy(fir.ConvertOp, hlfir.NoReassocOp) && fir.IsInteger(v.Def.Operands[0].Type):
		return x.plus(v.Def.Operands[0], factor)
	}
	terms := slices.Clone(x.terms)
	if i := slices.IndexFunc(terms, func(t term) bool { return analysis.SameValue(t.value, v) }); i < 0 {
		terms = append(terms, term{v, factor})
	} else if terms[i].factor += factor; terms[i].factor == 0 {
		terms = slices.Delete(terms, i, i+1)
	}
	return sum{terms, x.constant}
}
