package source

import (
	"maps"
	"slices"
)

// deviceGeneric lets a generic, an operator or an assignment whose specific is attributes(device)
// take a literal or an expression. flang counts those as host data, and so finds no match. Where
// the generic has host specifics too, it is the place of the data that tells them apart, so it stays.
func deviceGeneric(u *unit) {
	var specifics, mixed []*scope
	for _, sc := range u.scopes {
		for _, name := range slices.Sorted(maps.Keys(sc.symbols)) {
			procedures := sc.symbols[name].procedures()
			if slices.ContainsFunc(procedures, func(p *scope) bool { return !p.onDevice() }) {
				mixed = append(mixed, procedures...)
			}
			specifics = append(specifics, procedures...)
		}
	}
	for _, p := range u.scopes {
		if !slices.Contains(specifics, p) || slices.Contains(mixed, p) || !slices.Equal(p.cuda, []string{"device"}) || !p.takesIgnoreTKR() {
			continue
		}
		if p.opener.find("elemental") >= 0 { // flang allows no ignore_tkr here, and is as lenient with this
			i := p.opener.find("attributes")
			p.opener.replace(i+2, i+2, "host,")
			continue
		}
		u.ignorePlace(p)
	}
}

// procedures returns the specifics of a generic.
func (s *symbol) procedures() []*scope {
	var out []*scope
	for _, name := range s.specifics {
		found := s.scope.symbol(name)
		if s.scope.isKind("type definition") && found != nil && found.definition == nil {
			found = s.scope.host.symbol(found.value.at(0))
		}
		if found != nil && found.definition.isKind("procedure body") {
			out = append(out, found.definition)
		}
	}
	return out
}

// ignorePlace tells flang not to check whether the arguments of a procedure are on the device.
func (u *unit) ignorePlace(p *scope) {
	if p.hasIgnoreTKR() {
		return // the author has seen to it, and flang allows one directive for a dummy
	}
	var items []tokens
	for _, name := range p.dummies {
		if v := p.symbols[name]; name != "*" && v.isVariable() && !v.is("value", "pointer", "allocatable") {
			items = append(items, code("(d)", name))
		}
	}
	if len(items) > 0 {
		s := statement(p.opener, "ignore_tkr", list(items))
		s.sentinel = "dir"
		u.specificationEnd(p).insertAfter(s)
	}
}

func (sc *scope) hasIgnoreTKR() bool {
	return slices.ContainsFunc(sc.unit.body(sc.opener), func(s *stmt) bool { return s.kind == "dir ignore_tkr" })
}
