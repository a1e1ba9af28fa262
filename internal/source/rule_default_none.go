package source

import (
	"fmt"
	"slices"

	"accord/internal/diag"
)

// defaultNone lets default(none) pass a scalar that no clause names, as nvfortran does, with a
// warning. flang also wants a clause for a constant, and for what DECLARE or CUDA Fortran has put on the device.
// The rule drops default(none), so that a scalar may still turn out to be private or a reduction.
// Arrays and derived types stay errors.
func defaultNone(u *unit) {
	for s := range u.each(computeKinds...) {
		if !slices.ContainsFunc(s.clauses("default"), func(c clause) bool { return c.is(2, "none") }) {
			continue
		}
		named := map[string]bool{}
		name := func(d *stmt) {
			for _, item := range d.items(slices.Concat(dataClauses, []string{"private", "firstprivate", "reduction"})...) {
				named[item.at(0)] = true
			}
		}
		for p := s; p != nil; p = p.within("acc data") {
			name(p)
		}
		for _, inner := range u.body(s) {
			if inner.sentinel == "acc" {
				name(inner)
			} else if inner.kind == "do" {
				named[inner.control().variable.at(0)] = true
			}
		}
		var scalars, others []tokens
		excused := false
		for _, inner := range u.body(s) {
			for i, t := range inner.tokens {
				if inner.sentinel != "" || named[t.word] || !inner.isReference(i) || inner.isKeyword(i) {
					continue
				}
				switch v := inner.scope.symbol(t.word); {
				case v != s.scope.symbol(t.word):
				case v.is("parameter") || v.is(cudaAttributes...) || v.isDeclared():
					excused = true
				case v.isPlainScalar():
					named[t.word], scalars = true, append(scalars, code(t.text))
				case v.isVariable() && v.scope.unit == u && (v.shape != nil || inner.is(i+1, "%")):
					named[t.word], others = true, append(others, code(t.text))
				}
			}
		}
		if len(scalars) == 0 && !excused {
			continue
		}
		s.dropClauses("default")
		if len(others) > 0 {
			u.report(diag.Error, s, fmt.Sprintf("default(none) is given, and no clause names %s", list(others)), "add a data clause")
		} else if len(scalars) > 0 {
			u.report(diag.Warning, s, fmt.Sprintf("default(none) is given, and no clause names %s", list(scalars)),
				"a scalar is treated as it is without default(none)")
		}
	}
}

// isDeclared reports whether a DECLARE directive may map the symbol: by its name, or as a part of a common block.
func (s *symbol) isDeclared() bool {
	return s != nil && slices.ContainsFunc(s.scope.unit.declared, func(item tokens) bool {
		return item.is(0, s.name) || item.is(0, "/") && s.is("common")
	})
}

// isPlainScalar reports whether the symbol is a declared scalar variable of numeric or logical type.
func (s *symbol) isPlainScalar() bool {
	return s.isVariable() && s.shape == nil && !s.is("pointer", "allocatable") &&
		s.typeSpec.is(0, "integer", "real", "logical", "complex", "double")
}
