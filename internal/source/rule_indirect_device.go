package source

import "slices"

// indirectDevice names in HOST_DATA the mapped arguments that a call through a procedure pointer or a dummy procedure
// gives to `device` dummies. The passes see to other calls, but flang's IR has no interface for these.
func indirectDevice(u *unit) {
	for s := range u.each("call", "if") {
		name := s.action() + 1
		if !u.CUDA || s.within("acc data") == nil || !s.is(name-1, "call") || s.inDeviceCode() {
			continue
		}
		called := s.sub(name, s.designatorEnd(name))
		v := s.scope.resolve(called.withoutSubscripts())
		if v != nil && v.interfaceName != "" {
			v = v.scope.symbol(v.interfaceName)
		} else if !v.is("dummy") {
			continue
		}
		if v == nil || v.definition == nil || called.find("%") >= 0 {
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
			if v.definition.symbols[dummy].is("device") && argument.isDesignator() && !s.scope.hasAttribute(argument, cudaAttributes...) &&
				!s.usesDevice(whole) && !slices.ContainsFunc(wanted, whole.equal) {
				wanted = append(wanted, whole)
			}
		}
		if wanted != nil {
			s.wrap([]*stmt{directive(s, "host_data use_device(", list(wanted), ")")}, directive(s, "end host_data"))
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
