package source

import (
	"fmt"
	"slices"

	"accord/internal/diag"
)

// defaultNone lets default(none) pass a scalar that no clause names, as nvfortran does, with a
// warning, and a named constant, for which flang wants a clause too. It drops default(none), so that the scalar
// may still turn out to be private or a reduction. Arrays and derived types stay errors.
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
		for _, item := range u.declared {
			named[item.at(0)] = true
		}
		for _, inner := range u.body(s) {
			if inner.sentinel == "acc" {
				name(inner)
			} else if inner.kind == "do" {
				named[inner.control().variable.at(0)] = true
			}
		}
		var scalars, others []tokens
		constants := false
		for _, inner := range u.body(s) {
			for i, t := range inner.tokens {
				if inner.sentinel != "" || named[t.word] || !inner.isReference(i) || inner.isKeyword(i) {
					continue
				}
				switch v := inner.scope.symbol(t.word); {
				case v != s.scope.symbol(t.word):
				case v.isPlainScalar():
					named[t.word], scalars = true, append(scalars, code(t.text))
				case v.is("parameter"):
					constants = true
				case v.isVariable() && v.scope.unit == u && !v.is(cudaAttributes...) && (v.shape != nil || inner.is(i+1, "%")):
					named[t.word], others = true, append(others, code(t.text))
				}
			}
		}
		if len(scalars) == 0 && !constants {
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

// isPlainScalar reports whether the symbol is a declared scalar variable of numeric or logical type.
func (s *symbol) isPlainScalar() bool {
	return s.isVariable() && s.shape == nil && !s.is("pointer", "allocatable") && !s.is(cudaAttributes...) &&
		s.typeSpec.is(0, "integer", "real", "logical", "complex", "double")
}
