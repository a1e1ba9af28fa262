package source

import (
	"fmt"
	"slices"

	"accord/internal/diag"
)

// deviceAssociate writes the selectors of an ASSOCIATE in CUDA device code in place of their names,
// as flang refuses the construct there.
func deviceAssociate(u *unit) {
	for _, s := range slices.Backward(u.stmts) {
		if s.kind != "associate" || s.end == nil || !s.inDeviceProcedure() && s.within(cufKernel) == nil {
			continue
		}
		// Two steps, as a selector may use the outer meaning of another name of the list.
		items := s.inside(1).split(",")
		names := make([]tokens, len(items))
		for i, item := range items {
			names[i] = code(u.freshName(item.at(0)))
			substitute(u.body(s), item.sub(0, 1), names[i])
		}
		for i, item := range items {
			selector := item.from(2)
			if !selector.isDesignator() {
				selector = code("(", selector, ")")
			}
			substitute(u.body(s), names[i], selector)
		}
		for _, item := range items {
			selector := item.from(2)
			varying := selector // a value must stay the same; of a variable, only its subscripts
			if !selector.isDesignator() {
				varying = code("(", selector, ")")
			}
			if u.variesIn(varying, s) || slices.Contains(words(selector), ":") || slices.ContainsFunc(selector.designators(), s.scope.host.mayHaveEffects) {
				u.report(diag.Error, s, fmt.Sprintf("ASSOCIATE in CUDA device code cannot name '%s': it is a section, or it may change in the construct", selector),
					"assign the subscripts or the value to a local variable, or use a pointer")
			}
		}
		s.set("block")
		s.end.replace(1, 2, "block")
	}
}

// variesIn reports whether the construct may change a subscript of the designator, or declares its base.
func (u *unit) variesIn(designator tokens, construct *stmt) bool {
	for _, s := range u.body(construct) {
		if s.scope != construct.scope && s.scope.symbols[designator.at(0)] != nil {
			return true
		}
		for _, used := range designator.from(1).designators() {
			if s.assigns(used.at(0)) {
				return true
			}
		}
	}
	return false
}
