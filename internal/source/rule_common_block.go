package source

// commonBlock names the members of a common block in its place, as flang cannot find the block in no_create or delete.
// Other clauses keep the block whole, as procedures may divide it in different ways.
func commonBlock(u *unit) {
	for s := range u.each(dataKinds...) {
		s.editItems([]string{"no_create", "delete"}, func(item tokens) tokens {
			for sc := s.scope; sc != nil && item.is(0, "/"); sc = sc.host {
				if members := sc.commons[item.at(1)]; members != nil {
					return list(members)
				}
			}
			return item
		})
	}
}
