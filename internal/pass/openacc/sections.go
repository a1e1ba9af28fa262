package openacc

import (
	"slices"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// ImplicitSections makes the element `a(n)` in a data clause stand for `a(:n)`, under -gpu=implicitsections.
func ImplicitSections(c *pass.Context) {
	if !c.Options.ImplicitSections {
		return
	}
	isRange := func(bounds *mlir.Value) bool {
		lower := bounds.Def.Segment(0)
		return len(lower) == 0 || !slices.Equal(lower, bounds.Def.Segment(1))
	}
	for _, op := range c.Host.Op.Collect(acc.Entries...) {
		if all := (acc.Clause{Op: op}).Bounds(); !op.Is(acc.UseDeviceOp) && !slices.ContainsFunc(all, isRange) {
			for _, bounds := range all {
				bounds.Def.SetSegment(0, mlir.Values(fir.Before(bounds.Def).Index(0)))
				bounds.Def.SetSegment(2, nil)
			}
		}
	}
}
