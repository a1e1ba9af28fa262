package source

import "slices"

// blockDeclare spells a DECLARE in a BLOCK as an empty DATA construct behind a marker, of which the pass
// acc-block-declares makes a DECLARE again. flang would end the mapping with the procedure, and fail if a loop or a
// branch holds the block. Saved variables stay, as their mappings do not end with it.
func blockDeclare(u *unit) {
	for s := range u.each("acc declare") {
		if s.scope.opener == nil || s.scope.opener.kind != "block" {
			continue
		}
		var moved tokens
		s.editClauses(func(c clause) tokens {
			var own []tokens
			kept := slices.DeleteFunc(c.items(), func(item tokens) bool {
				v := s.scope.symbol(item.at(0))
				if v == nil || v.is("save", "parameter") || c.is(0, "link") {
					return false
				}
				own = append(own, item)
				return true
			})
			if own != nil && c.is(0, "device_resident") {
				moved = code(moved, "create(", list(own), ")")
			} else {
				moved = code(moved, c.withItems(own))
			}
			return c.withItems(kept)
		})
		if len(moved) == 0 {
			continue
		}
		u.specificationEnd(s.scope).insertAfter(statement(s, "associate (accord_declare => 0)"),
			directive(s, "data", moved), directive(s, "end data"), statement(s, "end associate"))
		if len(s.tokens) == 1 {
			s.remove()
		}
	}
}
