package openacc

import (
	"strings"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/pass"
)

// CommonDeletes makes a delete again of each common block that the rule common_block gave to flang as a copyout.
func CommonDeletes(c *pass.Context) {
	for _, marker := range c.Host.Op.Collect(hlfir.DeclareOp) {
		block, marks := strings.CutPrefix(fir.VariableOf(marker.Result()).Name(), "accord_delete_")
		directive := marker
		for marks && directive != nil && !directive.Is(acc.ExitDataOp) {
			directive = directive.Next
		}
		if !marks || directive == nil {
			continue
		}
		for _, clause := range acc.Clauses(directive, acc.Data) {
			if !clause.Variable().DefinedBy(fir.AddressOfOp) || clause.Text() != block {
				continue
			}
			clause.SetAttr("dataClause", "#acc<data_clause acc_delete>")
			for _, use := range clause.Result().Uses() {
				if use.Op.Is(acc.CopyoutOp) {
					use.Op.Erase()
				}
			}
		}
	}
}
