package fir

import (
	"slices"

	"accord/internal/dialect/arith"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// BranchLoop is a DO loop that flang made of branches, as it does when an EXIT, GOTO, STOP, SELECT CASE or DO WHILE
// stands anywhere inside. The block that enters it stores a trip count and the index's first value, the header
// tests the count, and the latch steps both.
type BranchLoop struct {
	Header, Latch, Exit *mlir.Block
	Body                []*mlir.Block // the first is entered
	SetCount, SetIndex  *mlir.Op
	Lower, Upper, Step  *mlir.Value
}

// MatchBranchLoop finds the loop that a block enters, unless a branch leaves or enters its body. It drops the
// region's unreachable blocks.
func MatchBranchLoop(entry *mlir.Block) (l BranchLoop, ok bool) {
	enter := entry.Last
	if !enter.Is(std.BranchOp) || !enter.Prev.Is(StoreOp) || !enter.Prev.Prev.Is(StoreOp) {
		return l, false
	}
	l.Header, l.SetIndex, l.SetCount = enter.Successors[0], enter.Prev, enter.Prev.Prev
	trips := l.SetCount.Operands[0]
	if !l.Header.Last.Is(std.CondBranchOp) || !l.SetCount.Operands[1].DefinedBy(AllocaOp) || !IsInteger(l.SetIndex.Operands[0].Type) ||
		!trips.DefinedBy(arith.DivSIOp) || !trips.Def.Operands[0].DefinedBy(arith.AddIOp) ||
		!trips.Def.Operands[0].Def.Operands[0].DefinedBy(arith.SubIOp) {
		return l, false
	}
	span := trips.Def.Operands[0].Def.Operands[0].Def
	l.Upper, l.Lower, l.Step = span.Operands[0], span.Operands[1], trips.Def.Operands[1]
	l.Body, l.Exit = mlir.Reachable(l.Header.Last.Successors[0], l.Header), l.Header.Last.Successors[1]
	entry.Region.EraseUnreachable()
	l.Latch = l.soleLatch(entry.Region)
	return l, l.Latch != nil
}

// soleLatch is the one block of the body that returns to the header, if no branch leaves or enters the body.
func (l BranchLoop) soleLatch(region *mlir.Region) (latch *mlir.Block) {
	inBody := func(block *mlir.Block) bool { return slices.Contains(l.Body, block) }
	for _, block := range region.Blocks {
		switch next := block.Successors(); {
		case !inBody(block):
			if block != l.Header && slices.ContainsFunc(next, inBody) {
				return nil
			}
		case block == l.Exit || len(next) == 0 && !block.Last.Is(UnreachableOp):
			return nil
		case slices.Contains(next, l.Header):
			if latch != nil {
				return nil
			}
			latch = block
		}
	}
	return latch
}

// Unwind makes the latch end one iteration with the terminator, and drops the trip count. The caller must have
// erased the header.
func (l BranchLoop) Unwind(terminator string, loc *mlir.Loc) {
	count, tail := l.SetCount.Operands[1], l.Latch.Ops()
	start := slices.IndexFunc(tail, func(op *mlir.Op) bool { return op.Is(LoadOp) && op.Operands[0] == count })
	for _, op := range slices.Backward(tail[start:]) {
		op.Erase()
	}
	mlir.AtEnd(l.Latch, loc).Op(terminator, nil, nil)
	if l.SetCount.Erase(); !count.Used() {
		count.Def.Erase()
	}
}

// IndexStore is the operation with which the body of a Fortran DO loop sets its index, or nil for any other operation.
func IndexStore(loop *mlir.Op) *mlir.Op {
	if !loop.Is(DoLoopOp) || len(loop.Body().Args) != 2 || len(loop.Results) != 1 {
		return nil
	}
	store := loop.Body().First
	if !store.Is(StoreOp) || store.Operands[0] != loop.Body().Args[1] || !IsInteger(store.Operands[0].Type) {
		return nil
	}
	return store
}
