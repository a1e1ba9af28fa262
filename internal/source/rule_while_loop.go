package source

import (
	"slices"

	"accord/internal/diag"
)

// whileLoop takes a loop directive off a DO WHILE or an endless DO, on which flang crashes. Such a
// loop has no trip count, so one thread runs it, as with nvfortran.
func whileLoop(u *unit) {
	for s := range u.each(loopKinds...) {
		if loop := u.loopOf(s); loop != nil && s.end != nil && !loop.isCountedDo() && !loop.isConcurrent() {
			u.makeSequential(s, "has no trip count")
		}
	}
}

// makeSequential removes a loop directive, and warns if it had asked for a parallel loop.
func (u *unit) makeSequential(s *stmt, reason string) {
	if !s.has("seq", "auto") && !s.is(0, "serial") {
		u.report(diag.Warning, s, "this loop runs sequentially: it "+reason, "add SEQ to the directive if that is meant")
	}
	if s.kind != "acc loop" {
		if s.is(0, "parallel") {
			s.dropClauses("num_gangs", "num_workers", "vector_length")
			s.replace(0, 1, "serial")
		}
		u.splitCombined(s, false)
		return
	}
	u.keepPrivate(s)
	if s.remove(); s.end.sentinel == "acc" {
		s.end.remove()
	}
}

// keepPrivate sees to what is private to a loop that loses its directive. The construct around it takes the clause,
// unless it has a use of its own for the variable: the loop then gets a BLOCK variable.
func (u *unit) keepPrivate(s *stmt) {
	outer := s.within(append([]string{"acc parallel", "acc serial"}, loopKinds...)...)
	if outer == nil {
		return
	}
	for _, item := range s.items("private") {
		name := item.at(0)
		v := s.scope.symbol(name)
		used := slices.ContainsFunc(u.body(outer), func(other *stmt) bool { return other.sentinel == "" && !s.holds(other) && other.mentions(name) })
		if used && v != nil && v.declared != nil {
			local := u.freshName(name)
			substitute(u.body(s), code(name), code(local))
			s.wrap([]*stmt{statement(s, "block"), statement(s, v.declarationOfCopy(code(name), local))}, statement(s.end, "end block"))
		} else if !slices.ContainsFunc(outer.items("private", "firstprivate", "reduction"), item.equal) && outer.scope.symbol(name) == v {
			outer.addClause("private(", item, ")")
		}
	}
}
