package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// hoisted marks the load of a member that was moved out of a parallel loop.
const hoisted = "accord.hoisted"

// hoistMembers loads ahead of a parallel loop the descriptors and scalars that it takes from a derived type.
// LLVM cannot when the load is under a condition, and then does not vectorize.
func hoistMembers(m *analysis.Memory, loop acc.Loop) {
	ix, moved := m.In(loop.Op), map[analysis.Location][]*mlir.Value{}
	for _, load := range loop.Collect(fir.LoadOp) {
		v, address := load.Result(), load.Operands[0]
		if !fir.IsMember(address.Def) || !address.DefinedIn(loop.Op) || !isFromOutside(address) || !fir.IsBox(v.Type) && !fir.IsTrivial(v.Type) || !ix.Hoistable(v) {
			continue
		}
		at := m.Loaded(load)
		i := slices.IndexFunc(moved[at], func(other *mlir.Value) bool { return analysis.SameValue(other, v) })
		if i < 0 {
			i, moved[at] = len(moved[at]), append(moved[at], analysis.Recompute(mlir.Before(loop.Op), v, loop.Op, mlir.ValueMap{}))
			moved[at][i].Def.SetAttr(hoisted, mlir.Unit)
		}
		load.Replace(moved[at][i])
	}
}

// withUnitStrides builds a loop's row twice if it uses pointer members: once for when all are contiguous in
// their first dimension, as they nearly always are.
func withUnitStrides(b fir.Builder, loop acc.Loop, build func(fir.Builder)) {
	var contiguous *mlir.Value
	twins := mlir.ValueMap{}
	for _, box := range loop.Captures() {
		element := fir.Element(box.Type)
		if !box.DefinedBy(fir.LoadOp) || !box.Def.Has(hoisted) || !fir.IsPointer(box.Def.Operands[0].Type) ||
			fir.Rank(box.Type) == 0 || !fir.IsTrivial(element) {
			continue
		}
		ahead, size := fir.After(box.Def), fir.Bytes(element)
		_, _, stride := ahead.Dim(box, 0)
		unit := ahead.Compare(fir.EQ, stride, ahead.Index(size))
		twin := ahead.Spill(box)
		ahead.StoreWord(ahead.Index(size), twin, fir.StrideWord(0))
		twins[box] = ahead.Load(twin)
		if contiguous != nil {
			unit = b.Binary(arith.AndIOp, contiguous, unit)
		}
		contiguous = unit
	}
	if contiguous == nil {
		build(b)
		return
	}
	general := b.Scope(func(b fir.Builder) []*mlir.Value { build(b); return nil })
	b.If(contiguous,
		func(b fir.Builder) []*mlir.Value { b.Insert(general.Clone(twins)); return nil },
		func(b fir.Builder) []*mlir.Value { b.Insert(general); return nil })
}
