package acc

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Operator is a reduction's operator.
type Operator string

// The reduction operators, as MLIR spells them.
const (
	Add  Operator = "add"
	Mul  Operator = "mul"
	Max  Operator = "max"
	Min  Operator = "min"
	IAnd Operator = "iand"
	IOr  Operator = "ior"
	IEor Operator = "xor"
	And  Operator = "land"
	Or   Operator = "lor"
	Eqv  Operator = "eqv"
	Neqv Operator = "neqv"
)

var operatorSpellings = map[Operator]string{Add: "+", Mul: "*", IEor: "ieor", And: ".and.", Or: ".or.", Eqv: ".eqv.", Neqv: ".neqv."}

// Spelling is the operator as users write it.
func (o Operator) Spelling() string {
	if spelling, ok := operatorSpellings[o]; ok {
		return spelling
	}
	return string(o)
}

// infinities gives the bits of positive infinity; the sign is the type's top bit.
var infinities = map[mlir.Type]string{"f16": "7C00", "bf16": "7F80", "f32": "7F800000", "f64": "7FF0000000000000",
	"f80": "7FFF8000000000000000", "f128": "7FFF0000000000000000000000000000"}

// Identity is the value that the operator leaves unchanged.
func (o Operator) Identity(b fir.Builder, t mlir.Type) *mlir.Value {
	switch {
	case fir.IsLogical(t):
		if o == And || o == Eqv {
			return b.Convert(b.Int(1, fir.I1), t)
		}
		return b.Convert(b.Int(0, fir.I1), t)
	case fir.IsComplex(t):
		parts := mlir.Values(o.Identity(b, fir.Inner(t)), Add.Identity(b, fir.Inner(t)))
		return b.Value(arith.ComplexCreateOp, t, parts)
	case o == Mul:
		return b.Convert(b.Int(1, fir.I32), t)
	case o == IAnd:
		return b.Int(-1, t)
	case o != Max && o != Min:
		return b.Convert(b.Int(0, fir.I32), t)
	}
	top := new(big.Int).Lsh(big.NewInt(1), uint(fir.Bits(t)-1))
	if fir.IsReal(t) {
		bits, _ := new(big.Int).SetString(infinities[t], 16)
		if o == Max {
			bits.Or(bits, top)
		}
		return b.Real(fmt.Sprintf("0x%X", bits), t)
	}
	if o == Max {
		top.Neg(top)
	} else {
		top.Sub(top, big.NewInt(1))
	}
	return b.Value(arith.ConstantOp, t, nil, mlir.Named("value", mlir.Attr(fmt.Sprintf("%d : %s", top, t))))
}

// operations names each operator's operation on integers and logicals, on reals, and on complex numbers.
var operations = map[Operator][]string{
	Add: {arith.AddIOp, arith.AddFOp, fir.AddCOp}, Mul: {arith.MulIOp, arith.MulFOp, fir.MulCOp},
	Max: {arith.MaxSIOp, arith.MaxnumFOp}, Min: {arith.MinSIOp, arith.MinnumFOp},
	IAnd: {arith.AndIOp}, IOr: {arith.OrIOp}, IEor: {arith.XorIOp},
	And: {arith.AndIOp}, Or: {arith.OrIOp}, Neqv: {arith.XorIOp},
}

// Operation names the operation that combines two values of type t. Eqv has none.
func (o Operator) Operation(t mlir.Type) string {
	switch {
	case fir.IsReal(t):
		return operations[o][1]
	case fir.IsComplex(t):
		return operations[o][2]
	}
	return operations[o][0]
}

// OperatorOf is the operator that an operation on numbers accumulates with, or "". A subtraction adds.
func OperatorOf(operation string) Operator {
	for _, o := range []Operator{Add, Mul, Max, Min, IAnd, IOr, IEor} {
		if slices.Contains(operations[o], strings.Replace(operation, ".sub", ".add", 1)) {
			return o
		}
	}
	return ""
}

// IsIdempotent reports whether it is the same to combine a value once or twice.
func (o Operator) IsIdempotent() bool {
	return slices.Contains([]Operator{Max, Min, IAnd, IOr, And, Or}, o)
}

// Changes tests whether x is other than the identity.
func (o Operator) Changes(b fir.Builder, x *mlir.Value) *mlir.Value {
	unequal := mlir.Named("predicate", mlir.IntAttr(fir.UnorderedOrNE, fir.I64))
	switch identity := o.Identity(b, x.Type); {
	case fir.IsReal(x.Type):
		return b.Value(arith.CmpFOp, fir.I1, mlir.Values(x, identity), unequal)
	case fir.IsComplex(x.Type):
		return b.Value(fir.CmpCOp, fir.I1, mlir.Values(x, identity), unequal)
	case fir.IsLogical(x.Type):
		return b.Compare(fir.NE, b.Convert(x, fir.I1), b.Convert(identity, fir.I1))
	default:
		return b.Compare(fir.NE, x, identity)
	}
}

// Combine is x OP y. Max and Min pass over a NaN.
func (o Operator) Combine(b fir.Builder, x, y *mlir.Value) *mlir.Value {
	switch t := x.Type; {
	case o == Eqv:
		return b.Convert(b.Compare(fir.EQ, b.Convert(x, fir.I1), b.Convert(y, fir.I1)), t)
	case fir.IsLogical(t):
		return b.Convert(b.Binary(o.Operation(t), b.Convert(x, fir.I1), b.Convert(y, fir.I1)), t)
	case fir.IsInteger(t):
		return b.Binary(o.Operation(t), x, y)
	default:
		return b.Value(o.Operation(t), t, mlir.Values(x, y), mlir.Named("fastmath", "#arith.fastmath<contract>"))
	}
}
