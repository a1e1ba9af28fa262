package source

import "slices"

// selectedName gives a plain associate name to the name of a SELECT TYPE that a compute construct maps.
// flang would lose the type of the guard inside the construct, and stop.
func selectedName(u *unit) {
	for s := range u.each(computeKinds...) {
		for selection := s.within("select"); selection != nil && s.end != nil; selection = selection.within("select") {
			selected := selection.sub(3, 4)
			named := slices.ContainsFunc(s.items(dataClauses...), func(item tokens) bool { return item.withoutSubscripts().equal(selected) })
			if selection.is(1, "type") && named {
				name := u.freshName(selected.at(0))
				substitute(append([]*stmt{s}, u.body(s)...), selected, code(name))
				s.associate(name, selected)
			}
		}
	}
}
