package openacc

import (
	"fmt"
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// AssignLevels gives each loop its final levels of parallelism, and says so in -Minfo. Of the independent
// loops for which the user chose none, the outermost gets the gangs and the innermost the vector lanes.
func AssignLevels(c *pass.Context) {
	for _, function := range fir.Functions(c.Host) {
		routine, _ := acc.RoutineOf(function)
		assignInside(c, function, routine.Levels)
		for _, loop := range acc.Loops(function) {
			remarkSchedule(c, loop)
		}
	}
}

// outermost lists the loops, compute constructs and routine calls inside op that no other holds.
func outermost(op *mlir.Op) []*mlir.Op {
	var found []*mlir.Op
	for _, region := range op.Regions {
		for _, block := range region.Blocks {
			for inner := block.First; inner != nil; inner = inner.Next {
				if inner.Is("acc.loop") || inner.Is(acc.Computes...) || acc.CallLevels(inner) != 0 {
					found = append(found, inner)
				} else {
					found = append(found, outermost(inner)...)
				}
			}
		}
	}
	return found
}

func assignInside(c *pass.Context, scope *mlir.Op, free acc.Levels) {
	for _, op := range outermost(scope) {
		switch {
		case op.Is("acc.serial"):
			assignInside(c, op, 0)
		case op.Is(acc.Computes...):
			assignInside(c, op, acc.AllLevels)
			if hasOneGang(op) {
				op.SetAttr(acc.OneGang, mlir.Unit)
			} else {
				checkTotals(c, op)
			}
		case op.Is("acc.loop"):
			loop := acc.Loop{Op: op}
			assign(c, loop, free)
			inside := free & loop.Levels().Inside()
			if loop.GangDim() > 1 {
				inside |= free & acc.Gang
			}
			assignInside(c, op, inside)
		case analysis.InDeviceCode(op) && op.Enclosing("acc.serial") == nil && acc.CallLevels(op)&^free != 0:
			c.Errorf(op, "'%s' is a %s routine, and is called inside a loop that already uses that level",
				fir.SourceName(fir.Callee(op)), acc.CallLevels(op).Outermost())
		}
	}
}

func assign(c *pass.Context, loop acc.Loop, free acc.Levels) {
	asked := loop.Levels()
	switch {
	case loop.Mode() == acc.Seq:
		loop.SetLevels(0)
	case loop.Enclosing("acc.serial") != nil:
		loop.KeepSerial("in a serial construct")
	case loop.Mode() == acc.Auto:
		loop.KeepSerial("its iterations are not known to be independent")
	case asked&^free != 0:
		reason := fmt.Sprintf("the %s level is not free here", (asked &^ free).Outermost())
		if routine, _ := acc.RoutineOf(loop.Enclosing("func.func")); !analysis.InDeviceCode(loop.Op) && asked&^routine.Levels != 0 {
			reason = fmt.Sprintf("the procedure is not an '!$acc routine %s'", asked.Outermost())
		}
		if loop.SetLevels(asked & free); loop.Levels() == 0 {
			loop.KeepSerial(reason)
		}
		c.Warnf(loop.Op, "this loop runs as '%s', not '%s': %s", loop.Levels(), asked, reason)
	case asked == 0:
		loop.SetLevels(choose(loop, free&acc.LevelsInside(loop.Op).Outside()))
		if loop.Levels() == 0 && free == 0 && !analysis.InDeviceCode(loop.Op) && loop.Enclosing("acc.loop") == nil {
			loop.KeepSerial("not in a compute construct or a gang, worker or vector routine")
		} else if loop.Levels() == 0 {
			loop.KeepSerial("other loops use every level")
		}
	case asked == acc.Gang && loop.GangDim() == 0 && free&acc.Vector != 0 && isInnermost(loop) && !writesGangState(loop) &&
		len(outermost(loop.Parent())) == 1: // loops side by side must give a gang the same iterations
		loop.SetLevels(acc.Gang | acc.Vector)
	}
}

func choose(loop acc.Loop, free acc.Levels) acc.Levels {
	switch {
	case isInnermost(loop) && free&acc.Gang != 0 && writesGangState(loop):
		return acc.Gang
	case isInnermost(loop) && free&acc.Vector != 0:
		return free.Outermost() | acc.Vector
	}
	return (free &^ acc.Vector).Outermost()
}

// isInnermost reports whether nothing inside the loop can use a level.
func isInnermost(loop acc.Loop) bool {
	return acc.LevelsInside(loop.Op) == 0 &&
		!slices.ContainsFunc(acc.Loops(loop.Op), func(inner acc.Loop) bool { return inner.Mode() == acc.Independent })
}

// writesGangState reports whether the loop writes what belongs to a gang, so that its lanes would race.
func writesGangState(loop acc.Loop) bool {
	construct := loop.Enclosing(acc.Computes...)
	for _, clause := range acc.Clauses(loop.Op, acc.Firstprivates) {
		if construct != nil && clause.Variable().IsScalar() && analysis.LiveAfter(clause.Variable(), loop.Op, construct) {
			return true
		}
	}
	for _, clause := range acc.Clauses(loop.Op, acc.Reductions) { // programs count the gangs by setting one to 1
		if clause.Variable().IsScalar() && analysis.AlwaysSets(clause.Variable(), loop.Op) {
			return true
		}
	}
	return construct != nil && slices.ContainsFunc(acc.PrivateClauses(construct), func(clause acc.Clause) bool {
		_, own := acc.Privatizer(loop.Op, clause.Variable())
		return !own && analysis.WrittenIn(clause.Variable(), loop.Op)
	})
}

func hasOneGang(construct *mlir.Op) bool {
	gangs := acc.Operands(construct, acc.NumGangs)
	if len(gangs) != 1 {
		return false
	}
	n, _ := fir.Constant(gangs[0])
	return n == 1
}

// checkTotals warns where a region reads a reduction across its gangs, which is complete only when it ends.
func checkTotals(c *pass.Context, construct *mlir.Op) {
	for _, loop := range acc.Loops(construct) {
		for _, clause := range acc.Clauses(loop.Op, acc.Reductions) {
			v := clause.Variable()
			if loop.Levels()&acc.Gang == 0 || !v.IsScalar() || v.DefinedIn(construct) || analysis.Shadowed(v, loop.Op, construct.Parent()) {
				continue
			}
			accesses := analysis.AccessesTo(v, construct)
			if analysis.LiveAfter(v, loop.Op, construct) &&
				slices.ContainsFunc(accesses, func(access analysis.Access) bool { return access.Read && !acc.IsClause(access.Op) }) {
				c.Warnf(loop.Op, "'%s' is read later in this region, but its reduction across gangs ends only with the region", v.Name())
				c.Note("end the parallel construct after this loop")
			}
		}
	}
}

func remarkSchedule(c *pass.Context, loop acc.Loop) {
	text := "!$acc loop " + loop.Levels().String()
	if loop.Dimensions() > 1 && loop.Levels() != 0 {
		text += fmt.Sprintf(" collapse(%d)", loop.Dimensions())
	}
	if loop.Reason() != "" {
		text += " (" + loop.Reason() + ")"
	}
	c.Remarkf(loop.Op, "%s", text)
	for _, line := range loop.Attr(merged).Ints() {
		inner := c.Remarks[len(c.Remarks)-1]
		inner.Pos.Line = int(line)
		inner.Text = fmt.Sprintf("!$acc loop %s (collapsed with the loop on line %d)", loop.Levels(), loop.Pos().Line)
		c.Remarks = append(c.Remarks, inner)
	}
	if loop.Has(tiled) {
		c.Remarkf(loop.Op, "The tiled loops are collapsed; tile sizes are not used")
	}
	for _, clause := range acc.Clauses(loop.Op, acc.Reductions) {
		c.Remarkf(loop.Op, "Generating %sreduction(%s:%s)", implicitWord(clause), clause.Operator().Spelling(), clause.Text())
	}
}

func implicitWord(clause acc.Clause) string {
	if clause.Implicit() {
		return "implicit "
	}
	return ""
}
