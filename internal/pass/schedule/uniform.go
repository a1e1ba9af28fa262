package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/ops"
	"accord/internal/mlir"
)

// uniformity tells what is the same in all iterations of a row, the last dimension of a parallel loop, from
// what varies.
type uniformity struct {
	loop      acc.Loop
	ix        *analysis.Index
	openLoops bool
	// ops holds the uniform operations, which need to run only once. Those with regions are "open": their
	// control is uniform, and they may hold operations that vary.
	ops       map[*mlir.Op]bool
	variables map[*mlir.Value]bool // of the scalars that the loop writes, by origin
	writes    map[*mlir.Value][]analysis.Access
}

func newUniformity(m *analysis.Memory, loop acc.Loop, copies []private, openLoops bool) *uniformity {
	u := &uniformity{loop: loop, ix: m.In(loop.Op), openLoops: openLoops, variables: map[*mlir.Value]bool{}, writes: map[*mlir.Value][]analysis.Access{}}
	for _, access := range u.ix.All {
		if access.Write && access.Address != nil {
			origin := analysis.Origin(access.Address)
			u.writes[origin] = append(u.writes[origin], access)
		}
	}
	// Only a variable that no iteration takes over from another can be uniform.
	for origin, writes := range u.writes {
		counts := !slices.ContainsFunc(writes, func(write analysis.Access) bool {
			v := write.Op.Operands[0]
			return !write.Op.Is(fir.StoreOp) || !v.DefinedBy(fir.DoLoopOp) && (v.Def != nil || !v.Owner.Parent().Is(fir.DoLoopOp))
		})
		u.variables[origin] = origin.DefinedBy(fir.AllocaOp) && fir.IsTrivial(fir.Inner(origin.Type)) && !writes[0].Target &&
			(counts || origin.DefinedIn(loop.Op) || clauseOf(origin, copies).Is(acc.PrivateOp))
	}
	for changed, closed := true, map[*mlir.Op]bool{}; changed; {
		u.ops, changed = map[*mlir.Op]bool{}, false
		u.visit(loop.Body(), closed)
		for op := range u.ops {
			if op.Is(fir.DoLoopOp) && !u.all(op.Body().Last.Operands) {
				closed[op], changed = true, true
			}
		}
		for origin, writes := range u.writes {
			if u.variables[origin] && slices.ContainsFunc(writes, func(write analysis.Access) bool { return !u.ops[write.Op] }) {
				u.variables[origin], changed = false, true
			}
		}
	}
	return u
}

// clauseOf returns the clause whose copy has this storage, or nil.
func clauseOf(origin *mlir.Value, copies []private) *mlir.Op {
	for _, own := range copies {
		if own.copy != own.original && analysis.Origin(own.copy.Value) == origin {
			return own.clause.Op
		}
	}
	return nil
}

func (u *uniformity) rowIndex() *mlir.Value { return u.loop.Body().Args[u.loop.Dimensions()-1] }

func (u *uniformity) holds(v *mlir.Value) bool {
	if v.Def == nil {
		return v != u.rowIndex() && (!v.DefinedIn(u.loop.Op) || v.Owner == u.loop.Body() || u.ops[v.Owner.Parent()])
	}
	return !v.DefinedIn(u.loop.Op) || u.ops[v.Def]
}

func (u *uniformity) all(values []*mlir.Value) bool {
	return !slices.ContainsFunc(values, func(v *mlir.Value) bool { return !u.holds(v) })
}

func (u *uniformity) visit(block *mlir.Block, closed map[*mlir.Op]bool) {
	for op := block.First; op.Next != nil; op = op.Next {
		if !u.all(op.Operands) || closed[op] || !u.isUniform(op) {
			continue
		}
		u.ops[op] = true
		for _, region := range op.Regions {
			for _, inner := range region.Blocks {
				u.visit(inner, closed)
			}
		}
	}
}

func (u *uniformity) isUniform(op *mlir.Op) bool {
	switch {
	case op.Is(fir.LoadOp):
		address := op.Operands[0]
		return !fir.IsVolatile(address.Type) && (u.variables[analysis.Origin(address)] || !u.ix.Changes(u.ix.Loaded(op)))
	case op.Is(fir.StoreOp, hlfir.AssignOp):
		return u.variables[analysis.Origin(op.Operands[1])] && fir.IsTrivial(op.Operands[0].Type)
	case op.Is(fir.DoLoopOp):
		return u.openLoops
	case op.Is(fir.IfOp):
		// Opening one that holds plain work would only cut a row in more pieces.
		return u.openLoops && len(op.Results) == 0 && (len(op.Collect(fir.DoLoopOp)) > 0 || len(op.Collect(hlfir.DesignateOp)) == 0)
	}
	return ops.IsPure(op) || op.Is(fir.AllocaOp)
}

// follows reports whether v is the row's index plus something uniform.
func (u *uniformity) follows(v *mlir.Value) bool {
	switch {
	case v.DefinedBy(fir.LoadOp):
		writes := u.writes[analysis.Origin(v.Def.Operands[0])]
		return slices.ContainsFunc(writes, func(write analysis.Access) bool { return write.Op.Operands[0] == u.rowIndex() })
	case v.DefinedBy(fir.ConvertOp):
		return u.follows(v.Def.Operands[0])
	case v.DefinedBy(arith.AddIOp, arith.SubIOp):
		x, y := v.Def.Operands[0], v.Def.Operands[1]
		return u.follows(x) && u.isSame(y) || u.follows(y) && u.isSame(x)
	}
	return v == u.rowIndex()
}

// isSame is holds for a value that may be computed under a condition that varies.
func (u *uniformity) isSame(v *mlir.Value) bool {
	return u.holds(v) || v.Def != nil && len(v.Def.Regions) == 0 && u.isUniform(v.Def) &&
		!slices.ContainsFunc(v.Def.Operands, func(operand *mlir.Value) bool { return !u.isSame(operand) })
}

// favoursRows reports whether the open loops mostly use elements that are neighbours along the row. Then it is
// the row, and not they, that should be innermost.
func (u *uniformity) favoursRows() bool {
	score := 0
	for _, element := range u.loop.Collect(hlfir.DesignateOp) {
		subscripts, around := element.Segment(2), element.Enclosing(fir.DoLoopOp)
		varies := func(v *mlir.Value) bool { return !u.isSame(v) }
		switch {
		case !u.loop.Contains(around) || !slices.ContainsFunc(subscripts, varies):
		case u.ops[around] && u.follows(subscripts[0]) && !slices.ContainsFunc(subscripts[1:], varies):
			score++
		default:
			score -= 2
		}
	}
	return score > 0
}
