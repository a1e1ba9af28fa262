package sharing

import (
	"accord/internal/analysis"
	"accord/internal/analysis/depend"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// scratchUse says how a procedure reads an array or a structure.
type scratchUse struct {
	covered bool              // each read lies in a loop whose iterations set what they read
	loops   map[*mlir.Op]bool // the innermost such loop of each read
}

// isOwn reports whether only the statements of the loop's procedure can see a variable's value, and only in this call.
func (s *Sharer) isOwn(v fir.Variable, loop acc.Loop) bool {
	l := s.m.Locate(v.Value)
	return v.Declared() && analysis.Root(v.Value) == v && !s.m.HasEscaped(l) && !s.m.Outlives(l, loop.Enclosing(std.FuncOp))
}

// isScratch reports whether an array or structure is a work space: each iteration sets whatever it reads of
// it, and so does all other code of the procedure, which therefore needs nothing that the loop leaves there.
func (s *Sharer) isScratch(loop acc.Loop, body *depend.Body, v fir.Variable) bool {
	if !s.isOwn(v, loop) || v.Is("optional", "pointer", "allocatable") || !fir.IsPlain(fir.Element(v.Type)) ||
		!body.IsWorkArray(v) || !body.SetsBeforeReading(v) {
		return false
	}
	use, known := s.scratch[v]
	if !known {
		use = s.findCover(v, loop.Enclosing(std.FuncOp))
		s.scratch[v] = use
	}
	for outer := loop.Parent(); outer != nil; outer = outer.Parent() {
		if clause, own := acc.Privatizer(outer, v); use.loops[outer] || own && clause.LeavesValue() {
			return false
		} else if own {
			return s.findCover(v, outer).covered
		}
	}
	return use.covered
}

// findCover looks at the reads of v inside a scope.
func (s *Sharer) findCover(v fir.Variable, scope *mlir.Op) scratchUse {
	use, sets := scratchUse{true, map[*mlir.Op]bool{}}, map[*mlir.Op]bool{}
	for _, access := range s.m.Snapshot(scope).Accesses(v) {
		if !access.Read {
			continue
		}
		loop := access.Op.Parent()
		for ; loop != scope && loop != nil && access.Address != nil; loop = loop.Parent() {
			if _, seen := sets[loop]; !seen && loop.Is(acc.LoopOp, fir.DoLoopOp) && len(loop.Body().Args) > 0 {
				sets[loop] = depend.Examine(s.m, loop).SetsBeforeReading(v)
			}
			if sets[loop] {
				break
			}
		}
		if use.loops[loop] = true; !sets[loop] {
			return scratchUse{}
		}
	}
	return use
}
