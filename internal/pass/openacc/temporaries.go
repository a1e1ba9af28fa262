package openacc

import (
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// sinkTemporaries brings into a compute region the compiler's own storage that it uses. That includes the
// tuple through which an internal procedure sees its host's variables: it is filled anew at each call, so
// that the region uses those variables like any others.
func sinkTemporaries(construct *mlir.Op) {
	for _, v := range construct.Captures() {
		name := fir.VariableOf(v).Name()
		if fir.IsRef(v.Type) && fir.IsTuple(fir.Inner(v.Type)) && !v.DefinedBy(fir.AddressOfOp) {
			for _, use := range v.Uses() {
				if construct.Contains(use.Op) {
					use.Op.SetOperand(use.Index, refillTuple(fir.Before(use.Op), v))
				}
			}
		} else if v.DefinedBy(fir.AllocaOp) && (name == "" || strings.HasPrefix(name, ".")) {
			sinkAlloca(v)
		}
	}
}

// sinkAlloca moves storage into the innermost loop or compute construct that holds all its uses.
func sinkAlloca(v *mlir.Value) {
	homes, uses := append([]string{acc.LoopOp}, acc.Computes...), v.Uses()
	home := uses[0].Op.Enclosing(homes...)
	for home != nil && slices.ContainsFunc(uses, func(use mlir.Use) bool { return !home.Contains(use.Op) }) {
		home = home.Enclosing(homes...)
	}
	if home != nil {
		v.Def.MoveBefore(home.Body().First)
	}
}

// refillTuple copies a tuple from the variables in it. The host procedure stores each field once, and an
// internal one loads each and declares the variable.
func refillTuple(b fir.Builder, tuple *mlir.Value) *mlir.Value {
	fresh := b.Alloca(fir.Inner(tuple.Type))
	for _, use := range tuple.Uses() {
		if !use.Op.Is(fir.CoordinateOfOp) {
			continue
		}
		field := b.Insert(use.Op.Clone(mlir.ValueMap{tuple: fresh})).Result()
		for _, access := range use.Op.Result().Uses() {
			if access.Op.Is(fir.StoreOp) {
				b.Store(readdress(b.Builder, access.Op.Operands[0]), field)
			} else if declares := analysis.Declarations(access.Op.Result()); len(declares) > 0 {
				b.Store(asField(b, fir.VariableOf(declares[0].Result()), fir.Inner(field.Type)), field)
			} else {
				b.Store(access.Op.Result(), field) // a dummy procedure
			}
		}
	}
	return fresh
}

func asField(b fir.Builder, v fir.Variable, t mlir.Type) *mlir.Value {
	switch {
	case fir.IsBox(t):
		return b.Convert(v.Descriptor(b), t)
	case fir.IsRef(t):
		return b.Convert(v.Raw(), t)
	}
	return v.Value
}
