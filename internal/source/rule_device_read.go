package source

import "slices"

// deviceRead lets host code read device data in an output list or an expression, and several managed
// variables in one expression. flang knows how to copy a variable in an assignment, and refuses much
// of the rest. It does not look into ASSOCIATE, and a CUDA pass fetches what host code loads.
func deviceRead(u *unit) {
	for s := range u.each("=", "if", "print", "write") {
		if !u.CUDA || s.inDeviceCode() || !u.mayWrap(s) {
			continue
		}
		action := s.from(s.action())
		var values []tokens
		var variable tokens
		switch equals := action.assignment(); {
		case equals >= 0:
			if action.is(equals, "=") && s.scope.needsFetch(action.sub(0, equals), action.from(equals+1)) {
				variable, values = action.sub(0, equals), append(values, action.from(equals+1))
			}
		case action.is(0, "print", "write"):
			for _, item := range action.from(action.outputList()).split(",") {
				impliedDo := item.enclosed() && item.inside(0).find("=") >= 0
				if !impliedDo && len(s.scope.cudaObjects(item, "device", "constant")) > 0 {
					values = append(values, item)
				}
			}
		}
		for _, value := range values {
			name := u.freshName("value")
			s.associate(name, s.scope.convertedFor(variable, value))
			for i := len(s.tokens) - len(value); i >= 0; i-- {
				if s.sub(i, i+len(value)).equal(value) && s.is(i-1, ",", "=", ")") && s.is(i+len(value), ",", "") {
					s.replace(i, i+len(value), name)
					break
				}
			}
		}
	}
}

// mayWrap reports whether a construct may stand in the place of s.
func (u *unit) mayWrap(s *stmt) bool {
	isAtomic := s.index > 0 && u.stmts[s.index-1].sentinel == "omp" && u.stmts[s.index-1].is(0, "atomic")
	return !isAtomic && s.within("where construct", "forall construct") == nil
}

// convertedFor returns an expression for the value with the type of the variable, if there is one:
// flang still takes the assignment for a transfer, which converts nothing.
func (sc *scope) convertedFor(variable, value tokens) tokens {
	conversions := map[string]string{"integer": "int", "real": "real", "double": "real", "complex": "cmplx"}
	function := conversions[sc.category(variable)]
	if function == "" || sc.symbol(function) != nil || sc.symbol("kind") != nil || sc.symbol(variable.at(0)).is("associate") {
		return code("(", value, ")")
	}
	if v := sc.resolve(variable); v != nil && v.typeSpec.is(0, "double") && v.typeSpec.is(1, "complex") {
		function = "cmplx"
	}
	return code(function, "((", value, "), kind=kind(", variable, "))")
}

// outputList returns the index of the first item of a PRINT or a WRITE.
func (t tokens) outputList() int {
	if t.is(0, "write") {
		return t.next(1)
	}
	if i := t.find(","); i >= 0 {
		return i + 1
	}
	return len(t)
}

// needsFetch reports whether flang refuses the assignment as a transfer.
func (sc *scope) needsFetch(variable, value tokens) bool {
	if value.isDesignator() && sc.symbol(value.at(0)).isVariable() && len(sc.cudaObjects(value.from(1), cudaAttributes...)) == 0 {
		// A device component of a managed variable counts as two objects.
		return len(slices.DeleteFunc(sc.parts(value), func(v *symbol) bool { return !v.is(cudaAttributes...) })) > 1 ||
			sc.hasAttribute(variable, cudaAttributes...) && sc.hasAttribute(value, "device", "constant") && sc.converts(variable, value)
	}
	if len(sc.cudaObjects(value, "device", "constant")) > 0 {
		return true
	}
	objects := sc.cudaObjects(value, cudaAttributes...)
	if !sc.hasAttribute(variable, cudaAttributes...) {
		// It crashes on a single one that is a component.
		return len(objects) > 1 || len(objects) == 1 && (objects[0] == nil || objects[0].scope.isKind("type definition"))
	}
	return len(objects) > 0 && sc.hasAttribute(variable, "device", "constant")
}

// converts reports whether two numeric variables are known to differ in type or kind.
func (sc *scope) converts(variable, value tokens) bool {
	toType, toKind := sc.resolve(variable).numericType()
	fromType, fromKind := sc.resolve(value).numericType()
	return toType != "" && fromType != "" && (toType != fromType || toKind != 0 && fromKind != 0 && toKind != fromKind)
}

// numericType returns a variable's type, or "" if it is no number, and its kind, or 0 if that is not known.
// The default kind counts as 4: where flags make it 8, a needless conversion does no harm.
func (s *symbol) numericType() (name string, kind int64) {
	switch {
	case s == nil || !s.typeSpec.is(0, "integer", "real", "complex", "double"):
		return "", 0
	case s.typeSpec.is(0, "double") && s.typeSpec.is(1, "complex"):
		return "complex", 8
	case s.typeSpec.is(0, "double"):
		return "real", 8
	case len(s.typeSpec) == 1:
		kind = 4
	case s.typeSpec.is(1, "("):
		selector := s.typeSpec.inside(1)
		kind, _ = s.scope.constant(selector.from(selector.find("=") + 1))
	}
	return s.typeSpec.at(0), kind
}

// notRead are the functions whose arguments flang does not count as read.
var notRead = append([]string{"size", "lbound", "ubound", "shape", "kind", "sizeof", "allocated", "associated", "c_devloc", "c_loc", "loc"}, reductions...)

// cudaObjects returns the distinct variables with one of the attributes that an expression reads.
// What it passes to a function of the user's is that function's business.
func (sc *scope) cudaObjects(e tokens, attributes ...string) []*symbol {
	var out []*symbol
	for i := 0; i < len(e); i++ {
		if !e.isReference(i) {
			continue
		}
		d := e.sub(i, e.designatorEnd(i))
		v := sc.symbol(e.at(i))
		if e.is(i+1, "(") && (v == nil && e.is(i, notRead...) || v != nil && !v.isVariable() && !v.is("intrinsic", "parameter")) {
			i += len(d) - 1
		} else if last := sc.resolve(d); sc.hasAttribute(d, attributes...) && !slices.Contains(out, last) {
			out = append(out, last)
		}
	}
	return out
}
