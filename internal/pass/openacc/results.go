package openacc

import (
	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// ResultsApart keeps flang from giving a function the left side of an assignment as the room for its array result. If
// that side is on the device, the function's data clauses would find its result present, and copy nothing.
func ResultsApart(c *pass.Context) {
	if !c.Options.SIMT() {
		return
	}
	for _, assignment := range c.Host.Op.Collect(hlfir.AssignOp) {
		result := assignment.Operands[0]
		if result.DefinedBy(hlfir.EvalInMemOp) && !analysis.InDeviceCode(assignment) && c.Memory(assignment).MayBeMapped(assignment.Operands[1]) {
			assignment.SetOperand(0, fir.Before(assignment).Value(hlfir.NoReassocOp, result.Type, mlir.Values(result)))
		}
	}
}
