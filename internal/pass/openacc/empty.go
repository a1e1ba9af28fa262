package openacc

import (
	"regexp"
	"slices"
	"strconv"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

var constantRange = regexp.MustCompile(`[(,](-?\d+):(-?\d+)\)$`)

// completeEmptySections gives its bounds to a section that constants make empty, as in `q(:, 1:tracers)` with a
// parameter of 0. flang complains of it, ends the clause's text at that dimension, and drops the bounds from there on.
func completeEmptySections(function *mlir.Op) {
	for _, op := range function.Collect(slices.Concat(acc.Entries, acc.Privatizations)...) {
		clause := acc.Clause{Op: op}
		missing, ends := fir.Rank(clause.Variable().Type)-len(clause.Bounds()), constantRange.FindStringSubmatch(clause.Text())
		if missing <= 0 || ends == nil {
			continue
		}
		first, _ := strconv.Atoi(ends[1])
		if last, _ := strconv.Atoi(ends[2]); last < first {
			b := fir.Before(op)
			operands, segments := mlir.Segments(mlir.Values(b.Index(0)), mlir.Values(b.Index(-1)), nil, nil, mlir.Values(b.Index(1)))
			empty := b.Value(acc.BoundsOp, "!acc.data_bounds_ty", operands, segments)
			op.SetSegment(2, slices.Concat(clause.Bounds(), slices.Repeat(mlir.Values(empty), missing)))
		}
	}
}
