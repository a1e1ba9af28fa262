package source

// commonBlock respells a common block in no_create and delete, where flang cannot find it. In no_create its members
// stand for it. A delete must lower the block's count once, so it goes as a copyout, behind a marker for the pass
// acc-common-deletes.
func commonBlock(u *unit) {
	for s := range u.each(dataKinds...) {
		s.editItems([]string{"no_create"}, func(item tokens) tokens {
			for sc := s.scope; sc != nil && item.is(0, "/"); sc = sc.host {
				if members := sc.commons[item.at(1)]; members != nil {
					return list(members)
				}
			}
			return item
		})
		var deleted []tokens
		s.editItems([]string{"delete"}, func(item tokens) tokens {
			if !item.is(0, "/") {
				return item
			}
			deleted = append(deleted, item)
			s.mark(code("accord_delete_" + item.at(1) + " => 0"))
			return nil
		})
		if deleted != nil {
			s.addClause("copyout(", list(deleted), ")")
		}
	}
}
