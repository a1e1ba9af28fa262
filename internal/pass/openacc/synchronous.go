package openacc

import (
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// Synchronous has the host wait after each directive with an async clause, under -acc=sync. The work stays in its
// queue, in order with what library calls and other files put there.
func Synchronous(c *pass.Context) {
	if !c.Options.Synchronous {
		return
	}
	for _, op := range c.Host.Op.Collect(acc.DataOp, acc.EnterDataOp, acc.ExitDataOp, acc.UpdateOp, acc.WaitOp) {
		if acc.Operand(op, acc.Async) == nil && !op.Has("asyncOnly") && !op.Has("async") {
			continue
		}
		places := []mlir.Builder{mlir.After(op)}
		if op.Is(acc.DataOp) {
			places = append(places, mlir.AtStart(op.Body(), op.Loc))
		}
		for _, b := range places {
			acc.SetOperands(acc.New(b, acc.WaitOp), acc.If, fir.Optional(acc.Operand(op, acc.If))...)
		}
	}
}
