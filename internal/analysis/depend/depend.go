// Package depend proves that the iterations of a loop do not meet in memory. The memory analysis says which accesses
// may overlap at all; this package compares the subscripts of those that start from the same storage.
package depend

import (
	"fmt"
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Obstacle is a reason not to run a loop's iterations at once. The zero value is none.
type Obstacle struct {
	Reason string
	Doubt  bool // it comes from what the compiler cannot see, not from what it sees
}

// Body is what one loop does to memory, apart from what each iteration has to itself.
type Body struct {
	*symbols
	indices []atom
	all     []reference                  // in order
	named   map[fir.Variable][]reference // by the name that the loop uses; the zero variable has those without one
	written []fir.Variable
	groups  map[analysis.Location][]*group
	own     map[fir.Variable]bool // the variables that are to be private or reductions
	totals  map[string]bool       // the same for elements and components, by the name of their address
	budget  int                   // of comparisons
	// assignsOnce says that no statement assigns an element in two iterations.
	assignsOnce bool
	trustsNames bool
}

// Examine collects the accesses of an acc.loop or a fir.do_loop.
func Examine(m *analysis.Memory, loop *mlir.Op) *Body {
	b := &Body{symbols: newSymbols(m, loop), named: map[fir.Variable][]reference{}, groups: map[analysis.Location][]*group{},
		own: map[fir.Variable]bool{}, totals: map[string]bool{}}
	b.Across(loop.Body().Args)
	private := map[fir.Variable]bool{}
	for _, clause := range acc.PrivateClauses(loop) {
		private[clause.Variable()] = true
	}
	isWritten := map[fir.Variable]bool{}
	for _, access := range b.ix.All {
		var v fir.Variable
		if access.Address != nil {
			v = analysis.PlaceOf(access.Address, loop).Variable
		}
		if access.Kind == analysis.Local && access.Value.DefinedIn(loop) || private[v] && access.Kind != analysis.Pointee {
			continue
		}
		r := b.reference(access)
		b.all, b.named[v] = append(b.all, r), append(b.named[v], r)
		if b.join(v, r); r.Write && v.Value != nil && !isWritten[v] {
			isWritten[v], b.written = true, append(b.written, v)
		}
	}
	b.budget = minimumBudget + budgetPerAccess*len(b.ix.All)
	return b
}

// The comparisons that one loop may take. Ordinary loops need a few for each variable.
const (
	minimumBudget   = 20000
	budgetPerAccess = 20
)

// Across makes the test one of iterations that differ in some of these indices, in place of the loop's own.
func (b *Body) Across(indices []*mlir.Value) {
	b.indices = nil
	for _, index := range indices {
		b.indices = append(b.indices, b.value(index).atoms()[0])
	}
}

// Index is the memory analysis of the loop.
func (b *Body) Index() *analysis.Index { return b.ix }

// Varies reports whether an integer may differ from one iteration to another.
func (b *Body) Varies(v *mlir.Value) bool { return b.varies(b.value(v)) }

// Written lists the variables that the loop writes by name, in order.
func (b *Body) Written() []fir.Variable { return slices.Clone(b.written) }

// Own says that each iteration is to have its own v. Accesses by other names still conflict with it.
func (b *Body) Own(v fir.Variable) { b.own[v] = true }

// TrustNames says that iterations do not meet by way of different names.
func (b *Body) TrustNames() { b.trustsNames = true }

// SideEffect is the first obstacle among what the loop does without naming a variable.
func (b *Body) SideEffect() Obstacle {
	for _, r := range b.named[fir.Variable{}] {
		if r.Write && r.Kind >= analysis.Escaped {
			return Obstacle{describe(r.Op), true}
		}
	}
	return b.Conflict(fir.Variable{})
}

// describe words what an operation with unknown effects is.
func describe(op *mlir.Op) string {
	switch name := fir.Callee(op); {
	case strings.HasPrefix(name, "_FortranAio"):
		return "input or output in the loop"
	case strings.HasPrefix(name, "_FortranAStop"):
		return "STOP in the loop"
	case strings.HasPrefix(name, "_FortranA"):
		return "call to the Fortran library's " + strings.TrimPrefix(name, "_FortranA")
	case name != "":
		return "call to " + fir.SourceName(name) + ", which may have side effects"
	case analysis.IsUserCall(op):
		return "call to a procedure that only run time knows"
	}
	return "side effects in the loop"
}

// First is the first of all obstacles.
func (b *Body) First() Obstacle {
	found := b.SideEffect()
	for _, v := range b.written {
		if found.Reason == "" {
			found = b.Conflict(v)
		}
	}
	return found
}

// FirstInStatement is First for the loop of an array statement or a FORALL, in which Fortran forbids one
// assignment to set an element twice.
func (b *Body) FirstInStatement() Obstacle {
	b.assignsOnce = true
	return b.First()
}

// Conflict is the obstacle that the writes by the name of v raise, if any. One that is seen comes before a doubt.
func (b *Body) Conflict(v fir.Variable) (doubt Obstacle) {
	done := map[*group]bool{}
	for _, r := range b.named[v] {
		g := b.groupOf(v, r)
		if !r.Write || done[g] {
			continue
		}
		done[g] = true
		for _, other := range b.overlapping(g) {
			switch found := b.compareGroups(g, other); {
			case found.Reason != "" && !found.Doubt:
				return found
			case doubt.Reason == "":
				doubt = found
			}
		}
	}
	return doubt
}

func (b *Body) overlapping(g *group) (others []*group) {
	seen := map[analysis.Location]bool{}
	for _, access := range b.ix.To(g.first().Location) {
		if !seen[access.Location] {
			seen[access.Location], others = true, append(others, b.groups[access.Location]...)
		}
	}
	return others
}

func (b *Body) compareGroups(writes, others *group) Obstacle {
	write, other := writes.first(), others.first()
	// An inner loop of a parallel construct has its threads already. Spreading its atomics as well would only
	// change their order, and with it the rounding of a sum or the values that are captured.
	mayReorder := b.loop.Enclosing(acc.ParallelOp) == nil || b.loop.Enclosing(acc.LoopOp) == nil
	switch {
	case write.Atomic && other.Atomic && mayReorder, b.own[writes.variable] && writes.variable == others.variable:
		return Obstacle{}
	case writes.base != "" && writes.base == others.base:
		return b.compare(writes.tree(b), others.tree(b))
	case b.trustsNames:
		return Obstacle{}
	case write.Address == nil:
		return Obstacle{fmt.Sprintf("%s may write %s", calleeOf(write), write.name()), write.Kind != analysis.Global}
	case other.Address == nil:
		return Obstacle{fmt.Sprintf("%s may use %s", calleeOf(other), write.name()), true}
	case write.name() == other.name():
		return Obstacle{fmt.Sprintf("the targets of %s may overlap", write.name()), true}
	}
	return Obstacle{fmt.Sprintf("%s and %s may overlap", write.name(), other.name()), write.Object != other.Object || write.Target}
}

func calleeOf(r reference) string {
	if name := fir.Callee(r.Op); strings.HasPrefix(name, "_Q") {
		return fir.SourceName(name)
	}
	return "a call"
}

// compare halves two sets of references until their hulls are apart, or two single ones meet.
func (b *Body) compare(writes, others *hull) Obstacle {
	if writes.address != "" && writes.address == others.address && b.totals[writes.address] {
		return Obstacle{}
	}
	if b.budget--; b.budget < 0 {
		return Obstacle{"too many different subscripts of " + writes.name(), true}
	}
	meet, indirect := b.mayMeet(writes.reference, others.reference)
	switch {
	case !meet:
		return Obstacle{}
	case writes.size >= others.size && writes.size > 1:
		if found := b.compare(writes.halves[0], others); found.Reason != "" {
			return found
		}
		return b.compare(writes.halves[1], others)
	case others.size > 1:
		if found := b.compare(writes, others.halves[0]); found.Reason != "" {
			return found
		}
		return b.compare(writes, others.halves[1])
	case indirect && !others.Read && b.assignsOnce && writes.Op == others.Op:
		return Obstacle{}
	case indirect && !others.Read:
		return Obstacle{"iterations may assign the same element of " + writes.name(), true}
	case writes.Assumed:
		return Obstacle{fmt.Sprintf("%s may change %s", calleeOf(writes.reference), writes.name()), true}
	case indirect:
		return Obstacle{Reason: "possible loop-carried dependence of " + writes.name()}
	}
	return Obstacle{Reason: "loop-carried dependence of " + writes.name()}
}

// mayMeet reports whether two different iterations may reach one place by two references with the same base, and
// whether that is for want of knowing a subscript.
func (b *Body) mayMeet(write, other reference) (meet, indirect bool) {
	p := b.prover(write, other)
	for known := -1; known < len(p.same); {
		known = len(p.same)
		for i, step := range write.steps[:min(len(write.steps), len(other.steps))] {
			if step.component != other.steps[i].component && step.component != "" && other.steps[i].component != "" {
				return false, false
			}
			if step.component != other.steps[i].component || len(step.subscripts) != len(other.steps[i].subscripts) {
				break
			}
			for k, subscript := range step.subscripts {
				difference := subscript.at.minus(p.other(other.steps[i].subscripts[k].at))
				if p.differ(difference) {
					return false, false
				}
				for _, index := range b.indices {
					if !slices.Contains(p.same, index) && p.pins(difference, index) {
						p.same = append(p.same, index)
					}
				}
				indirect = indirect || !subscript.whole && b.unanalyzed(subscript.at)
			}
		}
	}
	return len(p.same) < len(b.indices) || len(b.indices) == 0, indirect
}

// unanalyzed reports whether a subscript varies in a way that is not known, or by a factor that may be 0.
func (b *Body) unanalyzed(p poly) bool {
	return slices.ContainsFunc(p.atoms(), func(a atom) bool {
		factor, _, linear := p.linear(a)
		_, known := factor.constant()
		return b.of(a).varies && (b.of(a).step == nil || !linear || !known)
	})
}
