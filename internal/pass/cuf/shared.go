package cuf

import (
	"slices"
	"strconv"

	"accord/internal/dialect/arith"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// sharedAlignment is that of every shared variable of constant size, and of dynamic shared memory.
const sharedAlignment = 16

// lowerShared makes a global of each shared variable of constant size. The others lie in the launch's dynamic
// shared memory: first the automatic arrays, and then, all at one address, those of assumed size.
func lowerShared(c *pass.Context, function *mlir.Op) {
	var automatic, assumed []*mlir.Op
	for _, op := range function.Collect(cufir.SharedMemoryOp) {
		switch t := mlir.Type(op.Attr("in_type")); {
		case fir.Bytes(t) != fir.Unknown:
			global := fir.NewGlobal(c.Host, op.Attr("uniq_name").Text()+".shared"+strconv.Itoa(c.Serial()), op.Loc, t)
			global.SetAttr(fir.SharedMark, mlir.Unit)
			global.SetAttr("alignment", mlir.IntAttr(sharedAlignment, fir.I64))
			op.Replace(fir.Before(op).AddressOf(global.Symbol(), t))
		case slices.ContainsFunc(op.Operands, isAssumedExtent):
			assumed = append(assumed, op)
		default:
			automatic = append(automatic, op)
		}
	}
	if automatic == nil && assumed == nil {
		return
	}
	// All extents are known once the last of these arrays is declared, so their declarations move there.
	dynamic := function.Collect(cufir.SharedMemoryOp)
	b := fir.After(dynamic[len(dynamic)-1].Result().Uses()[0].Op)
	start, offset := library(b, "dynamic_shared", fir.Ptr), word(b, 0)
	place := func(op *mlir.Op) {
		uses := op.Result().Uses()
		op.Replace(b.Convert(b.Offset(start, offset), op.Result().Type))
		for _, use := range uses {
			b.Insert(use.Op)
		}
	}
	// With the widest elements first there is no padding, so the sum of the sizes is enough.
	slices.SortStableFunc(automatic, func(x, y *mlir.Op) int { return alignmentOf(y) - alignmentOf(x) })
	for _, op := range automatic {
		bytes := bytesOf(b, mlir.Type(op.Attr("in_type")), nil, op.Operands)
		place(op)
		offset = b.Add(offset, bytes)
	}
	widest := 1
	for _, op := range assumed {
		widest = max(widest, alignmentOf(op))
	}
	offset = b.Binary(arith.AndIOp, b.Add(offset, word(b, widest-1)), word(b, -widest))
	for _, op := range assumed {
		place(op)
	}
}

func isAssumedExtent(v *mlir.Value) bool {
	n, known := fir.Constant(v)
	return v.DefinedBy(fir.AssumedSizeExtentOp) || known && n < 0
}

// alignmentOf is the largest power of two that an element of a shared array may need.
func alignmentOf(array *mlir.Op) int {
	bytes := fir.Bytes(fir.Element(array.Result().Type))
	return int(min(bytes&-bytes, sharedAlignment))
}
