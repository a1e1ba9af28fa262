package source

import "slices"

// useRename makes "use m, x => x_d" hide the module's own x, as it does with nvfortran. By the
// standard both are then called x, and flang refuses every reference. The rule renames that x away.
func useRename(u *unit) {
	for _, sc := range u.scopes {
		for _, whole := range sc.uses {
			if whole.only {
				continue
			}
			var locals, remotes []string
			for _, other := range sc.uses {
				for _, item := range other.items {
					if other.module == whole.module && item.is(1, "=>") {
						locals, remotes = append(locals, item.at(0)), append(remotes, item.at(2))
					}
				}
			}
			for _, name := range locals {
				if module := u.module(whole.module); module != nil && !slices.Contains(remotes, name) {
					if hidden, _ := module.exported(name); hidden != nil && !hidden.is("generic") { // generics merge
						whole.set(whole.tokens, ",", u.freshName(name), "=>", name)
					}
				}
			}
		}
	}
}
