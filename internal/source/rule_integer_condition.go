package source

// integerCondition turns "if (istat)" into "if (istat /= 0)", also under .not., .and. and .or.,
// and == or /= between logical values into .eqv. or .neqv.
func integerCondition(u *unit) {
	for s := range u.each("if", "if then", "else", "do") {
		open := s.find("(")
		if !s.is(open-1, "if", "while") || s.isNumber(s.next(open)) { // an arithmetic IF
			continue
		}
		if old := s.inside(open); len(old) > 0 {
			if condition := s.scope.asLogical(old); len(condition) != len(old) {
				s.replace(open+1, open+1+len(old), condition)
			}
		}
	}
}

// asLogical returns e as a logical expression; if e needs a change, the result is longer.
func (sc *scope) asLogical(e tokens) tokens {
	if sc.isBitwise(e) {
		return e
	}
	var pieces []any
	for {
		for ; e.is(0, ".not."); e = e[1:] {
			pieces = append(pieces, e.sub(0, 1))
		}
		i := e.find(connectives...)
		if i < 0 {
			return code(append(pieces, sc.asLogicalOperand(e))...)
		}
		pieces, e = append(pieces, sc.asLogicalOperand(e.sub(0, i)), e.sub(i, i+1)), e[i+1:]
	}
}

// isBitwise reports whether e joins two integers as in "flags .and. mask". That may well mean iand, so it stays flang's to refuse.
func (sc *scope) isBitwise(e tokens) bool {
	for i := e.find(connectives...); i >= 0; i = e.find(connectives...) {
		left, operator := e.sub(0, i), e.at(i)
		right := e[i+1:]
		if e = right; right.find(connectives...) >= 0 {
			right = right.sub(0, right.find(connectives...))
		}
		if operator != ".or." && sc.category(left) == "integer" && sc.category(right) == "integer" {
			return true
		}
	}
	return false
}

func (sc *scope) asLogicalOperand(e tokens) tokens {
	if e.enclosed() {
		return code(e.sub(0, 1), sc.asLogical(e.inside(0)), ")")
	}
	if sc.category(e) == "integer" {
		return code(e, "/= 0")
	}
	if i := e.find("==", ".eq.", "/=", ".ne."); i >= 0 && sc.category(e.sub(0, i)) == "logical" && sc.category(e.from(i+1)) == "logical" {
		operator := ".neqv."
		if e.is(i, "==", ".eq.") {
			operator = ".eqv."
		}
		return code("(", e.sub(0, i), operator, e.from(i+1), ")")
	}
	return e
}
