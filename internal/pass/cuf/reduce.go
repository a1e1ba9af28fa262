package cuf

import (
	"slices"
	"strings"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
)

// reduceOnDevice turns the reduction of a whole device array, or of an expression of such, into a kernel loop.
func reduceOnDevice(op *mlir.Op) {
	t, elemental := op.Result().Type, op.Operands[0].Def
	if len(op.Operands) > 1 || t != fir.F32 && t != fir.F64 && t != fir.I32 && t != fir.I64 || !elemental.Is(hlfir.ElementalOp) ||
		op.Enclosing(hlfir.ElementalOp, hlfir.WhereOp, hlfir.ForallOp) != nil || len(op.Operands[0].Uses()) > 2 {
		return
	}
	captures := elemental.Captures()
	if !slices.ContainsFunc(captures, isDeviceOnly) || len(elemental.Collect(fir.CallOp)) > 0 || slices.ContainsFunc(captures, func(v *mlir.Value) bool {
		return fir.IsExpr(v.Type) || fir.IsMemory(v.Type) && dataSpace(v) < device
	}) {
		return
	}
	b := fir.Before(op)
	operator, accumulated := intrinsicReductions[op.Name], t
	ordered := fir.IsReal(t) && operator != acc.Add
	if ordered {
		accumulated = fir.IntegerOfBits(fir.Bits(t))
	}
	total := b.Declare(strings.TrimPrefix(op.Name, "hlfir."), b.Temporary(accumulated), nil).Value
	b.Store(operator.Identity(b, accumulated), total)
	rank := len(elemental.Body().Args)
	var ones, extents []*mlir.Value
	for dim := rank - 1; dim >= 0; dim-- {
		ones = append(ones, b.Index(1))
		extents = append(extents, b.Value(hlfir.GetExtentOp, fir.Index, elemental.Operands[:1], mlir.Named("dim", mlir.IntAttr(int64(dim), fir.Index))))
	}
	operands, segments := mlir.Segments(nil, nil, nil, ones, extents, ones, mlir.Values(total))
	loop := b.Op(cufir.KernelOp, operands, nil, segments, mlir.Named("reduceAttrs", mlir.ListAttr(mlir.Attr("#fir.reduce_attr<"+operator+">"))))
	body := loop.AddRegion().AddBlock(mlir.Types(ones)...)
	inner, element := fir.AtEnd(body, op.Loc), elemental.Body().Last.Operands[0]
	indices := slices.Clone(body.Args)
	slices.Reverse(indices)
	inner.Inline(elemental.Regions[0], indices...)
	if ordered {
		element = operator.Key(inner, element)
	}
	inner.Store(operator.Combine(inner, inner.Load(total), element), total)
	inner.Op(fir.EndOp, nil, nil)
	result := b.Load(total)
	if ordered {
		result = operator.FromKey(b, result, t)
	}
	op.Replace(result)
	for _, use := range elemental.Result().Uses() {
		use.Op.Erase()
	}
	elemental.Erase()
}

var intrinsicReductions = map[string]acc.Operator{hlfir.SumOp: acc.Add, hlfir.MaxvalOp: acc.Max, hlfir.MinvalOp: acc.Min}
