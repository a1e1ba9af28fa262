package block

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// simplifyLoops rebuilds the DO loops that carry their variable from one iteration to the next, so that the
// variable follows from the loop's own index.
func simplifyLoops(function *mlir.Op) {
	for _, loop := range function.Collect(fir.DoLoopOp) {
		if len(loop.Operands) != 4 || len(loop.Results) != 1 || !countsWithIndex(loop) {
			continue
		}
		b, body := fir.Before(loop), loop.Body()
		first, last, step, t := loop.Operands[0], loop.Operands[1], loop.Operands[2], loop.Result().Type
		final := b.Convert(b.Add(first, b.Mul(b.Trips(first, last, step), step)), t)
		b.Loop(first, last, step, func(b fir.Builder, i *mlir.Value) { b.Inline(body.Region, i, b.Convert(i, t)) })
		loop.Replace(final)
	}
	analysis.EraseDead(function)
}

// countsWithIndex recognizes flang's DO loop, whose one carried value goes straight into the variable.
func countsWithIndex(loop *mlir.Op) bool {
	first, initial, uses := loop.Operands[0], loop.Operands[3], loop.Body().Args[1].Uses()
	return initial.DefinedBy(fir.ConvertOp) && initial.Def.Operands[0] == first && len(uses) == 1 && uses[0].Op.Is(fir.StoreOp)
}

func isCounted(op *mlir.Op) bool {
	return op.Is(fir.DoLoopOp) && len(op.Operands) == 3 && len(op.Results) == 0
}

// unroll writes out short loops of constant length, such as the one over a tile. Their sums then stay in
// registers while the loop over threads is vectorized.
func unroll(function *mlir.Op) {
	const maxTrips, maxOperations = 32, 1600
	for _, loop := range slices.Backward(function.Collect(fir.DoLoopOp)) {
		first, firstKnown := fir.Constant(loop.Operands[0])
		last, lastKnown := fir.Constant(loop.Operands[1])
		step, _ := fir.Constant(loop.Operands[2])
		if !isCounted(loop) || !firstKnown || !lastKnown || step == 0 || HasBarrier(loop) || len(loop.Collect(fir.AllocaOp)) > 0 {
			continue
		}
		trips := (last - first + step) / step
		if trips > maxTrips || trips*int64(len(slices.Collect(loop.All()))) > maxOperations {
			continue
		}
		b := fir.Before(loop)
		for n := range trips {
			values := mlir.ValueMap{loop.Body().Args[0]: b.Index(first + n*step)}
			for op := loop.Body().First; op.Next != nil; op = op.Next {
				b.Insert(op.Clone(values))
			}
		}
		loop.Erase()
	}
}

// stepTogether finds a loop in which threads start apart and take equal steps, as in a grid-stride loop, and
// makes them take each step together. One thread at a time would touch a new cache line at every step.
func (k *kernel) stepTogether() (changed bool) {
	k.eachBlock(k.function, func(block *mlir.Block) {
		for _, loop := range block.Ops() {
			if !isCounted(loop) || k.isCollective(loop) || k.varying[loop.Operands[2]] || !k.varying[loop.Operands[0]] {
				continue
			}
			if step, _ := fir.Constant(loop.Operands[2]); step != 1 && step != -1 && !HasBarrier(loop) && !changed {
				k.interleave(loop)
				changed = true
			}
		}
	})
	return changed
}

func (k *kernel) interleave(loop *mlir.Op) {
	b := fir.Before(loop)
	first, last, step := loop.Operands[0], loop.Operands[1], loop.Operands[2]
	zero := b.Index(0)
	forward := func(b fir.Builder, v *mlir.Value) *mlir.Value {
		if isPositive(step) {
			return v
		}
		return b.Select(b.Compare(fir.GT, step, zero), v, b.Sub(zero, v))
	}
	stride, span := forward(b, step), forward(b, b.Sub(last, first))
	longest := cell(b.Index(-1), b)
	sofar := b.Load(longest)
	sofar.Def.SetAttr(each, mlir.Unit)
	b.Store(b.Binary(arith.MaxSIOp, sofar, span), longest)
	b.Call(barrier, nil)
	iteration := func(b fir.Builder, distance *mlir.Value) {
		offset := forward(b, distance)
		values := mlir.ValueMap{loop.Body().Args[0]: b.Add(first, offset)}
		for op := loop.Body().First; op.Next != nil; op = op.Next {
			// In the variable's own type, LLVM sees that neighbouring threads have neighbouring values.
			if op.Is(fir.ConvertOp) && op.Operands[0] == loop.Body().Args[0] && first.DefinedBy(fir.ConvertOp) && first.Def.Operands[0].Type == op.Result().Type {
				values[op.Result()] = fir.NoWrap(b.Add(first.Def.Operands[0], b.Convert(offset, op.Result().Type)))
			} else {
				b.Insert(op.Clone(values))
			}
		}
	}
	// Each step reads a short run of memory, too short for the prefetchers. Several at once keep more in flight.
	const smallBody = 60
	steps := int64(1)
	if len(slices.Collect(loop.All())) <= smallBody && len(loop.Collect(fir.AllocaOp)) == 0 {
		steps = 8
	}
	stepsFrom := func(b fir.Builder, distance *mlir.Value, n int64) *mlir.Value {
		return b.Add(distance, b.Mul(stride, b.Index(n)))
	}
	b.Loop(zero, b.Load(longest), stepsFrom(b, zero, steps), func(b fir.Builder, distance *mlir.Value) {
		farthest := stepsFrom(b, distance, steps-1)
		b.When(b.Compare(fir.LE, farthest, span), func(b fir.Builder) {
			for n := range steps {
				iteration(b, stepsFrom(b, distance, n))
			}
		})
		if steps == 1 {
			return
		}
		b.Loop(distance, b.Binary(arith.MinSIOp, b.Sub(farthest, stride), b.Load(longest)), stride, func(b fir.Builder, distance *mlir.Value) {
			isLeft := b.Binary(arith.AndIOp, b.Compare(fir.LE, distance, span), b.Compare(fir.GT, farthest, span))
			b.When(isLeft, func(b fir.Builder) { iteration(b, distance) })
		})
	})
	loop.Erase()
}

// cell makes a variable in which the threads combine a value, and sets it here.
func cell(initial *mlir.Value, b fir.Builder) *mlir.Value {
	b.Call(barrier, nil)
	cell := b.Temporary(initial.Type)
	cell.Def.SetAttr(Shared, mlir.Unit)
	b.Store(initial, cell).SetAttr(once, mlir.Unit)
	return cell
}

// These mark the operations on a cell: those done for the whole block, and those that each thread does.
const (
	once = "accord.once"
	each = "accord.each"
)
