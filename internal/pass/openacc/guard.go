package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/ops"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// GuardClauses keeps a directive whose `if` is false from evaluating its other clauses, which flang does ahead of it. An
// executable directive moves under its condition, with all that only it needs. A construct's body runs either way, so
// there each step that may fail gets the condition: what it would read is zeros, and what it would call is skipped.
func GuardClauses(c *pass.Context) {
	for _, op := range c.Host.Op.Collect(acc.EnterDataOp, acc.ExitDataOp, acc.UpdateOp, acc.WaitOp, acc.InitOp, acc.ShutdownOp, acc.SetOp,
		acc.DataOp, acc.HostDataOp) {
		condition := acc.Operand(op, acc.If)
		if condition == nil {
			continue
		}
		condition = fir.Before(op).Convert(condition, fir.I1)
		for _, clause := range acc.Clauses(op, acc.Data) {
			for _, use := range clause.Result().Uses() {
				if use.Op.Is(acc.Exits...) { // the records come from the entries alone
					use.Op.Erase()
				}
			}
		}
		if op.Is(acc.DataOp, acc.HostDataOp) {
			guardConstruct(c, op, condition)
			continue
		}
		acc.SetOperands(op, acc.If)
		steps, ends := evaluation(op, condition, op.Operands)
		b := fir.Before(op).Enter(condition)
		for _, moved := range slices.Concat(steps, []*mlir.Op{op}, ends) {
			b.Insert(moved)
		}
	}
}

// evaluation lists, in order, the operations of a directive's clauses that serve only the given operands of it, and
// those behind it that end their temporaries.
func evaluation(directive *mlir.Op, condition *mlir.Value, operands []*mlir.Value) (steps, ends []*mlir.Op) {
	own, start := map[*mlir.Op]bool{}, directive.Pos()
	wanted := map[*mlir.Op]bool{}
	want := func(values []*mlir.Value) {
		for _, v := range values {
			if v.Def != nil && v != condition && v.Def.Block == directive.Block {
				wanted[v.Def] = true
			}
		}
	}
	want(operands)
	adjacent := true // no statement ends between op and the directive; flang gives some clauses the line of the last one
	for op := directive.Prev; op != nil && len(wanted) > 0; op = op.Prev {
		if !wanted[op] {
			adjacent = adjacent && (len(op.Results) > 0 && !op.Is(fir.DoLoopOp, fir.IterateWhileOp) || op.Is(hlfir.EndAssociateOp, hlfir.DestroyOp))
			continue
		}
		delete(wanted, op)
		at := op.Pos()
		exclusive := acc.IsClause(op) || (adjacent || at.File == start.File && at.Line >= start.Line) && !fir.IsDeclare(op) && !op.Is(fir.AllocaOp)
		var closing []*mlir.Op
		for _, result := range op.Results {
			for _, use := range result.Uses() {
				switch user := use.Op.AncestorIn(directive.Block); {
				case use.Op.Is(hlfir.EndAssociateOp, hlfir.DestroyOp):
					if !own[use.Op] && !slices.Contains(closing, use.Op) {
						closing = append(closing, use.Op)
					}
				case use.Op == directive:
					exclusive = exclusive && slices.Contains(operands, result)
				case !own[user] && !acc.IsClause(op):
					exclusive = false
				}
			}
		}
		if exclusive {
			own[op], steps, ends = true, append(steps, op), append(ends, closing...)
			want(op.Operands)
			want(op.Captures())
		}
	}
	slices.Reverse(steps)
	return steps, ends
}

func guardConstruct(c *pass.Context, construct *mlir.Op, condition *mlir.Value) {
	clauses := acc.Clauses(construct, acc.Data)
	if construct.Is(acc.HostDataOp) {
		for _, clause := range clauses {
			analysis.UseMember(clause.Operands[0], construct)
		}
	}
	// A region that its condition sends to the host still waits.
	steps, _ := evaluation(construct, condition, slices.Concat(acc.Operands(construct, acc.Data), acc.Operands(construct, acc.Async)))
	for _, op := range steps {
		op.MoveBefore(construct)
	}
	for _, clause := range clauses {
		switch part := clause.Operands[0]; {
		case part.Def == nil || clause.Variable().Declared():
		case slices.Contains(steps, part.Def):
			guardDescriptor(c, part, condition)
		default:
			guardPath(c, part)
		}
	}
	for _, op := range steps {
		switch b := fir.Before(op); {
		case acc.IsClause(op) || len(op.Results) != 1:
		case op.Is(fir.LoadOp):
			if !analysis.CannotFail(op) {
				op.SetOperand(0, orZeros(c, b, condition, op.Operands[0]))
			}
		case fir.IsTrivial(op.Result().Type) && (!ops.IsPure(op) || !analysis.CannotFail(op)):
			op.Replace(b.OrNull(condition, op.Result().Type, func(b fir.Builder) *mlir.Value { return b.Insert(op.Clone(nil)).Result() }))
		}
	}
}

// guardPath serves a member that the construct's body needs too, perhaps in a branch that is not taken: only the steps
// to it can tell whether it is there.
func guardPath(c *pass.Context, part *mlir.Value) {
	var valid *mlir.Value
	steps := stepsTo(part, part.Def.Enclosing(std.FuncOp))
	for i, step := range steps {
		if fir.IsDeclare(step.Def) && fir.VariableOf(step).Is("optional") {
			return // its clause is evaluated only if it is present
		}
		if valid != nil && step.DefinedBy(fir.LoadOp) {
			step.Def.SetOperand(0, orZeros(c, fir.Before(step.Def), valid, step.Def.Operands[0]))
		}
		if i == len(steps)-1 {
			break
		}
		b := fir.After(step.Def)
		if here := leadsToData(b, step); here != nil && valid != nil {
			valid = b.Binary(arith.AndIOp, valid, here)
		} else if here != nil {
			valid = here
		}
	}
	if valid != nil {
		guardDescriptor(c, part, valid)
	}
}

// guardDescriptor makes an allocatable or pointer member one without data, unless the condition holds.
func guardDescriptor(c *pass.Context, part, condition *mlir.Value) {
	if fir.IsHolder(part.Type) && fir.IsMember(part.Def) {
		guarded := orZeros(c, fir.After(part.Def), condition, part)
		part.ReplaceUsesIf(guarded, func(use mlir.Use) bool { return use.Op != guarded.Def })
	}
}

// orZeros is an address if the condition holds, and else that of enough zeros for any descriptor.
func orZeros(c *pass.Context, b fir.Builder, condition, address *mlir.Value) *mlir.Value {
	const symbol, words = "accord_zeros", 64
	t := fir.Array(fir.I64, words)
	if symbols := c.Memory(c.Host.Op).Symbols(); symbols[symbol] == nil {
		symbols[symbol] = fir.NewGlobal(c.Host, symbol, b.Loc, t)
		symbols[symbol].Body().First.Name = fir.ZeroBitsOp
	}
	guarded := b.Select(condition, address, b.Convert(b.AddressOf(symbol, t), address.Type))
	guarded.Def.SetAttr(analysis.Guarded, mlir.Unit)
	return guarded
}
