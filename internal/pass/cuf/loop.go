package cuf

import (
	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/rt"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// The operand groups of cuf.kernel.
const (
	loopGrid = iota
	loopBlock
	loopStream
	loopLower
	loopUpper
	loopStep
	loopReductions
)

var reductionOperators = map[string]acc.Operator{"add": acc.Add, "multiply": acc.Mul, "max": acc.Max, "min": acc.Min,
	"iand": acc.IAnd, "ior": acc.IOr, "ieor": acc.IEor, "and": acc.And, "or": acc.Or, "eqv": acc.Eqv, "neqv": acc.Neqv}

// KernelLoops turns `!$cuf kernel do` into a parallel loop over gangs and lanes, in the form that
// acc-canonicalize leaves. The OpenACC passes then find its data, private scalars and implicit reductions.
func KernelLoops(c *pass.Context) {
	for _, op := range c.Host.Op.Collect(cufir.KernelOp) {
		if analysis.InDeviceCode(op) {
			c.Errorf(op, "`!$cuf kernel do` cannot stand in device code")
			continue
		}
		b := fir.Before(op)
		b.Call("accord_cuf_loop_stream", nil, streamOf(b, only(op.Segment(loopStream))))
		gangs, lanes := product(b, op.Segment(loopGrid)), product(b, op.Segment(loopBlock))
		region := acc.New(b.Builder, acc.ParallelOp)
		region.SetAttr(acc.FromCUDA, mlir.Unit)
		acc.SetOperands(region, acc.NumGangs, gangs...)
		acc.SetOperands(region, acc.VectorLength, lanes...)
		inside := mlir.Before(mlir.AtEnd(region.Regions[0].AddBlock(), op.Loc).Op(acc.YieldOp, nil, nil))
		loop := acc.NewLoop(inside, acc.Independent, op.Segment(loopLower), op.Segment(loopUpper), op.Segment(loopStep))
		loop.SetLevels(acc.Gang | acc.Vector)
		if len(op.Regions[0].Blocks) > 1 {
			keepOneIteration(op.Regions[0])
			for _, block := range op.Regions[0].Blocks {
				if block.Last.Is(fir.EndOp) {
					block.Last.Name = std.YieldOp
				}
			}
		}
		fir.Before(loop.Body().Last).Inline(op.Regions[0], loop.Body().Args...)
		for _, index := range loop.Body().Args {
			if v := indexVariable(index); v != nil && !v.DefinedIn(loop.Op) {
				acc.AddPrivate(loop.Op, fir.VariableOf(v))
			}
		}
		for i, v := range op.Segment(loopReductions) {
			acc.AddReduction(loop.Op, fir.VariableOf(v), reductionOperators[op.Attr("reduceAttrs").Items()[i].Inner()])
		}
		op.Erase()
	}
}

// keepOneIteration mends a kernel with a DO WHILE, SELECT CASE or STOP in it. flang then puts the whole nest,
// made of branches, in the place of one iteration. Each loop loses its test and its way back.
func keepOneIteration(region *mlir.Region) {
	block := region.Blocks[0]
	for range len(block.Args) {
		enter, header := block, block.Last.Successors[0]
		body, exit := header.Last.Successors[0], header.Last.Successors[1]
		for _, from := range region.Blocks {
			if from.Last.Is(std.BranchOp) && from.Last.Successors[0] == header {
				from.Last.Prev.Erase() // the store of the index's first or next value
				if from.Last.Successors[0] = exit; from == enter {
					from.Last.Successors[0] = body
				}
			}
		}
		region.EraseBlocks(func(b *mlir.Block) bool { return b == header })
		block = body
	}
}

// indexVariable is where a loop's body stores an index first, or nil.
func indexVariable(index *mlir.Value) *mlir.Value {
	for _, use := range index.Uses() {
		if use.Op.Is(fir.StoreOp) {
			return use.Op.Operands[1]
		} else if use.Op.Is(fir.ConvertOp) {
			if v := indexVariable(use.Op.Result()); v != nil {
				return v
			}
		}
	}
	return nil
}

// product is the size of a grid or block, or nothing where a `*` leaves it to the compiler. The loops are
// collapsed, so only the whole size matters.
func product(b fir.Builder, sizes []*mlir.Value) []*mlir.Value {
	var total []*mlir.Value
	for _, size := range sizes {
		if n, known := fir.Constant(size); known && n < 0 {
			return nil
		} else if total != nil {
			size = b.Mul(total[0], b.Convert(size, total[0].Type))
		}
		total = mlir.Values(size)
	}
	return total
}

// streamOf is the stream that chevrons name, as the runtime takes it.
func streamOf(b fir.Builder, stream *mlir.Value) *mlir.Value {
	if stream == nil {
		return word(b, int64(rt.Unset))
	} else if fir.IsRef(stream.Type) {
		stream = b.Load(stream)
	}
	return b.Convert(stream, fir.I64)
}
