package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/ops"
	"accord/internal/mlir"
)

// completeUpdate brings into an atomic update all that is computed from its variable. Of `x = max(a, x, b)`, flang
// computes `max(a, x)` ahead of it.
func completeUpdate(update *mlir.Op) {
	b, values := mlir.Before(update.Body().First), mlir.ValueMap{}
	var follows func(v *mlir.Value) bool
	follows = func(v *mlir.Value) bool {
		switch op := v.Def; {
		case values[v] != nil || op == nil || fir.IsDeclare(op):
		case op.Is(fir.LoadOp) && analysis.SameValue(op.Operands[0], update.Operands[0]) && v.Type == update.Body().Args[0].Type:
			values[v] = update.Body().Args[0]
		case ops.IsPure(op) && len(slices.DeleteFunc(slices.Clone(op.Operands), follows)) < len(op.Operands):
			b.Insert(op.Clone(values))
		}
		return values[v] != nil
	}
	for _, v := range update.Captures() {
		if follows(v) {
			v.ReplaceUsesIn(update, values[v])
		}
	}
}
