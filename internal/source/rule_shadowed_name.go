package source

import (
	"maps"
	"slices"
	"sync"
)

// shadowedName renames what ASSOCIATE, SELECT TYPE or BLOCK declares inside an OpenACC construct,
// if the name means something outside as well. flang would take it for the outer variable.
func shadowedName(u *unit) {
	undeclared := sync.OnceValue(u.undeclaredNames)
	for _, sc := range slices.Backward(u.scopes) {
		s := sc.opener
		if !sc.isKind("associate", "select", "block") || s.end == nil || s.within(computeKinds...) == nil && s.within("acc loop") == nil {
			continue
		}
		if s.is(1, "type", "rank") && s.isName(3) && s.is(4, ")") {
			name := u.freshName(s.at(3))
			substitute(u.body(s), s.sub(3, 4), code(name))
			s.replace(3, 3, name, "=>")
			continue
		}
		for _, old := range slices.Sorted(maps.Keys(sc.symbols)) {
			if !sc.symbols[old].isVariable() || sc.host.symbol(old) == nil && !undeclared()[old] {
				continue
			}
			name := u.freshName(old)
			substitute(u.body(s), code(old), code(name))
			for i := range s.tokens {
				if s.at(i) == old && s.is(i+1, "=>") {
					s.replace(i, i+1, name)
				}
			}
		}
	}
}

// undeclaredNames returns the names that the file uses with no declaration. Variables of implicit type are among them.
func (u *unit) undeclaredNames() map[string]bool {
	names := map[string]bool{}
	for _, s := range u.stmts {
		for i, t := range s.tokens {
			if !names[t.word] && s.isReference(i) && s.scope.symbol(t.word) == nil {
				names[t.word] = true
			}
		}
	}
	return names
}
