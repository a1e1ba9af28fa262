package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
	"accord/internal/pass/sharing"
)

// RecoverLoops finds the counted loop in an acc.loop that flang made of branches. A loop that is itself
// left early stays as its branches, and runs serially.
func RecoverLoops(c *pass.Context) {
	for _, loop := range acc.Loops(c.Host.Op) {
		depth := nestDepth(loop)
		if loop.Has("unstructured") && loop.Dimensions() == 0 {
			if !recoverNest(loop, depth) {
				if loop.Mode() == acc.Independent && loop.Enclosing(acc.SerialOp) == nil {
					c.Warnf(loop.Op, "this loop runs serially: a branch leaves it, or it has no trip count")
				}
				loop.KeepSerial("a branch leaves the loop")
			}
		}
		joinBlocks(loop.Op)
		loop.RemoveAttr("unstructured", "collapse", "collapseDeviceType")
	}
	sharer := sharing.New(c)
	for _, loop := range acc.Loops(c.Host.Op) {
		if loop.Mode() != acc.Independent || !sharing.ScopeOf(loop.Op).Is(acc.ParallelOp, std.FuncOp) {
			keepIndex(c.Memory(loop.Op), sharer, loop)
		}
	}
}

// keepIndex lets later code read the index after a loop of `kernels` or a sequential loop, as a search does. The
// directive makes it private, but with nvfortran it keeps its value.
func keepIndex(m *analysis.Memory, sharer *sharing.Sharer, loop acc.Loop) {
	scope := sharing.ScopeOf(loop.Op)
	for _, clause := range acc.Clauses(loop.Op, acc.Privates) {
		index := clause.Variable()
		// Outside a region, a variable that other procedures share is not worth a kernel for what is not promised.
		switch {
		case !clause.Implicit() || !sharer.IsNeeded(index, loop.Op):
		case !scope.Is(std.FuncOp) && m.Locate(index.Value).Kind != analysis.Local && !m.ReadAfter(index, loop.Op, scope):
		case loop.Dimensions() == 0:
			clause.Remove()
		case loop.Dimensions() == 1:
			b := fir.After(loop.Op)
			b.Store(b.Convert(b.FinalIndex(loop.Bounds(0)), fir.Inner(index.Type)), index.Value).SetAttr(sharing.FinalIndex, mlir.Unit)
		}
	}
}

func nestDepth(loop acc.Loop) int {
	tiles, _ := loop.Attr(tiled).Int()
	return int(slices.Max(append(loop.Attr("collapse").Ints(), tiles, 1)))
}

// recoverNest recovers up to depth loops. Each inner one becomes a loop of its own, for acc-collapse.
func recoverNest(loop acc.Loop, depth int) bool {
	entry := loop.Body()
	l, ok := fir.MatchBranchLoop(entry)
	if !ok {
		return false
	}
	entry.Region.EraseBlocks(func(block *mlir.Block) bool { return block == l.Header })
	l.Unwind(acc.YieldOp, loop.Loc)
	index := l.SetIndex.Operands[1]
	l.SetIndex.Erase()
	entry.Last.Erase()
	for _, op := range entry.Ops() {
		// flang keeps a step that is not a constant in a temporary, for the latch.
		keepsStep := op.Is(fir.StoreOp) && op.Operands[0] == l.Step && op.Operands[1].DefinedIn(loop.Op)
		if keepsStep {
			op.Erase()
		} else if !op.Is(fir.AllocaOp) {
			op.MoveBefore(loop.Op)
		}
	}
	for _, clause := range acc.PrivateClauses(loop.Op) {
		clause.MoveBefore(loop.Op)
	}
	loop.SetBounds(mlir.Values(l.Lower), mlir.Values(l.Upper), mlir.Values(l.Step))
	fir.AtEnd(entry, l.SetIndex.Loc).Store(entry.AddArg(l.Lower.Type), index)
	for _, op := range l.Body[0].Ops() {
		entry.Insert(op, nil)
	}
	entry.Region.EraseUnreachable()
	if depth > 1 {
		recoverInner(loop, depth-1)
	}
	return true
}

// recoverInner wraps all of the body but the store of the index in a new loop.
func recoverInner(outer acc.Loop, depth int) {
	region := outer.Regions[0]
	l, ok := fir.MatchBranchLoop(outer.Body())
	if !ok || l.Exit.First != l.Exit.Last {
		return
	}
	holder := &mlir.Region{}
	holder.TakeBlocks(region)
	old := holder.Blocks[0]
	b := fir.AtEnd(region.AddBlock(old.Args[0].Type), l.SetIndex.Loc)
	setIndex := old.Args[0].Uses()[0].Op
	b.Insert(setIndex).SetOperand(0, b.Block.Args[0])
	old.Args = nil
	inner := acc.Loop{Op: acc.New(b.Builder, acc.LoopOp)}
	inner.Regions[0].TakeBlocks(holder)
	inner.SetMode(outer.Mode())
	inner.SetAttr(collapsed, mlir.Unit)
	b.Op(acc.YieldOp, nil, nil)
	recoverNest(inner, depth)
	joinBlocks(inner.Op)
	analysis.EraseDead(outer.Op)
}

// collapsed marks a loop that the clause of the loop around it asks to collapse.
const collapsed = "accord.collapsed"
