package auto

import (
	"fmt"
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// ResolveAuto makes each `auto` loop independent, with the private and reduction clauses that it needs, or
// keeps it serial for a reason that names the variable (OpenACC 3.3, 2.9.7).
//
// In `kernels`, a gang, worker or vector clause settles what the compiler cannot see: whether pointers
// overlap, what a procedure does, whether an index array repeats. It overrides no dependence that is seen.
func ResolveAuto(c *pass.Context) {
	r := resolver{c, newCallees(c.Host)}
	for _, loop := range acc.Loops(c.Host.Op) {
		switch {
		case loop.Mode() == acc.Seq:
		case loop.Enclosing("acc.serial") != nil:
			if loop.Mode() == acc.Auto {
				loop.KeepSerial("in a serial construct")
			}
		default:
			if reason := r.unprofitable(loop); reason != "" {
				loop.KeepSerial(reason)
			} else if loop.Mode() == acc.Auto {
				r.resolve(loop)
			}
		}
	}
}

type resolver struct {
	c       *pass.Context
	callees *callees
}

// fewIterations is the most that a loop can have and not be worth a warp, or a launch in each turn of a loop.
const fewIterations = 16

// unprofitable says why an inner loop without a directive is better left to one thread, or is "".
func (r resolver) unprofitable(loop acc.Loop) string {
	outer := acc.Loop{Op: loop.Enclosing("acc.loop")}
	if !loop.Has(acc.Plain) || outer.Op == nil || outer.Mode() == acc.Independent && outer.Levels() == 0 && isTight(loop.Op) {
		return ""
	}
	for outer.Op != nil && outer.Mode() != acc.Independent {
		outer.Op = outer.Enclosing("acc.loop")
	}
	if trips, known := tripCount(loop); known && trips <= fewIterations && len(acc.Loops(loop.Op)) == 0 {
		return "too few iterations"
	}
	if outer.Op == nil {
		return ""
	}
	if outer.Levels()&acc.Vector != 0 {
		return fmt.Sprintf("the loop on line %d has the vector level", outer.Pos().Line)
	}
	if outer.Levels() != 0 || acc.LevelsInside(outer.Op) != 0 {
		return ""
	}
	// Neighbouring lanes should touch neighbouring elements.
	b := examine(outer, r.callees)
	b.references = slices.DeleteFunc(b.references, func(r reference) bool { return !loop.Contains(r.Op) })
	own := 0
	for _, inner := range append(acc.Loops(loop.Op), loop) {
		for _, arg := range inner.Body().Args {
			own = max(own, b.strideOne(b.value(arg).atoms()[0]))
		}
	}
	if across := b.strideOne(b.indices[len(b.indices)-1]); across > 0 && across >= own {
		return fmt.Sprintf("the loop on line %d suits the vector level better", outer.Pos().Line)
	}
	return ""
}

func tripCount(loop acc.Loop) (int64, bool) {
	s, trips := newSymbols(loop.Op), int64(1)
	for dim := range loop.Dimensions() {
		q := s.of(s.value(loop.Body().Args[dim]).atoms()[0])
		span, known := q.most.minus(q.least).constant()
		step, _ := q.step.constant()
		if !known || step == 0 {
			return 0, false
		}
		trips *= max(span/max(step, -step)+1, 0)
	}
	return trips, true
}

func (r resolver) resolve(loop acc.Loop) {
	if loop.Dimensions() == 0 {
		loop.KeepSerial("a branch leaves the loop")
		return
	}
	solveInductions(loop)
	b := examine(loop, r.callees)
	obstacles := b.obstacles
	var clauses []func()
	for _, v := range b.written() {
		found := b.conflicts(v)
		if len(found) > 0 && b.onlyPassed(v, r.callees) {
			found = []obstacle{{"a call may change " + v.Name(), true}}
		} else if len(found) > 0 {
			if clause, reason := r.privatize(loop, b, v); clause != nil {
				b.own[v], clauses = true, append(clauses, clause)
				found = b.conflicts(v)
			} else if reason != "" {
				found = []obstacle{{reason: reason}}
			} else if totals := findTotals(loop, b, v); totals != nil {
				clauses, found = append(clauses, totals...), b.conflicts(v)
			} else if work := isWorkArray(b, v); loop.Has(concurrent) && !work {
				found = nil
			} else if work && r.isLocal(v) && fir.Rank(v.Type) > 0 && len(acc.Loops(loop.Op)) > 0 && len(b.written()) > 1 {
				found[0].reason += "; if it is a work array, add private(" + v.Name() + ")"
			}
		}
		obstacles = append(obstacles, found...)
	}
	trusted := loop.Has(concurrent) || loop.Levels() != 0 && scopeOf(loop.Op).Is("acc.kernels")
	if i := slices.IndexFunc(obstacles, func(o obstacle) bool { return !o.doubt }); i >= 0 {
		loop.KeepSerial(obstacles[i].reason)
		return
	} else if len(obstacles) > 0 && !trusted {
		loop.KeepSerial(obstacles[0].reason)
		return
	} else if len(obstacles) > 0 && !loop.Has(concurrent) {
		r.c.Remarkf(loop.Op, "Loop is taken to be independent, as it has a level clause (%s)", obstacles[0].reason)
	}
	loop.SetMode(acc.Independent)
	for _, add := range clauses {
		add()
	}
}

// privatize finds how each iteration can have its own v, and returns what adds the clause. Without one it may
// have a better reason than the dependence test.
func (r resolver) privatize(loop acc.Loop, b *body, v fir.Variable) (clause func(), reason string) {
	if !v.Declared() || v.Is("optional", "volatile", "pointer", "allocatable") ||
		slices.ContainsFunc(b.references, func(r reference) bool { return r.Atomic && b.outerName(r) == v }) {
		return nil, ""
	}
	private := func() { acc.AddPrivate(loop.Op, v) }
	if !v.IsScalar() {
		if !r.isScratch(b, v) {
			return nil, ""
		}
		return func() {
			private()
			r.c.Remarkf(loop.Op, "Generating implicit private(%s)", v.Name())
		}, ""
	}
	operator, reduces := analysis.Reduction(v, loop.Op)
	if !reduces {
		operator, reduces = flag(v, loop)
	}
	switch {
	case reduces:
		return func() { acc.AddReduction(loop.Op, v, operator) }, ""
	case analysis.ReadsIncoming(v, loop.Op):
		return nil, "loop-carried dependence of " + v.Name()
	case !r.neededAfter(v, loop):
		return private, ""
	}
	inner, sets := settingNest(v, loop)
	if !sets {
		return nil, fmt.Sprintf("the last value of %s is needed, and not every iteration sets it", v.Name())
	}
	return func() {
		skipIfEmpty(loop, inner)
		acc.AddPrivate(loop.Op, v).SetAttr(acc.LastValue, mlir.Unit)
	}, ""
}

// flag recognizes a logical that the loop only sets to one value: `if (x(i) < 0) found = .true.`.
func flag(v fir.Variable, loop acc.Loop) (acc.Operator, bool) {
	var operator acc.Operator
	for _, access := range analysis.AccessesTo(v, loop.Op) {
		if !isStore(access.Op) || !fir.IsLogical(fir.Inner(v.Type)) || !access.Op.Operands[0].DefinedBy("fir.convert") {
			return "", false
		}
		value, known := fir.Constant(access.Op.Operands[0].Def.Operands[0])
		found := acc.Or
		if value == 0 {
			found = acc.And
		}
		if !known || operator != "" && operator != found {
			return "", false
		}
		operator = found
	}
	return operator, operator != ""
}

// neededAfter reports whether anything may read the value that the loop leaves in the scalar v.
func (r resolver) neededAfter(v fir.Variable, loop acc.Loop) bool {
	for op := loop.Parent(); !op.Is("func.func"); op = op.Parent() {
		if clause, own := acc.Privatizer(op, v); own {
			return clause.Has(acc.LastValue) || clause.Is("acc.reduction") || analysis.LiveAfter(v, loop.Op, op)
		}
		// acc-private-scalars makes a temporary private to a loop that the user calls independent.
		temporary := op.Is("acc.loop") && acc.Loop{Op: op}.Mode() == acc.Independent && !analysis.ReadsIncoming(v, op) &&
			slices.ContainsFunc(analysis.AccessesTo(v, op), func(access analysis.Access) bool { return access.Read })
		if temporary || v.DefinedIn(op) && r.isLocal(v) {
			return analysis.LiveAfter(v, loop.Op, op)
		}
	}
	if analysis.IsDoIndex(v, loop.Op) { // it is private to the construct
		return analysis.LiveAfter(v, loop.Op, scopeOf(loop.Op)) || r.isLocal(v) && analysis.LiveAfter(v, loop.Op, loop.Enclosing("func.func"))
	}
	return !r.isLocal(v) || analysis.LiveAfter(v, loop.Op, loop.Enclosing("func.func"))
}

// isLocal reports whether only the statements of this procedure can see the variable's value, and only in
// this call. flang makes globals of the main program's arrays.
func (r resolver) isLocal(v fir.Variable) bool {
	if v.Is("target", "internal_assoc", "volatile", "asynchronous") || v.Storage() != nil ||
		slices.ContainsFunc(v.Uses(), func(use mlir.Use) bool { return fir.IsDeclare(use.Op) }) { // an associate name
		return false
	}
	origin := analysis.Origin(v.Value)
	if analysis.Root(v.Value) != v || !origin.DefinedBy("fir.address_of") {
		return analysis.Root(v.Value) == v && origin.DefinedBy("fir.alloca")
	}
	return v.Global() == "_QFE"+v.Name() && !slices.ContainsFunc(r.c.Host.Op.Collect("fir.address_of"), func(op *mlir.Op) bool {
		return op != origin.Def && op.Attr("symbol").Text() == v.Global()
	})
}

// settingNest reports whether either all iterations of a loop set v or none does anything, which is so when
// one of the inner loops that it lists is empty.
func settingNest(v fir.Variable, loop acc.Loop) (inner []acc.Loop, sets bool) {
	for at := loop; !analysis.AlwaysSets(v, at.Op); {
		at.Op = at.Body().Last.Prev
		if !at.Is("acc.loop") || !isTight(at.Op) || at.Dimensions() == 0 ||
			slices.ContainsFunc(at.Operands[:3*at.Dimensions()], func(bound *mlir.Value) bool { return !analysis.Invariant(bound, loop.Op, isWhole) }) {
			return nil, false
		}
		inner = append(inner, at)
	}
	return inner, true
}

// isWhole limits the loads that move ahead of a loop to those that cannot fail.
func isWhole(_ *mlir.Op, place analysis.Place) bool { return !place.Is("optional") && !place.Part }

// skipIfEmpty gives a loop no iterations when one of the inner loops has none.
func skipIfEmpty(loop acc.Loop, inner []acc.Loop) {
	b, values := fir.Before(loop.Op), mlir.ValueMap{}
	for _, nested := range inner {
		for dim := range nested.Dimensions() {
			ahead := func(v *mlir.Value) *mlir.Value { return analysis.Recompute(b.Builder, v, loop.Op, values) }
			from, to, by := nested.Bounds(dim)
			runs := b.Compare(fir.GT, b.Trips(ahead(from), ahead(to), ahead(by)), b.Index(0))
			first, last, step := loop.Bounds(0)
			loop.SetOperand(loop.Dimensions(), b.Select(runs, last, b.Sub(first, step)))
		}
	}
}
