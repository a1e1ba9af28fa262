package source

import (
	"slices"
	"strconv"

	"accord/internal/diag"
)

// privateLocal makes a BLOCK variable of a private character variable, or of one whose type has
// allocatable components. flang can write no recipe for either.
func privateLocal(u *unit) {
	for _, s := range slices.Backward(u.stmts) { // inner loops first, while their clauses hold the user's names
		if s.end == nil || s.kind != "acc loop" && !slices.Contains(computeKinds, s.kind) {
			continue
		}
		var declarations, copies []*stmt
		for _, name := range []string{"private", "firstprivate"} {
			s.editItems([]string{name}, func(item tokens) tokens {
				v := s.scope.symbol(item.at(0))
				if item.find("%") >= 0 || v == nil || v.declared == nil || !v.typeSpec.is(0, "character") && !v.hasAllocatablePart(0) {
					return item
				}
				whole := item.sub(0, 1)
				if name == "firstprivate" && !slices.ContainsFunc(u.body(s), func(s *stmt) bool { return s.assigns(v.name) }) {
					return nil // all can share it
				}
				local := u.freshName(v.name)
				declarations = append(declarations, statement(s, v.declarationOfCopy(whole, local)))
				if name == "firstprivate" && v.is("pointer") {
					copies = append(copies, statement(s, local, "=>", whole))
				} else if name == "firstprivate" {
					copies = append(copies, statement(s, local, "=", whole))
				}
				substitute(u.body(s), whole, code(local))
				return nil
			})
		}
		if len(declarations) == 0 {
			continue
		}
		inside := s
		if isLoopDirective(s) {
			if inside = u.innermost(s); inside == nil {
				continue
			}
			if len(copies) > 0 {
				u.report(diag.Warning, s, "each iteration, not each gang, gets a fresh copy of this firstprivate character or derived-type variable",
					"to carry its value between iterations, write PARALLEL and LOOP as two directives")
			}
		}
		inside.insertAfter(slices.Concat([]*stmt{statement(s, "block")}, declarations, copies)...)
		inside.end.releaseLabel()
		inside.end.insertBefore(statement(inside.end, "end block"))
	}
}

func (s *symbol) hasAllocatablePart(depth int) bool {
	definition := s.derivedType()
	if definition == nil || depth > 8 {
		return false
	}
	for _, component := range definition.symbols {
		if component.is("allocatable") || !component.is("pointer") && component.hasAllocatablePart(depth+1) {
			return true
		}
	}
	return false
}

// declarationOfCopy declares a private copy of the variable, which is known here as original.
func (s *symbol) declarationOfCopy(original tokens, name string) tokens {
	var shape tokens
	if s.shape != nil {
		shape = code("(", s.shape, ")")
	}
	switch {
	case s.is("pointer"):
		return code(s.typeSpec, ", pointer ::", name, shape)
	case s.typeSpec.is(0, "character") && slices.Contains(words(s.typeSpec), ":"):
		return code(s.typeSpec, ", allocatable ::", name, shape)
	case s.typeSpec.is(0, "character"):
		return code("character(len(", original, "), kind(", original, ")) ::", name, boundsOf(original, s))
	case s.typeSpec.is(0, "type", "class"):
		return code("type(", s.typeSpec.inside(1), ") ::", name, boundsOf(original, s))
	}
	return code(s.typeSpec, "::", name, boundsOf(original, s))
}

// boundsOf returns the bounds for a copy of the variable, which the designator names.
func boundsOf(designator tokens, v *symbol) tokens {
	var bounds []tokens
	for i := range v.shape.split(",") {
		dimension := strconv.Itoa(i + 1)
		bounds = append(bounds, code("lbound(", designator, ",", dimension, "):ubound(", designator, ",", dimension, ")"))
	}
	if bounds == nil {
		return nil
	}
	return code("(", list(bounds), ")")
}
