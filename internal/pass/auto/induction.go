package auto

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// solveInductions has each iteration compute from its index the integers that the loop steps by a fixed
// amount, as in `k = k + 2; a(k) = ...`.
func solveInductions(m *analysis.Memory, loop acc.Loop) {
	if loop.Dimensions() != 1 {
		return
	}
	ix := m.In(loop.Op)
	for _, store := range loop.Body().Ops() {
		if !fir.IsStore(store) || !store.Operands[0].DefinedBy(arith.AddIOp, arith.SubIOp) {
			continue
		}
		v, step := fir.VariableOf(store.Operands[1]), store.Operands[0].Def
		old, amount := step.Operands[0], step.Operands[1]
		if _, private := acc.Privatizer(loop.Op, v); private || !v.Declared() || v.DefinedIn(loop.Op) || v.Is("optional", "volatile") ||
			!old.DefinedBy(fir.LoadOp) || fir.VariableOf(old.Def.Operands[0]) != v || !ix.Hoistable(amount) ||
			slices.ContainsFunc(ix.Accesses(v), func(a analysis.Access) bool { return a.Write && a.Op != store }) {
			continue
		}
		if _, reduces := ix.Reduction(v); reduces {
			continue
		}
		start := fir.Before(loop.Op).Load(v.Value)
		first, _, stride := loop.Bounds(0)
		b := fir.After(loop.Body().First)
		turn := b.Binary(arith.DivSIOp, b.Sub(b.Convert(loop.Body().Args[0], fir.Index), b.Convert(first, fir.Index)), b.Convert(stride, fir.Index))
		moved := b.Mul(b.Convert(turn, old.Type), analysis.Recompute(b.Builder, amount, loop.Op, mlir.ValueMap{}))
		b.Store(b.Binary(step.Name, start, moved), v.Value)
	}
}
