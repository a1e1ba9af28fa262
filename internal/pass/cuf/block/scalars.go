package block

import (
	"maps"
	"slices"

	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// findScalars finds the local numbers and logicals whose address goes nowhere, and leaves only plain loads
// and stores of them.
func (k *kernel) findScalars() {
	for _, op := range k.function.Collect(fir.AllocaOp) {
		storage := op.Result()
		uses := storage.Uses()
		var declare *mlir.Op
		if i := slices.IndexFunc(uses, func(u mlir.Use) bool { return fir.IsDeclare(u.Op) }); i >= 0 {
			declare = uses[i].Op
			uses = slices.Delete(uses, i, i+1)
			for _, result := range declare.Results {
				uses = append(uses, result.Uses()...)
			}
		}
		if op.Has(Shared) || !fir.IsTrivial(fir.Inner(storage.Type)) || slices.ContainsFunc(uses, escapes) {
			continue
		}
		for _, use := range uses {
			if b := fir.Before(use.Op); use.Op.Is(hlfir.AssignOp) {
				b.Store(b.Convert(use.Op.Operands[0], fir.Inner(storage.Type)), storage)
				use.Op.Erase()
			} else {
				use.Op.SetOperand(use.Index, storage)
			}
		}
		if declare != nil {
			declare.Erase()
		}
		op.MoveBefore(k.function.Body().First)
		k.scalars[storage] = true
	}
}

func escapes(use mlir.Use) bool {
	stored := use.Op.Is(fir.StoreOp, hlfir.AssignOp) && use.Index == 1 && fir.IsTrivial(use.Op.Operands[0].Type)
	return !stored && !use.Op.Is(fir.LoadOp) || fir.IsVolatile(use.Op.Operands[use.Index].Type)
}

// storedIn visits the scalars that op, or code inside it, stores to.
func (k *kernel) storedIn(op *mlir.Op, visit func(scalar *mlir.Value)) {
	for inner := range op.All() {
		if inner.Is(fir.StoreOp) && k.scalars[inner.Operands[1]] {
			visit(inner.Operands[1])
		}
	}
}

// known maps scalars to the values that they hold at some point.
type known map[*mlir.Value]*mlir.Value

// forwardStores replaces loads by the values last stored, and drops the scalars that nothing loads any more.
// An index such as `i = offset + threadIdx%x` can then be recomputed after a barrier, where LLVM sees its stride.
func (k *kernel) forwardStores() {
	k.forwardIn(k.function.Regions[0], known{})
	for scalar := range k.scalars {
		if uses := scalar.Uses(); !slices.ContainsFunc(uses, func(u mlir.Use) bool { return u.Op.Is(fir.LoadOp) }) {
			for _, use := range uses {
				use.Op.Erase()
			}
			scalar.Def.Erase()
			delete(k.scalars, scalar)
		}
	}
}

func (k *kernel) forwardIn(region *mlir.Region, entry known) {
	if len(region.Blocks) == 0 {
		return
	}
	incoming := map[*mlir.Block]known{region.Blocks[0]: maps.Clone(entry)}
	for _, block := range mlir.Reachable(region.Blocks[0], nil) {
		values := incoming[block]
		forget := func(scalar *mlir.Value) { delete(values, scalar) }
		for _, other := range cycleOf(block) {
			for op := other.First; op != nil; op = op.Next {
				k.storedIn(op, forget)
			}
		}
		for _, op := range block.Ops() {
			switch {
			case op.Is(fir.LoadOp) && values[op.Operands[0]] != nil:
				op.Replace(values[op.Operands[0]])
			case op.Is(fir.StoreOp) && k.scalars[op.Operands[1]]:
				values[op.Operands[1]] = op.Operands[0]
			case len(op.Regions) > 0:
				if !op.Is(fir.IfOp, std.ExecuteRegionOp) {
					k.storedIn(op, forget)
				}
				for _, inner := range op.Regions {
					k.forwardIn(inner, values)
				}
				k.storedIn(op, forget)
			}
		}
		for _, next := range block.Successors() {
			if incoming[next] == nil {
				incoming[next] = maps.Clone(values)
			}
			maps.DeleteFunc(incoming[next], func(scalar, v *mlir.Value) bool { return values[scalar] != v })
		}
	}
}

// cycleOf lists the blocks that lie on a way from block back to itself.
func cycleOf(block *mlir.Block) []*mlir.Block {
	return slices.DeleteFunc(mlir.Reachable(block, nil), func(other *mlir.Block) bool {
		return !slices.ContainsFunc(other.Successors(), func(next *mlir.Block) bool {
			return slices.Contains(mlir.Reachable(next, nil), block)
		})
	})
}

// promiseNoWrap says that the arithmetic behind subscripts does not overflow, so that LLVM can widen it.
func promiseNoWrap(function *mlir.Op) {
	seen := map[*mlir.Value]bool{}
	var promise func(v *mlir.Value)
	promise = func(v *mlir.Value) {
		if seen[v] || !fir.IsInteger(v.Type) || !v.DefinedBy(fir.ConvertOp, hlfir.NoReassocOp, arith.AddIOp, arith.SubIOp, arith.MulIOp) {
			return
		}
		if seen[v] = true; len(v.Def.Operands) == 2 {
			fir.NoWrap(v)
		}
		for _, operand := range v.Def.Operands {
			promise(operand)
		}
	}
	for _, op := range function.Collect(hlfir.DesignateOp) {
		for _, operand := range op.Operands {
			promise(operand)
		}
	}
}
