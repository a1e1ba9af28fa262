package schedule

import (
	"slices"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/arith"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/rt"
	"accord/internal/mlir"
)

// total is one gang's part of a reduction across gangs. The parts meet when the kernel ends, in an order
// that depends only on the launch's size.
type total struct {
	target fir.Variable
	combiner
	part *mlir.Value
}

// combiner adds a part to a reduction's variable.
type combiner struct {
	operator acc.Operator
	keepsNaN bool
}

func (c combiner) combine(b fir.Builder, old, part *mlir.Value) *mlir.Value {
	combined := c.operator.Combine(b, old, part)
	if !c.keepsNaN {
		return combined
	}
	return b.Select(b.Value(arith.CmpFOp, fir.I1, mlir.Values(old, old), mlir.Named("predicate", mlir.IntAttr(fir.UnorderedOrNE, fir.I64))), old, combined)
}

func isCollectable(v fir.Variable) bool {
	if !v.IsScalar() {
		return false
	}
	_, name := libraryType(fir.Inner(v.Type))
	return name != ""
}

// isReducible reports whether the clause's operator applies to its variable, or to each member of it.
func isReducible(clause acc.Clause) bool {
	var suits func(t mlir.Type) bool
	suits = func(t mlir.Type) bool {
		if fir.IsRecord(t) {
			return !slices.ContainsFunc(fir.Members(t), func(member fir.Member) bool { return fir.IsBox(member.Type) || !suits(fir.Element(member.Type)) })
		}
		switch clause.Operator() {
		case acc.Add, acc.Mul:
			return fir.IsInteger(t) || fir.IsReal(t) || fir.IsComplex(t)
		case acc.Max, acc.Min:
			return fir.IsInteger(t) || fir.IsReal(t)
		case acc.IAnd, acc.IOr, acc.IEor:
			return fir.IsInteger(t)
		}
		return fir.IsLogical(t)
	}
	t := clause.Variable().Type
	return !fir.IsPolymorphic(t) && suits(fir.Element(t))
}

// reduce ends a loop's reduction at b. group is the loop's threads or workers, whose copies meet first, or nil.
func (s *scheduler) reduce(b fir.Builder, own private, group *mlir.Op, team rt.Team, inGangLoop bool) {
	if group == nil || own.scalar == nil || !isCollectable(own.original) {
		s.contribute(b, own, nil, inGangLoop, group != nil)
		return
	}
	operator, yield := own.clause.Operator(), group.Body().Last
	yield.SetOperands(append(yield.Operands, b.Load(own.scalar)))
	mine := &mlir.Value{Type: fir.Inner(own.copy.Type), Def: group, Index: len(group.Results)}
	group.Results = append(group.Results, mine)
	after := fir.After(group)
	meeting := after.Scope(func(b fir.Builder) []*mlir.Value {
		if group.Has(workersMark) { // every lane holds its worker's value
			mine = b.Select(b.Compare(fir.EQ, rt.Query(b, "thread", 0), b.Index(0)), mine, operator.Identity(b, mine.Type))
		}
		_, all := collect(b, "accord_dev_reduce_", operator, mine, nil, func(address *mlir.Value) []*mlir.Value {
			return mlir.Values(b.Int(int64(team), fir.I32), address)
		})
		return mlir.Values(all)
	})
	meeting.SetAttr(meetingMark, mlir.Unit)
	s.contribute(after, own, meeting.Result(), inGangLoop, false)
}

// contribute combines a copy, or the value that stands for it, into the variable. Other gangs do so too
// when acrossGangs and the variable is not the gang's own; other threads of the gang do when contended.
func (s *scheduler) contribute(b fir.Builder, own private, value *mlir.Value, acrossGangs, contended bool) {
	operator := combiner{own.clause.Operator(), own.keepsNaN}
	if own.scalar == nil && own.box == nil {
		return // privatize has said why there is no copy
	}
	acrossGangs = acrossGangs && !s.oneGang && !s.c.Memory(s.function).Locate(own.original.Value).OnStack()
	add := func(b fir.Builder, at []*mlir.Value) {
		target, part := at[0], value
		if part == nil {
			part = b.Load(at[1])
		}
		if acrossGangs && s.isKernel() && isCollectable(own.original) && own.original.Block() == s.function.Body() && len(s.totals) < rt.MaxReductionSlots {
			target = s.partOf(own.original, operator)
		} else if acrossGangs || contended {
			combineAtomically(b, operator, target, part)
			return
		}
		b.Store(operator.combine(b, b.Load(target), part), target)
	}
	own.eachElement(b, func(b fir.Builder, original, copy *mlir.Value) { eachNumber(b, mlir.Values(original, copy), add) })
}

func combineAtomically(b fir.Builder, operator combiner, target, part *mlir.Value) {
	update := b.Op(acc.AtomicUpdateOp, mlir.Values(target), nil)
	inner := fir.AtEnd(update.AddRegion().AddBlock(part.Type), b.Loc)
	inner.Op(acc.YieldOp, mlir.Values(operator.combine(inner, inner.Block.Args[0], part)), nil)
}

func (s *scheduler) partOf(target fir.Variable, c combiner) *mlir.Value {
	i := slices.IndexFunc(s.totals, func(t total) bool { return t.target == target && t.combiner == c })
	if i < 0 {
		b, t := fir.AtStart(s.function.Body(), s.function.Loc), fir.Inner(target.Type)
		part := b.Alloca(t)
		b.Store(c.operator.Identity(b, t), part)
		i, s.totals = len(s.totals), append(s.totals, total{target, c, part})
	}
	return s.totals[i].part
}

func (s *scheduler) finishTotals() {
	for slot, t := range s.totals {
		b := fir.Before(s.function.Body().Last)
		part := b.Load(t.part)
		b.Scope(func(b fir.Builder) []*mlir.Value {
			call, all := collect(b, "accord_dev_reduce_gangs_", t.operator, part, []mlir.Type{fir.I32}, func(address *mlir.Value) []*mlir.Value {
				return mlir.Values(address, s.function.Body().Args[0], b.Int(int64(slot), fir.I32))
			})
			b.When(b.Compare(fir.NE, call.Result(), b.Int(0, fir.I32)), func(b fir.Builder) {
				t.target.IfPresent(b, func(b fir.Builder) { b.Store(t.combine(b, b.Load(t.target.Value), all), t.target.Value) })
			})
			return nil
		}).SetAttr(threadsMark, mlir.Unit)
	}
}
