package cuf

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/llvm"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// polls lists the operations at which a thread may be waiting for another: those that can see its writes, in a
// loop with no trip count.
func polls(function *mlir.Op, symbols map[string]*mlir.Op) []*mlir.Op {
	return slices.DeleteFunc(function.Collect(llvm.AtomicRMWOp, llvm.CmpXchgOp, fir.LoadOp, fir.CallOp), func(op *mlir.Op) bool {
		return !seesOthers(op, symbols, map[*mlir.Op]bool{}) || !inOpenLoop(op)
	})
}

func seesOthers(op *mlir.Op, symbols map[string]*mlir.Op, seen map[*mlir.Op]bool) bool {
	switch {
	case op.Is(llvm.AtomicRMWOp, llvm.CmpXchgOp):
		return isRead(op.Result())
	case op.Is(fir.LoadOp):
		return fir.IsVolatile(op.Operands[0].Type)
	case !op.Is(fir.CallOp):
		return false
	case fir.Callee(op) == "accord_dev_fence" || fir.Callee(op) == "accord_cpu_fence":
		return true
	}
	callee := symbols[fir.Callee(op)]
	if callee == nil || seen[callee] || procedureKind(callee) == "" {
		return false
	}
	if seen[callee] = true; callee.Body() == nil {
		return isForeignProcedure(callee)
	}
	return slices.ContainsFunc(slices.Collect(callee.All()), func(inner *mlir.Op) bool { return seesOthers(inner, symbols, seen) })
}

// isRead is false for a value that only goes into a local which nothing reads, as in `old = atomicAdd(...)`.
func isRead(v *mlir.Value) bool {
	return slices.ContainsFunc(v.Uses(), func(use mlir.Use) bool {
		if use.Op.Is(fir.ConvertOp) {
			return isRead(use.Op.Result())
		}
		if !use.Op.Is(hlfir.AssignOp, fir.StoreOp) || !analysis.Origin(use.Op.Operands[1]).DefinedBy(fir.AllocaOp) {
			return true
		}
		return slices.ContainsFunc(analysis.Root(use.Op.Operands[1]).Values(), func(local *mlir.Value) bool {
			return slices.ContainsFunc(local.Uses(), func(use mlir.Use) bool { return !use.Op.Is(hlfir.AssignOp, fir.StoreOp) || use.Index != 1 })
		})
	})
}

func inOpenLoop(op *mlir.Op) bool {
	for ; !op.Is(std.FuncOp); op = op.Parent() {
		comesBack := func(next *mlir.Block) bool { return slices.Contains(mlir.Reachable(next, nil), op.Block) }
		if slices.ContainsFunc(op.Block.Successors(), comesBack) {
			return true
		}
	}
	return false
}
