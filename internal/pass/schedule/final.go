package schedule

import (
	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// finalValues prepares, ahead of a loop, for the private scalars that leave a value in their variables. It returns
// what does that after the loop, given whether the caller ran the last iteration.
func (s *scheduler) finalValues(loop acc.Loop, copies []private) func(b fir.Builder, ranLast *mlir.Value) {
	var ix *analysis.Index
	changed := map[*mlir.Op]func(fir.Builder) *mlir.Value{} // by clause
	for _, own := range copies {
		b := fir.Before(loop.Op)
		switch {
		case own.clause.Has(acc.FirstValue):
			first := b.Spill(b.Zero(fir.Inner(own.copy.Type)))
			own.original.IfPresent(b, func(b fir.Builder) {
				value := b.Load(own.original.Value)
				b.Store(value, first)
				b.Store(value, own.copy.Value)
				value.Def.SetAttr(acc.Hint, mlir.Unit) // it may be unset, or another thread may be done already
			})
			changed[own.clause.Op] = func(b fir.Builder) *mlir.Value { return differ(b, b.Load(first), b.Load(own.scalar)) }
		case own.clause.Has(acc.SetValue):
			if ix == nil {
				ix = s.c.Memory(loop.Op).In(loop.Op)
			}
			flag := b.Alloca(fir.I8)
			b.Store(b.Int(0, fir.I8), flag)
			for _, access := range ix.Named(own.copy) {
				if b := fir.After(access.Op); access.Write {
					b.Store(b.Int(1, fir.I8), flag)
				}
			}
			changed[own.clause.Op] = func(b fir.Builder) *mlir.Value { return b.Compare(fir.NE, b.Load(flag), b.Int(0, fir.I8)) }
		}
	}
	return func(b fir.Builder, ranLast *mlir.Value) {
		for _, own := range copies {
			if own.clause.Has(acc.LastValue) {
				own.original.IfPresent(b.Enter(ranLast), func(b fir.Builder) { b.Store(b.Load(own.copy.Value), own.original.Value) })
			} else if test := changed[own.clause.Op]; test != nil {
				// Several threads do this only for a temporary, whose value nothing reads. That is no race to report.
				own.original.IfPresent(b, func(b fir.Builder) {
					b = b.Enter(test(b))
					b.Store(b.Load(own.copy.Value), own.original.Value).SetAttr(acc.Hint, mlir.Unit)
				})
			}
		}
	}
}

// differ compares the bits of two numbers or logicals.
func differ(b fir.Builder, x, y *mlir.Value) *mlir.Value {
	if !fir.IsComplex(x.Type) {
		return b.Compare(fir.NE, toBits(b, x), toBits(b, y))
	}
	part := func(v *mlir.Value, name string) *mlir.Value { return b.Value(name, fir.Inner(v.Type), mlir.Values(v)) }
	return b.Binary(arith.OrIOp, differ(b, part(x, arith.ComplexReOp), part(y, arith.ComplexReOp)), differ(b, part(x, arith.ComplexImOp), part(y, arith.ComplexImOp)))
}
