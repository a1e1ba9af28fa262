package source

import (
	"fmt"
	"maps"
	"slices"

	"accord/internal/diag"
)

// hostDataName gives a plain local name to a component or a renamed module variable in use_device.
// With CUDA Fortran on, flang crashes on those.
func hostDataName(u *unit) {
	for s := range u.each("acc host_data") {
		for _, item := range s.items("use_device") {
			whole := item.withoutSubscripts()
			v := s.scope.symbol(item.at(0))
			if u.CUDA && s.end != nil && item.isDesignator() && (len(whole) > 1 || v != nil && v.name != item.at(0)) {
				u.refuseGenerics(s, whole)
				name := u.freshName(whole.at(len(whole) - 1))
				substitute(append([]*stmt{s}, u.body(s)...), whole, code(name))
				s.associate(name, whole)
			}
		}
	}
}

// refuseGenerics reports the calls in which the variable's being device data would choose the specific. flang
// takes an associate name for host data, and would choose the wrong one.
func (u *unit) refuseGenerics(construct *stmt, variable tokens) {
	isVariable := func(argument tokens) bool {
		argument = argument.from(argument.find("=") + 1)
		return argument.isDesignator() && argument.sub(0, len(variable)).equal(variable)
	}
	takesDeviceData := func(p *scope) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(p.symbols)), func(v *symbol) bool { return v.is("dummy") && v.is("device") })
	}
	for _, s := range u.body(construct) {
		for _, call := range s.designators() {
			name := call.withoutSubscripts()
			generic := s.scope.resolve(name)
			if !generic.is("generic") || !slices.ContainsFunc(call.inside(len(name)).split(","), isVariable) {
				continue
			}
			if specifics := generic.procedures(); slices.ContainsFunc(specifics, takesDeviceData) && !slices.ContainsFunc(specifics, (*scope).hasIgnoreTKR) {
				u.report(diag.Error, s, fmt.Sprintf("the generic '%s' cannot take '%s', a component or a renamed variable in use_device", name, variable),
					"call the specific, or pass the variable to a procedure that has the host_data construct")
			}
		}
	}
}
