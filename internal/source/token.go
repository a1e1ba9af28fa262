package source

import (
	"slices"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	symbolToken tokenKind = iota // punctuation and operators
	nameToken
	numberToken
	stringToken
)

// token is a word of a statement. One that a rule made has no place.
type token struct {
	kind   tokenKind
	text   string
	word   string // text in lower case; that of a string is its quote
	spaced bool   // a blank stands before it
	macro  *macro // of this name, if the token came out of it: it must not be replaced again
	place
}

// place is a line and a column, counted from 1.
type place struct{ line, column int32 }

// tokens is a statement, or a part of one. Its methods take any index, so that a rule can look at
// a malformed statement without checking lengths; flang will report it.
type tokens []token

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c == '@' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' || c == '\f' }

func skip(text string, i int, accept func(byte) bool) int {
	for i < len(text) && accept(text[i]) {
		i++
	}
	return i
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) }

var longSymbols = []string{"<<<", ">>>", "<<", ">>", "**", "//", "==", "/=", "<=", ">=", "=>", "::", "##", "&&", "||", "!="}

// lex splits text, which holds no comment, into tokens. places, if given, has the place of each byte.
func lex(text string, places []place, backslash bool) tokens {
	var out tokens
	for end := 0; ; {
		start := skip(text, end, isBlank)
		if start == len(text) {
			return out
		}
		t := token{spaced: start > end}
		t.kind, end = scanToken(text, start, backslash)
		if t.kind == numberToken && end < len(text) && text[end]|0x20 == 'h' {
			if n := hollerithLength(text[:end]); n > 0 {
				t.kind, end = stringToken, min(end+1+n, len(text))
			}
		}
		t.text = text[start:end]
		if t.word = t.text[:1]; t.kind != stringToken {
			t.word = strings.ToLower(t.text)
		}
		if places != nil {
			t.place = places[start]
		}
		out = append(out, t)
	}
}

func scanToken(text string, i int, backslash bool) (tokenKind, int) {
	switch c := text[i]; {
	case isLetter(c):
		return nameToken, skip(text, i, isWordByte)
	case isDigit(c), c == '.' && i+1 < len(text) && isDigit(text[i+1]):
		return numberToken, scanNumber(text, i)
	case c == '\'' || c == '"':
		for i++; i < len(text); i++ {
			switch {
			case backslash && text[i] == '\\', text[i] == c && i+1 < len(text) && text[i+1] == c:
				i++
			case text[i] == c:
				return stringToken, i + 1
			}
		}
		return stringToken, len(text)
	}
	if end := scanDotted(text, i); end > i {
		return symbolToken, end
	}
	for _, s := range longSymbols {
		if strings.HasPrefix(text[i:], s) {
			return symbolToken, i + len(s)
		}
	}
	return symbolToken, i + 1
}

// hollerithLength returns the 5 of "call f(5", as an H after that starts a Hollerith constant, or else 0.
func hollerithLength[T string | []byte](before T) int {
	digits := len(before)
	for digits > 0 && isDigit(before[digits-1]) {
		digits--
	}
	last := digits - 1
	for last >= 0 && isBlank(before[last]) {
		last--
	}
	if last < 0 || strings.IndexByte("(,/=", before[last]) < 0 {
		return 0
	}
	n, _ := strconv.ParseUint(string(before[digits:]), 10, 16)
	return int(n)
}

// scanDotted returns the end of an operator such as .and. at i, or i.
func scanDotted(text string, i int) int {
	if end := skip(text, i+1, isLetter); text[i] == '.' && end > i+1 && end < len(text) && text[end] == '.' {
		return end + 1
	}
	return i
}

func scanNumber(text string, i int) int {
	i = skip(text, i, isDigit)
	if i < len(text) && text[i] == '.' && scanDotted(text, i) == i {
		i = skip(text, i+1, isDigit)
	}
	if i+1 < len(text) && strings.IndexByte("edqEDQ", text[i]) >= 0 {
		digits := i + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if end := skip(text, digits, isDigit); end > digits {
			i = end
		}
	}
	return i // a kind follows as a name, "_8", with no blank between
}

// code builds tokens from pieces: a string is Fortran text, and tokens stand for themselves.
func code(pieces ...any) tokens {
	var out tokens
	for _, piece := range pieces {
		first := len(out)
		switch piece := piece.(type) {
		case string:
			out = append(out, lex(piece, nil, false)...)
		case tokens:
			out = append(out, piece...)
		}
		if first > 0 && first < len(out) {
			subscripts := out.is(first, "(") && out.isName(first-1)
			out[first].spaced = !out.is(first-1, "(", "%") && !out.is(first, ")", ",", "%") && !subscripts
		}
	}
	return out
}

