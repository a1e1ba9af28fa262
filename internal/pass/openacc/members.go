package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/rt"
	"accord/internal/mlir"
)

// mapMembers follows the implicit copy of a derived type with one of each allocatable or pointer member that
// the construct uses, as nvfortran does. They act only if the variable was not present: a program that maps it
// answers for its members too, and the host's descriptors may then mean nothing.
func (m mapper) mapMembers(construct *mlir.Op, parent fir.Variable) {
	members := usedMembers(m.c.Memory(construct).In(construct), parent)
	if len(members) == 0 {
		return
	}
	b := fir.Before(construct)
	address := parent.Address(b)
	missing := b.Binary(arith.AndIOp, b.IsNotNull(address), b.Compare(fir.EQ, rt.IsPresent(b, address), b.Int(0, fir.I32)))
	for _, member := range members {
		holder := b.OrNull(missing, member.Type, func(b fir.Builder) *mlir.Value {
			return reach(b, member, pointersTo(member, construct), construct, mlir.ValueMap{})
		})
		m.add(construct, fir.Variable{Value: holder}, "copy", fir.VariableOf(member).Name())
	}
}

// usedMembers lists the descriptors in v whose data the construct uses, and that are the same all through it.
// One that leads to another comes before it.
func usedMembers(ix *analysis.Index, v fir.Variable) (members []*mlir.Value) {
	construct := ix.Scope
	// reach tests each descriptor on the way, and the runtime follows no address that is null.
	onHost := func(op *mlir.Op) bool {
		if !op.Is(fir.LoadOp) {
			return analysis.CannotFail(op) || analysis.Base(op.Result()) != nil
		}
		place := analysis.PlaceOf(op.Operands[0], construct)
		return place.Variable == v || place.IsScalar() && !place.Is("optional") && !analysis.IsDeviceData(place.Value, nil)
	}
	for _, access := range ix.Named(v) {
		holder := access.Address
		if !access.Read || !fir.IsHolder(holder.Type) || !holder.DefinedBy(hlfir.DesignateOp) ||
			access.Op.Is(fir.LoadOp) && !touches(construct, v, access.Op.Result()) {
			continue
		}
		if ix.Invariant(holder, onHost) &&
			!slices.ContainsFunc(members, func(other *mlir.Value) bool { return analysis.SameValue(other, holder) }) {
			members = append(members, holder)
		}
	}
	slices.SortStableFunc(members, func(x, y *mlir.Value) int { return len(pointersTo(x, construct)) - len(pointersTo(y, construct)) })
	return members
}

// pointersTo lists the descriptors that the construct loads on its way to a member, outermost first.
func pointersTo(member *mlir.Value, construct *mlir.Op) (boxes []*mlir.Value) {
	for v := member; v != nil && v.DefinedIn(construct); v = analysis.Base(v) {
		if v.DefinedBy(fir.LoadOp) {
			boxes = slices.Insert(boxes, 0, v)
		}
	}
	return boxes
}

// reach computes a member's address at b, or null if one of the descriptors on the way has no data.
func reach(b fir.Builder, member *mlir.Value, boxes []*mlir.Value, construct *mlir.Op, values mlir.ValueMap) *mlir.Value {
	if len(boxes) == 0 {
		return analysis.Recompute(b.Builder, member, construct, values)
	}
	box := analysis.Recompute(b.Builder, boxes[0], construct, values)
	return b.OrNull(b.IsNotNull(b.BoxAddress(box)), member.Type, func(b fir.Builder) *mlir.Value {
		return reach(b, member, boxes[1:], construct, values)
	})
}
