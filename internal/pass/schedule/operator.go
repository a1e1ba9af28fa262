package schedule

import (
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// libraryOperators gives the device library's operator. A chain of .eqv. is one of .neqv. on the negations.
var libraryOperators = map[acc.Operator]string{acc.Add: "add", acc.Mul: "mul", acc.Max: "max", acc.Min: "min",
	acc.IAnd: "and", acc.And: "and", acc.IOr: "or", acc.Or: "or", acc.IEor: "xor", acc.Neqv: "xor", acc.Eqv: "xor"}

// libraryType is the type in which the device library reduces a t, and its name there. It is "" when the
// library has none.
func libraryType(t mlir.Type) (mlir.Type, string) {
	switch {
	case fir.IsLogical(t) || fir.IsInteger(t) && fir.Bits(t) <= 32:
		return fir.I32, "i32"
	case t == fir.I64 || t == fir.F32 || t == fir.F64:
		return t, string(t)
	case t == "complex<f32>":
		return t, "c32"
	case t == "complex<f64>":
		return t, "c64"
	}
	return "", ""
}

// collect calls the library's reduction `prefix_OP_TYPE` on a value. arguments places the value's address
// among the others. It returns the call and the value that the call left.
func collect(b fir.Builder, prefix string, operator acc.Operator, v *mlir.Value, results []mlir.Type,
	arguments func(address *mlir.Value) []*mlir.Value) (*mlir.Op, *mlir.Value) {
	t := v.Type
	wide, name := libraryType(t)
	if fir.IsLogical(t) {
		v = b.Select(b.Convert(v, fir.I1), b.Int(1, wide), b.Int(0, wide))
	}
	negate := func(v *mlir.Value) *mlir.Value {
		if operator == acc.Eqv {
			return b.Binary(arith.XorIOp, v, b.Int(1, wide))
		}
		return v
	}
	slot := b.Alloca(wide)
	b.Store(negate(b.Convert(v, wide)), slot)
	call := b.Call(prefix+libraryOperators[operator]+"_"+name, results, arguments(b.Convert(slot, fir.Ptr))...)
	return call, b.Convert(negate(b.Load(slot)), t)
}
