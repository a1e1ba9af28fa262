package openacc

import (
	"slices"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/omp"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// runInOrder makes plain loops of an OpenMP SIMD loop, which device code has only for the sake of its CPU version.
func runInOrder(simd *mlir.Op) {
	const privates, reductions = 5, 6
	nest := simd.Body().First
	if !nest.Is(omp.LoopNestOp) {
		return
	}
	b := fir.Before(simd)
	for i, original := range slices.Concat(simd.Segment(privates), simd.Segment(reductions)) {
		if t := fir.Inner(original.Type); i < len(simd.Segment(privates)) && fir.IsTrivial(t) {
			original = b.Temporary(t)
		}
		simd.Body().Args[i].ReplaceUses(original)
	}
	indices := nest.Body().Args
	var open func(b fir.Builder, dim int)
	open = func(b fir.Builder, dim int) {
		if dim == len(indices) {
			body := b.Op(std.ExecuteRegionOp, nil, nil).AddRegion()
			body.TakeBlocks(nest.Regions[0])
			body.Blocks[0].Args = nil
			for _, block := range body.Blocks {
				if block.Last.Is(omp.YieldOp) {
					block.Last.Name = std.YieldOp
				}
			}
			return
		}
		bound := func(which int) *mlir.Value { return b.Convert(nest.Operands[which*len(indices)+dim], fir.Index) }
		b.Loop(bound(0), bound(1), bound(2), func(b fir.Builder, i *mlir.Value) {
			indices[dim].ReplaceUses(b.Convert(i, indices[dim].Type))
			open(b, dim+1)
		})
	}
	open(b, 0)
	simd.Erase()
}