// at returns the word at i, or "".
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i].word
}

// is reports whether the word at i is one of the given words.
func (t tokens) is(i int, words ...string) bool { return slices.Contains(words, t.at(i)) }

func (t tokens) isName(i int) bool   { return i >= 0 && i < len(t) && t[i].kind == nameToken }
func (t tokens) isNumber(i int) bool { return i >= 0 && i < len(t) && t[i].kind == numberToken }

// sub is t[from:to], cut to what exists.
func (t tokens) sub(from, to int) tokens {
	to = max(0, min(to, len(t)))
	return t[max(0, min(from, to)):to:to]
}

func (t tokens) from(i int) tokens { return t.sub(i, len(t)) }

// next returns the index after the token at i or, if that opens a bracket, after its partner.
func (t tokens) next(i int) int {
	for depth := 0; i >= 0 && i < len(t); {
		switch t[i].word {
		case "(", "[", "<<<":
			depth++
		case ")", "]", ">>>":
			depth--
		}
		if i++; depth <= 0 {
			return i
		}
	}
	return i + 1
}

// inside returns what the bracket at i encloses, or nothing if no bracket opens there.
func (t tokens) inside(i int) tokens { return t.sub(i+1, t.next(i)-1) }

// enclosed reports whether t is one pair of parentheses and what it holds.
func (t tokens) enclosed() bool { return t.is(0, "(") && t.next(0) == len(t) }

// find returns the index of the first of the words outside brackets, or -1.
func (t tokens) find(words ...string) int {
	for i := 0; i < len(t); i = t.next(i) {
		if t.is(i, words...) {
			return i
		}
	}
	return -1
}

// split cuts t at each separator outside brackets.
func (t tokens) split(separator string) []tokens {
	var parts []tokens
	for len(t) > 0 {
		i := t.find(separator)
		if i < 0 {
			return append(parts, t)
		}
		if parts, t = append(parts, t.sub(0, i)), t[i+1:]; len(t) == 0 {
			parts = append(parts, nil)
		}
	}
	return parts
}

// list joins the parts with commas.
func list(parts []tokens) tokens {
	var pieces []any
	for i, part := range parts {
		if i > 0 {
			pieces = append(pieces, ",")
		}
		pieces = append(pieces, part)
	}
	return code(pieces...)
}

func (t tokens) equal(other tokens) bool {
	return slices.EqualFunc(t, other, func(a, b token) bool {
		return a.word == b.word && (a.kind != stringToken || a.text == b.text)
	})
}

// designatorEnd returns the index after the a(i)%b(j) that starts at i, or i if no name is there.
func (t tokens) designatorEnd(i int) int {
	if !t.isName(i) {
		return i
	}
	for i++; ; {
		switch {
		case t.is(i, "("):
			i = min(t.next(i), len(t))
		case t.is(i, "%") && t.isName(i+1):
			i += 2
		default:
			return i
		}
	}
}

func (t tokens) isDesignator() bool { return len(t) > 0 && t.designatorEnd(0) == len(t) }

// withoutSubscripts returns a designator less the parentheses of its last part.
func (t tokens) withoutSubscripts() tokens {
	end := 0
	for i := 0; i < len(t); i = t.next(i) {
		if t.isName(i) {
			end = i + 1
		}
	}
	return t.sub(0, end)
}

// isReference reports whether the token at i names an entity of the scope, and not a component, a
// keyword argument or the kind of a number.
func (t tokens) isReference(i int) bool {
	return t.isName(i) && !t.is(i-1, "%") && !t.isArgumentKeyword(i) && !(t.isNumber(i-1) && !t[i].spaced)
}

// isArgumentKeyword tells the dim of sum(a, dim=1) from the i of (a(i), i=1,n), forall (i=1:n) and "integer :: j, i=1".
func (t tokens) isArgumentKeyword(i int) bool {
	if !t.is(i+1, "=") || !t.is(i-1, "(", ",") {
		return false
	}
	for j := i + 2; j < len(t); j = t.next(j) {
		switch {
		case t.is(j, ")", "]", ">>>"):
			return true
		case t.is(j, ":") && j > i+2, t.is(j, ",") && !t.is(j+2, "="):
			return false
		}
	}
	return false
}

// mentions reports whether t refers to the name.
func (t tokens) mentions(name string) bool {
	for i := range t {
		if t[i].word == name && t.isReference(i) {
			return true
		}
	}
	return false
}

// String spells the tokens as the user did.
func (t tokens) String() string {
	var text strings.Builder
	for i, token := range t {
		if i > 0 && token.spaced {
			text.WriteByte(' ')
		}
		text.WriteString(token.text)
	}
	return text.String()
}
