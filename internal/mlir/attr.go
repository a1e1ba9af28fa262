package mlir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Type is a type's text. The parser interns it, so a large type is held once.
type Type string

// Attr is an attribute's text. A unit attribute is Unit.
type Attr string

// Unit is the value of an attribute that is only present or absent.
const Unit Attr = "unit"

// NamedAttr is one entry of an attribute dictionary.
type NamedAttr struct {
	Name  string
	Value Attr
}

// Named makes a dictionary entry.
func Named(name string, value Attr) NamedAttr { return NamedAttr{name, value} }

// Attr is the named property or attribute, or "" when op has none.
func (op *Op) Attr(name string) Attr {
	if entry := op.find(name); entry != nil {
		return entry.Value
	}
	return ""
}

// Has reports whether op has the named property or attribute.
func (op *Op) Has(name string) bool { return op.find(name) != nil }

// SetAttr changes the named property or attribute, or adds it.
func (op *Op) SetAttr(name string, value Attr) {
	if entry := op.find(name); entry != nil {
		entry.Value = value
	} else {
		op.Attrs = append(op.Attrs, NamedAttr{name, value})
	}
}

// RemoveAttr removes the named properties and attributes.
func (op *Op) RemoveAttr(names ...string) {
	named := func(entry NamedAttr) bool { return slices.Contains(names, entry.Name) }
	op.Props = slices.DeleteFunc(op.Props, named)
	op.Attrs = slices.DeleteFunc(op.Attrs, named)
}

func (op *Op) find(name string) *NamedAttr {
	for _, list := range [2][]NamedAttr{op.Props, op.Attrs} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}

// Symbol is the name that op defines, or "".
func (op *Op) Symbol() string { return op.Attr("sym_name").Text() }

// Symbols maps the names that the module defines to their operations.
func (m *Module) Symbols() map[string]*Op {
	symbols := map[string]*Op{}
	for op := m.Body().First; op != nil; op = op.Next {
		if name := op.Symbol(); name != "" {
			symbols[name] = op
		}
	}
	return symbols
}

const segmentSizes = "operandSegmentSizes"

// Segment is the i-th operand group of an operation that has operandSegmentSizes. Do not change it.
func (op *Op) Segment(i int) []*Value {
	start, end := op.segmentRange(i)
	return op.Operands[start:end:end]
}

// SetSegment changes the i-th operand group.
func (op *Op) SetSegment(i int, values []*Value) {
	start, end := op.segmentRange(i)
	sizes := op.Attr(segmentSizes).Ints()
	sizes[i] = int64(len(values))
	op.SetOperands(slices.Concat(op.Operands[:start], values, op.Operands[end:]))
	op.SetAttr(segmentSizes, DenseAttr("i32", sizes...))
}

func (op *Op) segmentRange(i int) (start, end int) {
	sizes, size := op.Attr(segmentSizes), 0
	for _, c := range []byte(sizes[len("array<i32:"):]) {
		if c >= '0' && c <= '9' {
			size = 10*size + int(c-'0')
		} else if c != ' ' {
			if start, end, size = end, end+size, 0; i == 0 {
				return start, end
			}
			i--
		}
	}
	panic(op.Name + " has no such operand group")
}

// Segments joins operand groups, and gives the attribute that tells them apart.
func Segments(groups ...[]*Value) ([]*Value, NamedAttr) {
	sizes := make([]int64, len(groups))
	for i, group := range groups {
		sizes[i] = int64(len(group))
	}
	return slices.Concat(groups...), Named(segmentSizes, DenseAttr("i32", sizes...))
}

// StringAttr quotes any bytes.
func StringAttr(s string) Attr {
	var text strings.Builder
	text.WriteByte('"')
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&text, `\%02X`, c)
		} else {
			text.WriteByte(c)
		}
	}
	text.WriteByte('"')
	return Attr(text.String())
}

// SymbolAttr refers to a symbol.
func SymbolAttr(name string) Attr {
	if isIdentifier(name) {
		return Attr("@" + name)
	}
	return "@" + StringAttr(name)
}

