package analysis

import (
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Invariant reports whether v can be computed ahead of scope: it comes from outside, or from pure
// operations and from loads of variables that scope does not write. loadable, unless nil, further limits
// the loads.
func Invariant(v *mlir.Value, scope *mlir.Op, loadable func(load *mlir.Op, place Place) bool) bool {
	if !v.DefinedIn(scope) {
		return true
	}
	if v.DefinedBy("fir.load") {
		place := PlaceOf(v.Def.Operands[0], scope)
		own, private := acc.Privatizer(scope, place.Variable)
		if place.DefinedIn(scope) || private && !own.Is("acc.firstprivate") || Shadowed(place.Variable, v.Def, scope) ||
			loadable != nil && !loadable(v.Def, place) {
			return false
		}
		for _, access := range AccessesTo(place.Variable, scope) {
			if access.Write && mayOverlap(access.Address, v.Def.Operands[0], scope) {
				return false
			}
		}
	} else if v.Def == nil || !IsPure(v.Def) || mayTrap(v.Def) {
		return false
	}
	for _, operand := range v.Def.Operands {
		if !Invariant(operand, scope, loadable) {
			return false
		}
	}
	return true
}

// mayTrap reports whether op divides by an integer that may be 0 where scope would not reach it.
func mayTrap(op *mlir.Op) bool {
	if !op.Is("arith.divsi", "arith.remsi") {
		return false
	}
	divisor, _ := fir.Constant(op.Operands[1])
	return divisor == 0
}

// mayOverlap tells apart two addresses in one variable: numbers stored are no descriptors, and numbers of
// one type are not those of another.
func mayOverlap(written, loaded *mlir.Value, scope *mlir.Op) bool {
	if fir.IsHolder(written.Type) || !fir.IsTrivial(fir.Element(written.Type)) {
		return true
	}
	return !fir.IsHolder(loaded.Type) && fir.Element(written.Type) == fir.Element(loaded.Type) &&
		PlaceOf(written, scope).Indirect == PlaceOf(loaded, scope).Indirect
}

// Recompute copies to b the operations inside scope that v depends on, and returns v's copy. values
// remembers what was copied.
func Recompute(b mlir.Builder, v *mlir.Value, scope *mlir.Op, values mlir.ValueMap) *mlir.Value {
	if values[v] == nil && v.DefinedIn(scope) {
		for _, operand := range v.Def.Operands {
			Recompute(b, operand, scope, values)
		}
		b.Insert(v.Def.Clone(values))
	}
	return values.Get(v)
}

// EraseDead erases the pure operations and loads inside op whose results nothing uses. Declarations stay,
// as debug information is made from them.
func EraseDead(op *mlir.Op) {
	var ops []*mlir.Op
	op.Walk(func(inner *mlir.Op) { ops = append(ops, inner) })
	for i := len(ops) - 1; i > 0; i-- {
		dead := ops[i]
		if dead.Block == nil || dead.Used() || len(dead.Results) == 0 || fir.IsDeclare(dead) {
			continue
		}
		if IsPure(dead) || dead.Is("fir.load") && !fir.IsVolatile(dead.Operands[0].Type) || dead.Is("fir.if") && onlyReads(dead) {
			dead.Erase()
		}
	}
}

func onlyReads(op *mlir.Op) bool {
	for inner := range op.All() {
		if !IsPure(inner) && !inner.Is("fir.if", "fir.result", "fir.load") {
			return false
		}
	}
	return true
}
