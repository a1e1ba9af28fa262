package source

var reductions = []string{"sum", "maxval", "minval", "maxloc", "minloc", "product", "count", "any", "all", "dot_product", "norm2"}

// deviceReduction lets host code reduce a device array with SUM and its kin. flang refuses a device
// variable there and takes an expression, so the rule puts it in parentheses; a CUDA pass then runs
// the reduction on the device. A STREAM argument goes, as the result is waited for in any case.
func deviceReduction(u *unit) {
	for _, s := range u.stmts {
		if !u.CUDA || s.sentinel != "" || s.isSpecification() || s.inDeviceCode() {
			continue
		}
		for i := len(s.tokens) - 1; i >= 0; i-- {
			if !s.is(i, reductions...) || !s.is(i+1, "(") || !s.isReference(i) || s.is(i-1, "call") {
				continue
			}
			if v := s.scope.symbol(s.at(i)); v != nil && !v.is("intrinsic") {
				continue
			}
			old := s.inside(i + 1)
			var args []tokens
			for _, arg := range old.split(",") {
				keyword := arg.sub(0, arg.find("=")+1)
				if value := arg.from(len(keyword)); value.isDesignator() && s.scope.hasAttribute(value, "device", "constant") {
					arg = code(keyword, "(", value, ")")
				}
				if !keyword.is(0, "stream") {
					args = append(args, arg)
				}
			}
			if edited := list(args); !edited.equal(old) {
				s.replace(i+2, i+2+len(old), edited)
			}
		}
	}
}
