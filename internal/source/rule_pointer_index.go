package source

import "slices"

// pointerIndex counts an offloaded loop with a plain variable, if its own is a pointer, an allocatable or an associate
// name. flang crashes on such a loop with a directive, and the index of any other would be shared.
func pointerIndex(u *unit) {
	for s := range u.each("do") {
		if !s.isCountedDo() {
			continue
		}
		name := s.control().variable.at(0)
		v := s.scope.symbol(name)
		if !v.is("pointer", "allocatable", "associate") {
			continue
		}
		own, outer, offloaded := s, s, false
		if d := directiveOf(s); d != nil && d.end != nil {
			own = d
		}
		for p := s; p != nil; p = p.within(slices.Concat(computeKinds, []string{"acc loop"})...) {
			if offloaded = p != s; p.end != nil && p.scope.symbol(name) == v {
				outer = p
			}
		}
		if !offloaded {
			continue
		}
		local := u.freshName(name)
		declareAround(outer, statement(s, "integer(kind(", name, ")) ::", local))
		substitute(u.body(s), code(name), code(local))
		s.replace(s.control().start, s.control().start+1, local)
		if region := own.within(computeKinds...); u.readsOutsideLoops(name, region) {
			own.end.insertAfter(statement(own.end, name, "=", local))
		}
	}
}

// readsOutsideLoops reports whether a region uses a variable outside the loops that it counts.
func (u *unit) readsOutsideLoops(name string, region *stmt) bool {
	if region == nil {
		return false
	}
	counts := func(s *stmt) bool { return s.kind == "do" && s.control().variable.is(0, name) }
	return slices.ContainsFunc(u.body(region), func(s *stmt) bool {
		for p := s; p != nil; p = p.parent {
			if counts(p) {
				return false
			}
		}
		return s.sentinel == "" && s.mentions(name)
	})
}
