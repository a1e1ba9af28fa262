package source

import "slices"

// cLoc gives TARGET to a variable whose address c_loc takes, as nvfortran asks for none. One that
// another file declares stays flang's to refuse.
func cLoc(u *unit) {
	for _, s := range u.stmts {
		for i := range s.tokens {
			if !s.is(i, "c_loc") || !s.is(i+1, "(") || !s.isReference(i) || s.sentinel != "" {
				continue
			}
			arg := s.inside(i + 1)
			arg = arg.from(arg.find("=") + 1)
			parts := s.scope.parts(arg)
			if s.scope.resolve(arg) == nil || slices.ContainsFunc(parts, func(v *symbol) bool { return v.is("target", "pointer") }) {
				continue
			}
			if v := parts[0]; v.isVariable() && v.declared != nil && v.scope.unit == u {
				v.attributes = append(v.attributes, "target")
				v.declared.insertAfter(statement(v.declared, "target ::", v.name))
			}
		}
	}
}
