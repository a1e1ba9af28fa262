package auto

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// isOnlyOnHost reports whether v is a scalar that has no copy on the device when the construct begins.
func (s *splitter) isOnlyOnHost(v fir.Variable) bool {
	return v.IsScalar() && !v.DefinedIn(s.kernels) && analysis.Root(v.Value) == v && !s.m.MayBeMapped(v.Value)
}

func (s *splitter) isAsync() bool {
	return s.kernels.Has("asyncOnly") || acc.Operand(s.kernels, acc.Async) != nil
}

// mayBeInFlight reports whether the queue may still have to copy v back for another construct.
func (s *splitter) mayBeInFlight(v fir.Variable) bool {
	return s.isAsync() && slices.ContainsFunc(s.m.Snapshot(s.kernels.Enclosing(std.FuncOp)).Accesses(v), func(access analysis.Access) bool {
		return access.Write && !s.kernels.Contains(access.Op) && access.Op.Enclosing(acc.Computes...) != nil
	})
}

// initializeAhead moves ahead of the construct the `s = 0` before a sum into a local scalar. The scalar is
// copied in anyway, so that spares a launch.
func (s *splitter) initializeAhead() {
	ix := s.m.Snapshot(s.kernels)
	for _, op := range s.kernels.Body().Ops() {
		if !fir.IsStore(op) || !fir.IsTrivial(op.Operands[0].Type) || s.isAsync() {
			continue
		}
		v := fir.VariableOf(op.Operands[1])
		if s.isOnlyOnHost(v) && ix.Accesses(v)[0].Op == op &&
			ix.Invariant(op.Operands[0], func(op *mlir.Op) bool { return !op.Is(fir.LoadOp) && analysis.CannotFail(op) }) {
			op.SetOperand(0, analysis.Recompute(mlir.Before(s.kernels), op.Operands[0], s.kernels, mlir.ValueMap{}))
			op.MoveBefore(s.kernels)
		}
	}
}

// findHostScalars picks the local scalars that are set only between kernels, from values that the host has.
// The host then sets them, and kernels take them by value: `dt = t/n` and a loop's index cost no launch.
func (s *splitter) findHostScalars() {
	stores, between := map[fir.Variable][]*mlir.Op{}, map[*mlir.Op]bool{}
	for _, block := range s.blocks {
		for _, op := range block.Ops() {
			if fir.IsStore(op) && fir.IsTrivial(op.Operands[0].Type) && s.roles[op] != bound {
				v := fir.VariableOf(op.Operands[1])
				stores[v], between[op] = append(stores[v], op), true
			}
		}
	}
	for v := range stores {
		_, named := analysis.VisibleClause(s.kernels, v) // as a reduction's variable is, implicitly
		s.hostScalars[v] = !named && s.isOnlyOnHost(v) && !s.mayBeInFlight(v) &&
			!slices.ContainsFunc(s.ix.Accesses(v), func(access analysis.Access) bool {
				return access.Write && !between[access.Op]
			})
	}
	for changed := true; changed; {
		changed = false
		for v, all := range stores {
			if s.hostScalars[v] && slices.ContainsFunc(all, func(store *mlir.Op) bool { return !s.computable(store.Operands[0], new([]*mlir.Value)) }) {
				s.hostScalars[v], changed = false, true
			}
		}
	}
	for v, all := range stores {
		for _, store := range all {
			if s.hostScalars[v] {
				s.roles[store] = onHost
			}
		}
	}
}
