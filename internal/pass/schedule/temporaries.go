package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/rt"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// shareArgumentCopies puts in the arena the contiguous copy of a section that a whole team passes to a routine. One
// thread makes it, and would else use its own stack, which the others cannot reach.
func shareArgumentCopies(c *pass.Context, function *mlir.Op) {
	var copies []*mlir.Op
	for _, call := range function.Collect(fir.CallOp) {
		for _, v := range call.Operands {
			for ; v != nil && acc.CallLevels(call)&^acc.Gang != 0; v = analysis.Base(v) {
				if v.DefinedBy(hlfir.CopyInOp) && !slices.Contains(copies, v.Def) {
					copies = append(copies, v.Def)
				}
			}
		}
	}
	for _, op := range copies {
		section, holder := op.Operands[0], op.Operands[1]
		for _, use := range slices.Clone(holder.Uses()) {
			if use.Op.Is(hlfir.CopyOutOp) {
				copyBack(use.Op)
			}
		}
		b := fir.Before(op)
		scattered := b.Compare(fir.EQ, b.Value(fir.IsContiguousBoxOp, fir.I1, mlir.Values(section)), b.Int(0, fir.I1))
		packed := b.If(scattered, func(b fir.Builder) []*mlir.Value {
			b.Call("accord_dev_copy_in", nil, rt.Site(c, b, op, "", 0, 0), b.Zero(fir.Ptr), b.Int(0, fir.I64),
				b.Convert(holder, fir.Ptr), b.Convert(section, fir.Box("none")))
			return mlir.Values(b.Rebox(b.Load(holder), section.Type, nil))
		}, func(fir.Builder) []*mlir.Value { return mlir.Values(section) })
		op.Replace(packed[0], scattered)
	}
}

func copyBack(op *mlir.Op) {
	fir.Before(op).When(op.Operands[1], func(b fir.Builder) {
		section := b.Absent(fir.Box("none")) // for an argument that is only read
		if len(op.Operands) > 2 {
			section = b.Convert(op.Operands[2], section.Type)
		}
		b.Call("accord_dev_copy_out", nil, b.Zero(fir.Ptr), b.Convert(op.Operands[0], fir.Ptr), section)
	})
	op.Erase()
}

// freeOnce has one thread free the heap's temporary of a team, such as an array constructor's. An expression that
// took it over would be ended by every thread, so each copies it instead.
func freeOnce(function *mlir.Op) {
	for _, op := range function.Collect(hlfir.AsExprOp) {
		if len(op.Operands) < 2 || marked(op, threadsMark) != nil {
			continue
		}
		variable, owned := op.Operands[0], op.Operands[1]
		if n, known := fir.Constant(owned); known && n == 0 {
			continue
		}
		op.SetOperands(mlir.Values(variable))
		fir.After(op).When(owned, func(b fir.Builder) {
			b.Free(b.Convert(fir.VariableOf(variable).Address(b), "!fir.heap<i8>"))
		})
	}
}
