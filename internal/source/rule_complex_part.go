package source

import (
	"slices"
	"sync"
)

// complexPart writes z%re and z%im with intrinsics in an OpenACC construct, if re or im names something else there.
// flang would take the part for that, and refuse it. An assignment to one part keeps the other.
func complexPart(u *unit) {
	undeclared := sync.OnceValue(u.undeclaredNames)
	for _, s := range u.stmts {
		if s.sentinel != "" || !slices.Contains(words(s.tokens), "%") || s.within(slices.Concat(regionKinds, loopKinds)...) == nil {
			continue
		}
		for i := len(s.tokens) - 1; i >= 0; i-- {
			end := s.designatorEnd(i)
			if !s.isReference(i) || !s.is(end-1, "re", "im") || !s.is(end-2, "%") {
				continue
			}
			z, part := s.sub(i, end-2), s.at(end-1)
			if category := s.scope.category(z); category != "complex" && category != "double" || s.scope.symbol(part) == nil && !undeclared()[part] {
				continue
			}
			parts := map[string]tokens{"re": code("real(", z, ")"), "im": code("aimag(", z, ")")}
			if i != s.action() {
				s.replace(i, end, parts[part])
			} else if s.is(end, "=") {
				parts[part] = s.from(end + 1)
				s.set(s.sub(0, i), z, "= cmplx(", parts["re"], ",", parts["im"], ", kind(", z, "))")
			}
		}
	}
}
