package source

import "slices"

// deviceDummy names in HOST_DATA the mapped arguments that a call gives to `device` dummies, where the passes cannot:
// flang refuses one that DECLARE or ENTER DATA maps, and its IR has no interface for a procedure pointer or dummy.
func deviceDummy(u *unit) {
	if !u.CUDA || !u.OpenACC {
		return
	}
	lasting := slices.Clone(u.declared)
	for s := range u.each("acc enter data") {
		lasting = append(lasting, s.items(dataClauses...)...)
	}
	for s := range u.each("call", "if") {
		name := s.action() + 1
		if !s.is(name-1, "call") || !s.is(name+1, "(") || s.next(name+1) < len(s.tokens) || s.inDeviceCode() {
			continue
		}
		called, v := s.from(name), s.scope.symbol(s.at(name))
		indirect := v != nil && (v.interfaceName != "" || v.is("dummy")) && s.within("acc data") != nil
		if v != nil && v.interfaceName != "" {
			v = v.scope.symbol(v.interfaceName)
		}
		if v == nil || v.definition == nil || v.is("generic") {
			continue
		}
		var wanted []tokens
		for i, argument := range called.inside(1).split(",") {
			dummy := ""
			if argument.is(1, "=") {
				dummy, argument = argument.at(0), argument.from(2)
			} else if i < len(v.definition.dummies) {
				dummy = v.definition.dummies[i]
			}
			whole := argument.withoutSubscripts()
			mapped := indirect || slices.ContainsFunc(lasting, func(item tokens) bool { return item.withoutSubscripts().equal(whole) })
			if mapped && v.definition.symbols[dummy].is("device") && argument.isDesignator() && !s.scope.hasAttribute(argument, cudaAttributes...) &&
				!s.usesDevice(whole) && !slices.ContainsFunc(wanted, whole.equal) {
				wanted = append(wanted, whole)
			}
		}
		if wanted != nil {
			s.wrap([]*stmt{directive(s, "host_data use_device(", list(wanted), ") if_present")}, directive(s, "end host_data"))
		}
	}
}

// usesDevice reports whether a HOST_DATA construct round s names the variable.
func (s *stmt) usesDevice(variable tokens) bool {
	for region := s.within("acc host_data"); region != nil; region = region.within("acc host_data") {
		if slices.ContainsFunc(region.items("use_device"), func(item tokens) bool { return item.withoutSubscripts().equal(variable) }) {
			return true
		}
	}
	return false
}
