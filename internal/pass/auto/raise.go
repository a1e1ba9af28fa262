package auto

import (
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// RaiseLoops makes an acc.loop of each DO and DO CONCURRENT without a directive that may run in parallel: an
// `auto` one of a DO, and an independent one of a DO CONCURRENT. The index is private (OpenACC 3.3, 2.6.1),
// and still gets its final value where later code reads it.
func RaiseLoops(c *pass.Context) {
	symbols := c.Host.Symbols()
	for _, scope := range scopes(c.Host) {
		structure(scope)
		loops := scope.Collect("fir.do_loop", "fir.do_concurrent")
		read := map[*mlir.Op]bool{}
		for _, op := range loops {
			read[op] = indexStore(op) != nil && indexReadAfter(op)
		}
		for _, op := range loops {
			switch {
			case !mayParallelize(op):
			case op.Is("fir.do_concurrent"):
				raiseConcurrent(op, symbols)
			case indexStore(op) != nil:
				raiseDo(op, read[op])
			}
		}
		analysis.EraseDead(scope)
	}
}

// indexStore is the operation with which the body of a Fortran DO loop sets its index, or nil for any other loop.
func indexStore(loop *mlir.Op) *mlir.Op {
	if !loop.Is("fir.do_loop") || len(loop.Body().Args) != 2 || len(loop.Results) != 1 {
		return nil
	}
	store := loop.Body().First
	if !store.Is("fir.store") || store.Operands[0] != loop.Body().Args[1] || !fir.IsInteger(store.Operands[0].Type) {
		return nil
	}
	return store
}

// indexReadAfter reports whether the index's final value is needed. The specification does not promise it to
// the host, which gets it from the outermost loops of `kernels`, where it costs no parallelism.
func indexReadAfter(loop *mlir.Op) bool {
	index, scope := fir.VariableOf(indexStore(loop).Operands[1]), scopeOf(loop)
	if !loop.Next.Is("fir.store") || loop.Next.Operands[0] != loop.Result() {
		return true
	}
	if scope.Is("acc.kernels") && loop.Enclosing("acc.loop", "fir.do_loop", "fir.do_concurrent", "acc.kernels") == scope {
		scope = scope.Enclosing("func.func")
	}
	return analysis.LiveAfter(index, loop.Next, scope)
}

func raiseDo(op *mlir.Op, indexRead bool) {
	b, store := fir.Before(op), indexStore(op)
	t := store.Operands[0].Type
	first, last, step := narrow(b, op.Operands[0], t), narrow(b, op.Operands[1], t), narrow(b, op.Operands[2], t)
	loop := newLoop(b, acc.Auto, mlir.Values(first), mlir.Values(last), mlir.Values(step))
	inside := fir.Before(loop.Body().Last)
	inside.Inline(op.Regions[0], inside.Convert(loop.Body().Args[0], fir.Index), loop.Body().Args[0])
	store.MoveBefore(loop.Body().First)
	acc.AddPrivate(loop.Op, fir.VariableOf(store.Operands[1]))
	if !indexRead {
		op.Next.Erase()
	}
	op.Replace(b.FinalIndex(first, last, step))
	sinkStorage(loop)
}

// narrow is a loop bound in the index's type, from which flang widened it.
func narrow(b fir.Builder, bound *mlir.Value, t mlir.Type) *mlir.Value {
	if n, known := fir.Constant(bound); known {
		return b.Int(n, t)
	}
	if bound.DefinedBy("fir.convert") && bound.Def.Operands[0].Type == t {
		return bound.Def.Operands[0]
	}
	return b.Convert(bound, t)
}

// sinkStorage gives each iteration its own BLOCK variables and temporaries, whose storage flang makes once.
func sinkStorage(loop acc.Loop) {
	for _, v := range loop.Captures() {
		if v.DefinedBy("fir.alloca") && len(v.Def.Operands) == 0 &&
			!slices.ContainsFunc(v.Uses(), func(use mlir.Use) bool { return !loop.Contains(use.Op) }) {
			mlir.After(loop.Body().First).Insert(v.Def)
		}
	}
}

var concurrentOperators = map[string]acc.Operator{"add": acc.Add, "multiply": acc.Mul, "max": acc.Max, "min": acc.Min,
	"and": acc.And, "or": acc.Or, "eqv": acc.Eqv, "neqv": acc.Neqv, "iand": acc.IAnd, "ior": acc.IOr, "ieor": acc.IEor}

// concurrent marks a loop that was a DO CONCURRENT: acc-resolve-auto looks only at its scalars and work arrays.
const concurrent = "accord.concurrent"

func raiseConcurrent(op *mlir.Op, symbols map[string]*mlir.Op) {
	b, inner := fir.Before(op), op.Body().Last
	locals, reductions := inner.Segment(3), inner.Segment(4)
	for _, v := range slices.Concat(locals, reductions) {
		if !fir.VariableOf(v).Declared() {
			return
		}
	}
	for _, setup := range op.Body().Ops() {
		if setup != inner {
			setup.MoveBefore(op)
		}
	}
	loop := newLoop(b, acc.Auto, inner.Segment(0), inner.Segment(1), inner.Segment(2))
	loop.SetAttr(concurrent, mlir.Unit)
	body := inner.Body()
	for i, arg := range body.Args {
		if i < loop.Dimensions() {
			arg.ReplaceUses(loop.Body().Args[i])
			continue
		}
		v := fir.VariableOf(inner.Operands[2*loop.Dimensions()+i])
		for _, use := range arg.Uses() {
			if fir.IsDeclare(use.Op) && slices.Equal(mlir.Types(use.Op.Results), mlir.Types(v.Values())) {
				use.Op.Replace(v.Values()...)
			}
		}
		arg.ReplaceUses(inner.Operands[2*loop.Dimensions()+i])
	}
	for _, statement := range body.Ops() {
		statement.MoveBefore(loop.Body().Last)
	}
	for _, arg := range loop.Body().Args {
		for _, use := range arg.Uses() {
			if store := use.Op.Next; store.Is("fir.store") && store.Operands[0].Def == use.Op {
				acc.AddPrivate(loop.Op, fir.VariableOf(store.Operands[1]))
			}
		}
	}
	for i, v := range locals {
		specifier := symbols[inner.Attr("local_syms").Items()[i].Text()]
		if strings.Contains(string(specifier.Attr("locality_specifier_type")), "local_init") {
			acc.AddImplicit(loop.Op, "acc.firstprivate", "firstprivate", fir.VariableOf(v))
		} else {
			acc.AddPrivate(loop.Op, fir.VariableOf(v))
		}
	}
	for i, v := range reductions {
		acc.AddReduction(loop.Op, fir.VariableOf(v), concurrentOperators[strings.ToLower(inner.Attr("reduce_attrs").Items()[i].Inner())])
	}
	op.Erase()
	sinkStorage(loop)
}
