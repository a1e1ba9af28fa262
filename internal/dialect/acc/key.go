package acc

import (
	"math"
	"strconv"

	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// MAXVAL and MINVAL of reals pass over a NaN unless there is nothing else, keep an infinity, and give HUGE for no
// elements. No operator on reals does all that, but MAX and MIN of these integer keys do, in any order.

// Key is an integer as wide as the real x, in the same order. A NaN comes just ahead of the identity of o, Max or Min.
func (o Operator) Key(b fir.Builder, x *mlir.Value) *mlir.Value {
	t := fir.IntegerOfBits(fir.Bits(x.Type))
	isNaN := b.Value(arith.CmpFOp, fir.I1, mlir.Values(x, x), mlir.Named("predicate", mlir.IntAttr(fir.UnorderedOrNE, fir.I64)))
	return b.Select(isNaN, b.Binary(arith.XorIOp, o.Identity(b, t), b.Int(1, t)), mirror(b, b.Value(arith.BitcastOp, t, mlir.Values(x))))
}

// FromKey is the real of type t that a key stands for. The key of a NaN is itself the bits of one.
func (o Operator) FromKey(b fir.Builder, key *mlir.Value, t mlir.Type) *mlir.Value {
	huge := math.MaxFloat64
	if t != fir.F64 {
		huge = math.MaxFloat32
	}
	if o == Max {
		huge = -huge
	}
	return b.Select(o.Changes(b, key), b.Value(arith.BitcastOp, t, mlir.Values(mirror(b, key))), b.Real(strconv.FormatFloat(huge, 'e', 17, 64), t))
}

// mirror reverses the order of the negative numbers. It is its own inverse.
func mirror(b fir.Builder, bits *mlir.Value) *mlir.Value {
	return b.Select(b.Compare(fir.LT, bits, b.Int(0, bits.Type)), b.Binary(arith.XorIOp, bits, Min.Identity(b, bits.Type)), bits)
}
