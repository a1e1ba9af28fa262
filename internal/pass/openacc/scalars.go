package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// PrivateScalars does what nvfortran does for the scalars and pointers that an independent loop assigns and
// no clause of the loop names, as real programs count on it:
//   - One that only accumulates is a reduction.
//   - One that every iteration sets and later code reads is private, and leaves its last value.
//   - One that an iteration also reads is private. It starts as the variable if an iteration may read it unset.
//   - One that some iterations only set, such as a flag, stays shared, as does one that a data clause names.
func PrivateScalars(c *pass.Context) {
	symbols := c.Host.Symbols()
	for _, loop := range slices.Backward(acc.Loops(c.Host.Op)) {
		if loop.Mode() != acc.Independent || loop.Enclosing("acc.serial") != nil {
			continue
		}
		scope := loop.Enclosing("acc.parallel", "func.func")
		for _, v := range analysis.Captured(loop.Op) {
			if _, named := acc.Privatizer(loop.Op, v); named || !v.Declared() || !v.IsScalar() && (!fir.IsPointer(v.Type) || v.Is("optional")) {
				continue
			}
			if !v.IsScalar() && analysis.AssociatedIn(v, loop.Op) {
				acc.AddImplicit(loop.Op, "acc.firstprivate", "firstprivate", v)
			} else if v.IsScalar() && analysis.WrittenIn(v, loop.Op) {
				privatizeScalar(c, loop, scope, v, isShared(v, loop, scope, symbols))
			}
		}
	}
}

// isShared reports whether the program says that all gangs see one v.
func isShared(v fir.Variable, loop acc.Loop, scope *mlir.Op, symbols map[string]*mlir.Op) bool {
	if analysis.Shadowed(v, loop.Op, scope.Parent()) {
		return false
	}
	if v.DefinedIn(scope) && !scope.Is("func.func") {
		return analysis.IsDeviceData(v.Value, symbols) // declared anew for a clause that cuf-device-clauses dropped
	}
	if scope.Is("func.func") {
		return v.Global() != "" || !analysis.Origin(v.Value).DefinedBy("fir.alloca") && !v.Is("intent_out")
	}
	clause, named := visibleClause(scope, v)
	return named && !clause.Implicit() || analysis.IsDeviceData(v.Value, symbols) || isDeclared(v, symbols)
}

func privatizeScalar(c *pass.Context, loop acc.Loop, scope *mlir.Op, v fir.Variable, shared bool) {
	var read, assigned, reduced bool
	for _, access := range analysis.AccessesTo(v, loop.Op) {
		if access.Atomic {
			return
		}
		read = read || access.Read
		assigned = assigned || access.Write && !access.Passed
		reduced = reduced || access.Op.Is("acc.reduction")
	}
	// Where the compiler splits the work itself, it also answers for the sums.
	chosen := scope.Has(acc.FromKernels) || scope.Has(acc.FromCUDA) || scope.Is("func.func")
	if operator, ok := analysis.Reduction(v, loop.Op); ok && (!shared || reduced || chosen) {
		acc.AddReduction(loop.Op, v, operator)
		return
	}
	if shared && !analysis.IsDoIndex(v, loop.Op) && !(chosen && read && !analysis.ReadsIncoming(v, loop.Op)) {
		return
	}
	live := analysis.LiveAfter(v, loop.Op, scope) || scope.Has(acc.FromKernels) && outlivesKernel(v, loop)
	switch {
	case live && analysis.AlwaysSets(v, loop.Op):
		acc.AddPrivate(loop.Op, v).SetAttr(acc.LastValue, mlir.Unit)
	case !read && (live || chosen && !scope.Has(acc.FromCUDA)) && !analysis.IsDoIndex(v, loop.Op):
	case !analysis.ReadsIncoming(v, loop.Op):
		acc.AddPrivate(loop.Op, v)
	case assigned && live && !analysis.ReadsIncoming(v, scope) && acc.LevelsInside(scope) != acc.Gang:
		// Set ahead of the loop, changed by some iterations and read after it: a flag.
	case reduced:
		c.Warnf(loop.Op, "'%s' is a reduction variable of an inner loop and has other uses in this one, whose iterations share it", v.Name())
	default:
		acc.AddImplicit(loop.Op, "acc.firstprivate", "firstprivate", v)
	}
}

// outlivesKernel reports whether sequential code may read what a loop of `kernels` leaves in v. A later parallel
// loop does not count: there v is a temporary too, even if it is not surely set first.
func outlivesKernel(v fir.Variable, loop acc.Loop) bool {
	function := loop.Enclosing("func.func")
	return analysis.LiveAfter(v, loop.Op, function) && slices.ContainsFunc(analysis.AccessesTo(v, function), func(access analysis.Access) bool {
		return access.Op.Is("fir.load") && access.Op.Enclosing("acc.parallel") == nil
	})
}
