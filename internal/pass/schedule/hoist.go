package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// hoisted marks the load of a member that was moved out of a parallel loop.
const hoisted = "accord.hoisted"

// hoistMembers loads ahead of a parallel loop the descriptors and scalars that it takes from a derived type.
// LLVM cannot when the load is under a condition, and then does not vectorize.
func hoistMembers(loop acc.Loop) {
	if callsOut(loop) {
		return
	}
	var moved, kept []*mlir.Value
	for _, load := range loop.Collect("fir.load") {
		v := load.Result()
		if !isPlainMember(load.Operands[0], loop) || !fir.IsBox(v.Type) && !fir.IsTrivial(v.Type) {
			continue
		}
		same := func(other *mlir.Value) bool { return analysis.SameValue(other, v) }
		switch i := slices.IndexFunc(moved, same); {
		case analysis.Shadowed(analysis.PlaceOf(load.Operands[0], loop.Op).Variable, load, loop.Op), slices.ContainsFunc(kept, same):
		case i >= 0:
			load.Replace(moved[i])
		case analysis.Invariant(v, loop.Op, nil):
			moved = append(moved, analysis.Recompute(mlir.Before(loop.Op), v, loop.Op, mlir.ValueMap{}))
			moved[len(moved)-1].Def.SetAttr(hoisted, mlir.Unit)
			load.Replace(moved[len(moved)-1])
		default:
			kept = append(kept, v)
		}
	}
}

// callsOut reports whether the loop calls a procedure that may touch what is not passed to it.
func callsOut(loop acc.Loop) bool {
	return slices.ContainsFunc(loop.Collect("fir.call", "fir.dispatch"), func(call *mlir.Op) bool {
		_, opaque := analysis.Effects(call)
		return opaque
	})
}

// isPlainMember recognizes `v%a%b`, which can be read whether or not the loop would, and by no other name.
func isPlainMember(address *mlir.Value, loop acc.Loop) bool {
	v := address
	for ; v.DefinedIn(loop.Op); v = v.Def.Operands[0] {
		if !fir.IsMember(v.Def) || len(v.Def.Operands) > 1 {
			return false
		}
	}
	variable := fir.VariableOf(v)
	return v != address && isShared(v) && !variable.Is("optional", "volatile") &&
		(fir.IsHolder(address.Type) || !variable.Is("target") && variable.Storage() == nil)
}

// withUnitStrides builds a loop's row twice if it uses pointer members: once for when all are contiguous in
// their first dimension, as they nearly always are.
func withUnitStrides(b fir.Builder, loop acc.Loop, build func(fir.Builder)) {
	var contiguous *mlir.Value
	twins := mlir.ValueMap{}
	for _, box := range loop.Captures() {
		element := fir.Element(box.Type)
		if !box.DefinedBy("fir.load") || !box.Def.Has(hoisted) || !fir.IsPointer(box.Def.Operands[0].Type) ||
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
			unit = b.Binary("arith.andi", contiguous, unit)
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
