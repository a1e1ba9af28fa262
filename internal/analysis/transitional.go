package analysis

// What the storage planner and the private copies still call. Each is to become a question to pass.Context.Memory,
// and this file then goes:
//
//	Effects(op)                   m.Effects(op): what is unknown is an Access too, with a nil Address
//	WrittenIn(v, op)              m.In(op).Writes(v)
//	AssociatedIn(v, op)           m.In(op).Associates(v)
//	AccessesTo(v, op)             m.In(op).Accesses(v), or Named(v) for rewriting
//	Invariant(v, op, nil)         m.In(op).Invariant(v, nil), or Hoistable(v) if op may not compute it
//	IsReadOnly(p), IsExclusive(p) m.IsReadOnly(p), m.IsExclusive(p)

import (
	"slices"
	"sync"

	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

var memories sync.Map

// Forget drops what these functions remember of a module.
func Forget(module *mlir.Op) { memories.Delete(module) }

func memoryOf(op *mlir.Op) *Memory {
	for op.Parent() != nil {
		op = op.Parent()
	}
	if m, known := memories.Load(op); known {
		return m.(*Memory)
	}
	m := NewMemory(&mlir.Module{Op: op})
	memories.Store(op, m)
	return m
}

// Effects is Memory.Effects with the unnamed accesses as a flag.
func Effects(op *mlir.Op) (accesses []Access, opaque bool) {
	for _, a := range memoryOf(op).Effects(op) {
		if a.Passed = IsUserCall(op); a.Address != nil {
			accesses = append(accesses, a)
		}
		opaque = opaque || a.Address == nil && a.Write
	}
	return accesses, opaque || op.Is("fir.allocmem", "fir.freemem", "hlfir.copy_in", "hlfir.copy_out") || op.Has("realloc") ||
		op.Is("fir.call") && !IsUserCall(op) && slices.ContainsFunc(accesses, func(a Access) bool { return a.Write })
}

// WrittenIn is Index.Writes.
func WrittenIn(v fir.Variable, scope *mlir.Op) bool { return memoryOf(scope).In(scope).Writes(v) }

// AssociatedIn is Index.Associates.
func AssociatedIn(v fir.Variable, scope *mlir.Op) bool {
	return memoryOf(scope).In(scope).Associates(v)
}

// AccessesTo is Index.Named.
func AccessesTo(v fir.Variable, scope *mlir.Op) []Access { return memoryOf(scope).In(scope).Named(v) }

// Invariant is Index.Invariant.
func Invariant(v *mlir.Value, scope *mlir.Op, loadable func(load *mlir.Op, place Place) bool) bool {
	return !v.DefinedIn(scope) || memoryOf(scope).In(scope).Invariant(v, func(op *mlir.Op) bool {
		if op.Is("fir.load") {
			return loadable == nil || loadable(op, PlaceOf(op.Operands[0], scope))
		}
		return CannotFail(op)
	})
}

// IsExclusive is Memory.IsExclusive.
func IsExclusive(parameter *mlir.Value) bool {
	return memoryOf(parameter.Owner.Parent()).IsExclusive(parameter)
}

// IsReadOnly is Memory.IsReadOnly.
func IsReadOnly(parameter *mlir.Value) bool {
	return memoryOf(parameter.Owner.Parent()).IsReadOnly(parameter)
}
