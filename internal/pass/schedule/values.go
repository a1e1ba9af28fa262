package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
)

// copyValueArguments makes a local of each VALUE argument that comes by reference and is assigned. Each thread of
// the team has passed a temporary of its own, and they must share one.
func (s *scheduler) copyValueArguments() {
	for _, parameter := range s.function.Body().Args {
		for _, declare := range analysis.Declarations(parameter) {
			v := fir.VariableOf(declare.Result())
			if !v.Is("value") || !fir.IsMemory(parameter.Type) || !s.c.Memory(s.function).Snapshot(s.function).Writes(v) {
				continue
			}
			uses := slices.Concat(declare.Results[0].Uses(), declare.Results[1].Uses())
			carrier := acc.New(fir.After(declare).Builder, acc.LoopOp)
			own := private{clause: acc.AddImplicit(carrier, acc.FirstprivateOp, "firstprivate", v), original: v}
			own.make(s, fir.Before(carrier), carrier)
			for _, use := range uses {
				use.Op.SetOperand(use.Index, own.copy.Values()[use.Op.Operands[use.Index].Index])
			}
			for _, end := range s.function.Collect(std.ReturnOp) {
				own.release(fir.Before(end))
			}
			carrier.Erase()
			own.clause.Erase()
		}
	}
}
