package source

import (
	"slices"

	"accord/internal/diag"
)

// arrayLoop takes a loop directive that stands before an array assignment, where flang wants a DO.
// KERNELS makes parallel loops of array syntax, so a combined directive becomes that.
func arrayLoop(u *unit) {
	for s := range u.each(loopKinds...) {
		if s.index+1 == len(u.stmts) {
			continue
		}
		next := u.stmts[s.index+1]
		if !slices.Contains([]string{"=", "where", "forall", "where construct", "forall construct"}, next.kind) || next.isScalarAssignment() {
			continue
		}
		if next.end != nil {
			next = next.end
		}
		if next.index+1 < len(u.stmts) {
			if end := u.stmts[next.index+1]; closesLoop(end, s) {
				end.remove()
			}
		}
		switch {
		case s.kind != "acc loop":
			region := "kernels"
			if s.is(0, "serial") {
				region = "serial"
			}
			s.dropClauses("gang", "worker", "vector", "seq", "auto", "independent", "collapse", "tile", "private", "firstprivate", "reduction")
			s.replace(0, 2, region)
			next.insertAfter(directive(next, "end", region))
		case s.has("seq") || s.within(kernelsKinds...) != nil || s.within("acc serial", "acc serial loop") != nil:
			s.remove()
		case s.within(loopKinds...) != nil || s.within(computeKinds...) == nil && !s.has("gang"):
			u.report(diag.Warning, s, "this LOOP directive has no DO loop; the array assignment after it is not spread over threads",
				"write the assignment as a DO loop")
			s.remove()
		default:
			u.report(diag.Error, s, "this LOOP directive has no DO loop, and every gang would run the array assignment after it",
				"write the assignment as a DO loop, or put it in a KERNELS region")
		}
	}
}

// isScalarAssignment reports whether s is an assignment with no whole array and no section in it.
func (s *stmt) isScalarAssignment() bool {
	return s.kind == "=" && !slices.Contains(words(s.tokens), ":") && !slices.ContainsFunc(s.designators(), func(d tokens) bool {
		if _, sure := s.scope.lookup(d.at(0)); !sure || d.find("%") >= 0 || s.scope.symbol(d.at(0)).is("associate") {
			return true
		}
		v := s.scope.resolve(d)
		return len(d) == 1 && v != nil && v.shape != nil
	})
}
