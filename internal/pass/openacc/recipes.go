// Package openacc holds the passes that work on OpenACC's own operations: they bring flang's output into
// one form, and make explicit what the specification leaves to the compiler.
package openacc

import (
	"accord/internal/dialect/acc"
	"accord/internal/pass"
)

// Recipes notes each reduction's operator on its clause, and drops flang's recipes. A recipe fixes where a
// private copy lives, which differs by device and level; the schedules make the copies from the type.
func Recipes(c *pass.Context) {
	symbols := c.Host.Symbols()
	for _, op := range c.Host.Op.Collect(acc.Privatizations...) {
		if recipe := symbols[op.Attr("recipe").Text()]; recipe.Is(acc.ReductionRecipeOp) {
			acc.Clause{Op: op}.SetOperator(acc.Operator(recipe.Attr("reductionOperator").Inner()))
		}
		op.RemoveAttr("recipe")
	}
	for _, op := range c.Host.Op.Collect(acc.PrivateRecipeOp, acc.FirstprivateRecipeOp, acc.ReductionRecipeOp) {
		op.Erase()
	}
}
