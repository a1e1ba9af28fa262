package source

import (
	"slices"
	"strconv"
	"strings"
)

// precedence lists the binary operators of #if and of integer constants, weakest first.
var precedence = [][]string{
	{".eqv.", ".neqv."}, {"||", ".or."}, {"&&", ".and."}, {"|"}, {"^"}, {"&"},
	{"==", ".eq.", "!=", "/=", ".ne."}, {"<", ".lt.", "<=", ".le.", ">", ".gt.", ">=", ".ge."},
	{"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}, {"**"},
}

// evaluator computes an integer expression.
type evaluator struct {
	tokens
	i, depth int
	value    func(name string) (int64, bool)
	failed   bool
}

// evaluate returns the value of an integer expression, if value knows each name in it.
func evaluate(t tokens, value func(name string) (int64, bool)) (int64, bool) {
	e := &evaluator{tokens: t, value: value}
	result := e.conditional()
	return result, !e.failed && e.i == len(t)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func levelOf(operator string) int {
	return slices.IndexFunc(precedence, func(level []string) bool { return slices.Contains(level, operator) })
}

func (e *evaluator) conditional() int64 {
	for {
		condition := e.binary(0)
		if !e.is(e.i, "?") {
			return condition
		}
		e.i++
		value := e.binary(0)
		if e.i++; condition != 0 {
			e.conditional()
			return value
		}
	}
}

func (e *evaluator) binary(weakest int) int64 {
	a := e.unary()
	for level := levelOf(e.at(e.i)); level >= weakest; level = levelOf(e.at(e.i)) {
		operator := e.at(e.i)
		e.i++
		if operator != "**" { // which groups from the right
			level++
		}
		a = e.apply(operator, a, e.binary(level))
	}
	return a
}

func (e *evaluator) unary() int64 {
	e.depth++
	defer func() { e.depth-- }()
	if e.i >= len(e.tokens) || e.depth > maxNesting {
		e.failed = true
		return 0
	}
	t := e.tokens[e.i]
	e.i++
	switch t.word {
	case "+":
		return e.unary()
	case "-":
		return -e.binary(levelOf("**"))
	case "~":
		return ^e.unary()
	case "!":
		return truth(e.unary() == 0)
	case ".not.":
		return truth(e.binary(levelOf("==")) == 0)
	case ".true.", ".false.":
		return truth(t.word == ".true.")
	case "(":
		value := e.conditional()
		e.i++
		return value
	}
	value, err := strconv.ParseInt(t.word, 10, 64)
	known := err == nil
	if t.kind == nameToken {
		value, known = e.value(t.word)
	} else if e.isName(e.i) && !e.tokens[e.i].spaced {
		if digits, hex := strings.CutPrefix(t.word+e.at(e.i), "0x"); hex {
			value, _ = strconv.ParseInt(strings.TrimRight(digits, "ul"), 16, 64)
		}
		e.i++ // its kind, or C's suffix
	}
	e.failed = e.failed || !known
	return value
}

func (e *evaluator) apply(operator string, a, b int64) int64 {
	switch operator {
	case "||", ".or.":
		return truth(a != 0 || b != 0)
	case "&&", ".and.":
		return truth(a != 0 && b != 0)
	case ".eqv.", ".neqv.":
		return truth(((a != 0) == (b != 0)) == (operator == ".eqv."))
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "==", ".eq.":
		return truth(a == b)
	case "!=", "/=", ".ne.":
		return truth(a != b)
	case "<", ".lt.":
		return truth(a < b)
	case "<=", ".le.":
		return truth(a <= b)
	case ">", ".gt.":
		return truth(a > b)
	case ">=", ".ge.":
		return truth(a >= b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	switch {
	case operator == "<<" && b >= 0:
		return a << b
	case operator == ">>" && b >= 0:
		return a >> b
	case operator == "/" && b != 0:
		return a / b
	case operator == "%" && b != 0:
		return a % b
	case operator == "**" && b >= 0 && b < 64:
		power := int64(1)
		for range b {
			power *= a
		}
		return power
	}
	e.failed = true
	return 0
}
