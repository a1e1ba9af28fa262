package pipeline

import (
	"strings"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// dropLowerBounds gives CSHIFT, EOSHIFT and RESHAPE arguments that count from 1. When flang 22 optimizes, it expands
// them in line with subscripts that are wrong for any other lower bound. Their results do not depend on the bounds.
func dropLowerBounds(c *pass.Context) {
	for _, m := range c.Modules() {
		for _, op := range m.Op.Collect(hlfir.CshiftOp, hlfir.EoshiftOp, hlfir.ReshapeOp) {
			for i, array := range op.Operands {
				if !fir.IsBox(array.Type) || fir.Rank(array.Type) == 0 {
					continue
				}
				// A pointer's descriptor would keep its bounds, so the type becomes that of plain data.
				t := mlir.Type(strings.Replace(string(array.Type), string(fir.Inner(array.Type)), string(fir.Data(array.Type)), 1))
				rebox := func(b fir.Builder) []*mlir.Value { return mlir.Values(b.Rebox(array, t, nil)) }
				// BOUNDARY, PAD and ORDER may be absent. The array itself stays where alias analysis finds it.
				if b := fir.Before(op); i == 0 {
					op.SetOperand(i, rebox(b)[0])
				} else {
					op.SetOperand(i, b.If(b.IsPresent(array), rebox, func(b fir.Builder) []*mlir.Value { return mlir.Values(b.Absent(t)) })[0])
				}
			}
		}
	}
}
