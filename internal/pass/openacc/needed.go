package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
)

// neededSection is the part of an array that a construct needs, or nil if that is not known: the section that its one
// visible clause names, or else the range of its subscripts. It counts only where the array is present in parts.
func (m mapper) neededSection(ix *analysis.Index, v fir.Variable) []*mlir.Value {
	construct := ix.Scope
	if visible := analysis.VisibleClauses(construct, v); len(visible) > 0 {
		if slices.ContainsFunc(visible, func(other acc.Clause) bool {
			return other.Variable() != v || !slices.Equal(other.Bounds(), visible[0].Bounds())
		}) {
			return nil
		}
		return visible[0].Bounds()
	}
	if fir.Rank(v.Type) <= 0 || v.Is("optional") || fir.IsAssumedRank(v.Type) || v.IsAssumedSize() ||
		fir.IsHolder(v.Type) && ix.Changes(ix.Locate(v.Value).Descriptor()) {
		return nil
	}
	elements, all := elementsUsed(construct, v.Values())
	spans := make([][]span, fir.Rank(v.Type))
	for dim := range spans {
		spans[dim] = m.spansOf(ix, elements, dim)
	}
	if !all || !slices.ContainsFunc(spans, func(r []span) bool { return r != nil }) {
		return nil
	}
	b, values := fir.Before(construct), mlir.ValueMap{}
	box := v.Descriptor(b)
	var section []*mlir.Value
	for dim, spans := range spans {
		lower, extent, _ := b.Dim(box, dim)
		var first, last *mlir.Value
		for _, r := range spans {
			at := func(bound *mlir.Value, offset int64) *mlir.Value {
				return b.Sub(b.Add(b.Convert(analysis.Recompute(b.Builder, bound, construct, values), fir.Index), b.Index(offset)), lower)
			}
			low, high := at(r.least, r.below), at(r.most, r.above)
			if first != nil {
				low, high = b.Binary(arith.MinSIOp, first, low), b.Binary(arith.MaxSIOp, last, high)
			}
			first, last = low, high
		}
		if top := b.Sub(extent, b.Index(1)); first == nil {
			first, last = b.Index(0), top
		} else {
			first, last = b.Binary(arith.MaxSIOp, first, b.Index(0)), b.Binary(arith.MinSIOp, last, top)
		}
		section = append(section, acc.NewBounds(b, first, last, extent, lower))
	}
	for _, copied := range values {
		if copied.DefinedBy(fir.LoadOp) {
			copied.Def.SetAttr(acc.Hint, mlir.Unit)
		}
	}
	return section
}

// elementsUsed lists the designators of single elements of an array, and reports whether it is used in no other way.
func elementsUsed(construct *mlir.Op, values []*mlir.Value) (elements []*mlir.Op, all bool) {
	isAccess := func(use mlir.Use) bool {
		return use.Op.Is(fir.LoadOp, hlfir.AssignOp, acc.AtomicUpdateOp, acc.AtomicReadOp, acc.AtomicWriteOp) || use.Op.Is(fir.StoreOp) && use.Index == 1
	}
	for _, value := range values {
		for _, use := range value.Uses() {
			switch op := use.Op; {
			case !construct.Contains(op) || op.Is(fir.BoxDimsOp):
			case op.Is(fir.LoadOp) && fir.IsHolder(value.Type):
				inner, all := elementsUsed(construct, op.Results)
				if elements = append(elements, inner...); !all {
					return nil, false
				}
			case op.Is(hlfir.DesignateOp) && !fir.IsMember(op) && fir.Rank(op.Result().Type) == 0 &&
				!slices.ContainsFunc(op.Result().Uses(), func(use mlir.Use) bool { return !isAccess(use) }):
				elements = append(elements, op)
			default:
				return nil, false
			}
		}
	}
	return elements, true
}

// span is the subscripts from least+below to most+above.
type span struct {
	least, most  *mlir.Value
	below, above int64
}

// spansOf is nil unless each subscript is a constant away from an index, or from a value, that the host knows.
func (m mapper) spansOf(ix *analysis.Index, elements []*mlir.Op, dim int) (spans []span) {
	const most = 8
	for _, element := range elements {
		least, greatest, offset := rangeOf(ix, element.Segment(2)[dim])
		i := slices.IndexFunc(spans, func(r span) bool { return analysis.SameValue(r.least, least) && analysis.SameValue(r.most, greatest) })
		if !m.hostKnows(ix, least) || !m.hostKnows(ix, greatest) || i < 0 && len(spans) == most {
			return nil
		} else if i < 0 {
			spans = append(spans, span{least, greatest, offset, offset})
		} else {
			spans[i].below, spans[i].above = min(spans[i].below, offset), max(spans[i].above, offset)
		}
	}
	return spans
}

func rangeOf(ix *analysis.Index, v *mlir.Value) (least, most *mlir.Value, offset int64) {
	switch op := v.Def; {
	case !v.DefinedIn(ix.Scope):
	case op.Is(fir.ConvertOp, hlfir.NoReassocOp) && fir.IsInteger(op.Operands[0].Type) && fir.Bits(v.Type) >= 32:
		return rangeOf(ix, op.Operands[0])
	case op.Is(arith.AddIOp, arith.SubIOp):
		if n, known := fir.Constant(op.Operands[1]); known {
			if least, most, offset = rangeOf(ix, op.Operands[0]); op.Is(arith.SubIOp) {
				n = -n
			}
			return least, most, offset + n
		}
	case op.Is(fir.LoadOp) && ix.Reaching(op) != nil:
		return rangeOf(ix, ix.Reaching(op))
	case op == nil:
		var step *mlir.Value
		if loop := v.Owner.Parent(); loop.Is(acc.LoopOp) && v.Owner == loop.Body() {
			least, most, step = acc.Loop{Op: loop}.Bounds(v.Index)
		} else if loop.Is(fir.DoLoopOp) && (v.Index == 0 || fir.IndexStore(loop) != nil) {
			least, most, step = loop.Operands[0], loop.Operands[1], loop.Operands[2]
		} else {
			break
		}
		if n, _ := fir.Constant(step); n > 0 {
			return least, most, 0
		} else if n < 0 {
			return most, least, 0
		}
	}
	return v, v, 0
}

// hostKnows reports whether a value can be computed ahead of the construct, from scalars of which the device has no other copy.
func (m mapper) hostKnows(ix *analysis.Index, v *mlir.Value) bool {
	return ix.Invariant(v, func(op *mlir.Op) bool {
		if !op.Is(fir.LoadOp) || !analysis.CannotFail(op) {
			return analysis.CannotFail(op)
		}
		scalar := fir.VariableOf(op.Operands[0])
		return scalar.Declared() && !scalar.DefinedIn(ix.Scope) && (fir.IsHolder(scalar.Type) && !analysis.IsDeclared(scalar, m.symbols) ||
			scalar.IsScalar() && (!ix.MayBeMapped(scalar.Value) || m.decide(ix, scalar) == "firstprivate"))
	})
}