// IntAttr is an integer of the given type.
func IntAttr(n int64, t Type) Attr { return Attr(strconv.FormatInt(n, 10) + " : " + string(t)) }

// DenseAttr is `array<t: ...>`.
func DenseAttr(t Type, numbers ...int64) Attr {
	text := []byte("array<" + t)
	separator := ": "
	for _, n := range numbers {
		text = strconv.AppendInt(append(text, separator...), n, 10)
		separator = ", "
	}
	return Attr(append(text, '>'))
}

// ListAttr is `[a, b]`.
func ListAttr(items ...Attr) Attr { return Attr("[" + Join(items) + "]") }

// Text is the contents of a string attribute, or the name in a symbol reference; else "".
func (a Attr) Text() string {
	s, symbol := strings.CutPrefix(string(a), "@")
	if !strings.HasPrefix(s, `"`) {
		if symbol {
			return s
		}
		return ""
	}
	s = strings.TrimSuffix(s[1:skipString(s, 0)], `"`)
	if !strings.Contains(s, `\`) {
		return s
	}
	var text []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) {
			i++
			if code, err := strconv.ParseUint(s[i:min(i+2, len(s))], 16, 8); err == nil {
				c = byte(code)
				i++
			} else if c = s[i]; c == 'n' {
				c = '\n'
			} else if c == 't' {
				c = '\t'
			}
		}
		text = append(text, c)
	}
	return string(text)
}

// Int reads an integer or boolean attribute.
func (a Attr) Int() (int64, bool) {
	switch a {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	number, _, _ := strings.Cut(string(a), " ")
	n, err := strconv.ParseInt(number, 10, 64)
	return n, err == nil
}

// Ints reads `array<t: ...>` or `[...]` of integers or booleans.
func (a Attr) Ints() []int64 {
	var numbers []int64
	for _, item := range a.Items() {
		n, _ := item.Int()
		numbers = append(numbers, n)
	}
	return numbers
}

// Items splits `[a, b]` or `array<t: a, b>`.
func (a Attr) Items() []Attr {
	if strings.HasPrefix(string(a), "array<") {
		_, items, _ := strings.Cut(a.Inner(), ":")
		return Split(Attr(items))
	}
	if len(a) < 2 {
		return nil
	}
	return Split(a[1 : len(a)-1])
}

// Inner is what stands between the outermost angle brackets: `add` for `#acc.reduction_operator<add>`.
func (a Attr) Inner() string {
	open, end := strings.IndexByte(string(a), '<'), strings.LastIndexByte(string(a), '>')
	if open < 0 || end < open {
		return ""
	}
	return string(a[open+1 : end])
}

// FunctionType is `(inputs) -> (results)`.
func FunctionType(inputs, results []Type) Type {
	if len(results) == 1 && !strings.HasPrefix(string(results[0]), "(") {
		return Type("("+Join(inputs)+") -> ") + results[0]
	}
	return Type("(" + Join(inputs) + ") -> (" + Join(results) + ")")
}

// Signature splits a function type.
func (t Type) Signature() (inputs, results []Type) {
	end := scan(string(t), 1, false)
	for end < len(t) && t[end] == ',' {
		end = scan(string(t), end+1, false)
	}
	rest := Type(strings.TrimPrefix(string(t[end+1:]), " -> "))
	if strings.HasPrefix(string(rest), "(") {
		rest = rest[1 : len(rest)-1]
	}
	return Split(t[1:end]), Split(rest)
}

// Split cuts a list at the commas that no bracket or quote holds.
func Split[T ~string](list T) []T {
	var items []T
	for start := 0; start < len(list); {
		end := scan(string(list), start, false)
		if item := strings.TrimSpace(string(list[start:end])); item != "" {
			items = append(items, T(item))
		}
		start = end + 1
	}
	return items
}

// Join is the inverse of Split.
func Join[T ~string](items []T) string {
	var text strings.Builder
	for i, item := range items {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(item))
	}
	return text.String()
}
