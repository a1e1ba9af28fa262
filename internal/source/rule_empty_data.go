package source

import "slices"

// emptyData removes a DATA construct that maps nothing and waits for nothing. flang makes no region of it, and then
// fails on a STOP or a branch inside.
func emptyData(u *unit) {
	for s := range u.each("acc data") {
		if s.end != nil && !slices.ContainsFunc(s.clauses(), func(c clause) bool { return !c.is(0, "if", "async") }) {
			s.remove()
			s.end.remove()
		}
	}
}
