package openacc

import (
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/llvm"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// BlockDeclares puts back the declare directives of BLOCK constructs, which the rule block_declare hid from flang. The
// mappings end on each way out of the block, where flang gives back its stack.
func BlockDeclares(c *pass.Context) {
	for _, marker := range c.Host.Op.Collect(hlfir.DeclareOp) {
		if fir.VariableOf(marker.Result()).Name() != "accord_declare" {
			continue
		}
		data, start := marker, marker
		for data != nil && !data.Is(acc.DataOp) {
			data = data.Next
		}
		for start != nil && !start.Is(llvm.StackSaveOp) {
			start = start.Prev
		}
		if data == nil || start == nil {
			c.Errorf(marker, "'declare' is not supported in this block")
			continue
		}
		clauses := acc.Operands(data, acc.Data)
		token := mlir.Before(data).Value(acc.DeclareEnterOp, "!acc.declare_token", clauses)
		data.Erase()
		for _, clause := range clauses {
			for _, use := range clause.Uses() {
				if use.Op.Is(acc.Exits...) {
					use.Op.Erase()
				}
			}
		}
		for _, use := range start.Result().Uses() {
			acc.SetOperands(acc.New(mlir.Before(use.Op), acc.DeclareExitOp), acc.Token, token)
		}
	}
}
