package devlink

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accord/internal/diag"
)

// module is LLVM IR as llvm-link prints it, split at its top level. The link needs to know only which symbol
// refers to which, and to edit their first lines, so instructions stay text.
type module struct {
	head, tail []string // the lines before the symbols (target, types), and after them (attributes, metadata)
	symbols    []*symbol
	byName     map[string]*symbol
	nodes      map[string]string // the tail's metadata, once it is asked for
}

// symbol is a function or a global variable.
type symbol struct {
	name              string // without the @; in quotes if LLVM needs them
	function, defined bool
	header            string   // a function's first line, or all of a variable
	body              []string // a defined function's lines, without the closing brace
}

var (
	// A reference to a symbol, or a string constant, which is matched so that nothing is found inside it.
	referencePattern = regexp.MustCompile(`@(?:[-\w$.]+|"[^"]*")|"[^"]*"`)
	linkagePattern   = regexp.MustCompile(`^(?:(?:private|internal|external|linkonce|linkonce_odr|weak|weak_odr|common|` +
		`extern_weak|dso_local|hidden|protected) )*`)
	// LLVM prints a name with a dollar sign in quotes that it does not need.
	dollarPattern = regexp.MustCompile(`@"([A-Za-z_$][\w.]*\$[\w.$]*)"`)
	comdatPattern = regexp.MustCompile(`,? comdat(?:\([^)]*\))?(,| |$)`)
)

func parseModule(text string) *module {
	m := &module{byName: map[string]*symbol{}}
	var open *symbol
	for line := range strings.SplitSeq(dollarPattern.ReplaceAllString(text, "@$1"), "\n") {
		switch {
		case open != nil && line == "}":
			open = nil
		case open != nil:
			open.body = append(open.body, line)
		case strings.HasPrefix(line, "define "):
			open = m.add(line)
		case strings.HasPrefix(line, "declare "), strings.HasPrefix(line, "@"):
			m.add(line)
		case line == "", line[0] == ';', line[0] == '$': // comdats have done their work
		case len(m.symbols) == 0:
			m.head = append(m.head, line)
		default:
			m.tail = append(m.tail, line)
		}
	}
	return m
}

// add makes a symbol from its first line.
func (m *module) add(header string) *symbol {
	s := &symbol{name: referencesIn(header)[0], function: header[0] != '@', header: header}
	if s.function {
		s.defined = strings.HasPrefix(header, "define ")
	} else {
		s.defined = !strings.HasPrefix(header, "@"+s.name+" = extern")
	}
	m.symbols = append(m.symbols, s)
	m.byName[s.name] = s
	return s
}

func (m *module) String() string {
	lines := slices.Clone(m.head)
	for _, s := range m.symbols {
		lines = append(append(lines, s.header), s.body...)
		if s.function && s.defined {
			lines = append(lines, "}")
		}
	}
	return strings.Join(append(lines, m.tail...), "\n") + "\n"
}

func referencesIn(line string) []string {
	if !strings.Contains(line, "@") {
		return nil
	}
	var names []string
	for _, match := range referencePattern.FindAllString(line, -1) {
		if match[0] == '@' {
			names = append(names, match[1:])
		}
	}
	return names
}

// uses lists the symbols that s refers to, with repeats.
func (s *symbol) uses() []string {
	names := referencesIn(s.header)[1:]
	for _, line := range s.body {
		names = append(names, referencesIn(line)...)
	}
	return names
}

// renameIn replaces the references in a line that have an entry in names.
func renameIn(line string, names map[string]string) string {
	if !strings.Contains(line, "@") {
		return line
	}
	return referencePattern.ReplaceAllStringFunc(line, func(match string) string {
		if to, ok := names[match[1:]]; ok && match[0] == '@' {
			return "@" + to
		}
		return match
	})
}

// redirect makes the users of declared symbols use other names, and declares those.
func (m *module) redirect(names map[string]string) {
	old := m.symbols
	m.symbols, m.byName = nil, map[string]*symbol{}
	for _, defined := range []bool{true, false} {
		for _, s := range old {
			header := renameIn(s.header, names)
			if s.defined != defined || m.byName[referencesIn(header)[0]] != nil {
				continue
			}
			for i, line := range s.body {
				s.body[i] = renameIn(line, names)
			}
			m.add(header).body = s.body
		}
	}
}

// keepReachable drops the symbols that the roots do not lead to.
func (m *module) keepReachable(roots []string) {
	live := map[string]*symbol{}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		if s := m.byName[work[0]]; s != nil && live[s.name] == nil {
			live[s.name] = s
			work = append(work, s.uses()...)
		}
	}
	m.byName = live
	m.symbols = slices.DeleteFunc(m.symbols, func(s *symbol) bool { return live[s.name] == nil })
}

// setLinkage gives a definition this linkage, which ends in a space, or "" for external.
func (s *symbol) setLinkage(linkage string) {
	start := "@" + s.name + " = "
	if s.function {
		start = "define "
	}
	rest := strings.TrimPrefix(s.header, start)
	rest = rest[len(linkagePattern.FindString(rest)):]
	end := strings.LastIndexByte(rest, '"') + 1 // no string is edited
	if s.function {
		end = 0
	}
	s.header = start + linkage + rest[:end] + comdatPattern.ReplaceAllString(rest[end:], "$1")
}

// closing finds the bracket that matches the one at text[open].
func closing(text string, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += 1 + strings.IndexByte(text[i+1:], '"')
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text) - 1
}

// splitList splits at the commas that are outside brackets.
func splitList(text string) []string {
	var items []string
	for i := 0; i < len(text); i++ {
		if strings.IndexByte("([{<", text[i]) >= 0 {
			i = closing(text, i)
		} else if text[i] == ',' {
			items, text, i = append(items, strings.TrimSpace(text[:i])), text[i+1:], -1
		}
	}
	if text = strings.TrimSpace(text); text != "" {
		items = append(items, text)
	}
	return items
}

// leadingType is the type that text starts with.
func leadingType(text string) string {
	if strings.IndexByte("[{<", text[0]) >= 0 {
		return text[:closing(text, 0)+1]
	}
	first, _, _ := strings.Cut(text, " ")
	return strings.TrimSuffix(first, ",")
}

// signature cuts a function's header into what precedes its name, its parameters, and what follows them.
func (s *symbol) signature() (before, parameters, after string) {
	before, rest, _ := strings.Cut(s.header, "@"+s.name)
	end := closing(rest, 0)
	return before, rest[1:end], rest[end+1:]
}

// addAttribute gives a function an attribute.
func (s *symbol) addAttribute(attribute string) {
	before, parameters, after := s.signature()
	s.header = before + "@" + s.name + "(" + parameters + ") " + attribute + after
}

var declarePattern = regexp.MustCompile(`^declare (?:!dbg !\d+ )?`)

// define gives a declared function an internal body. Its parameters are %0, %1 and so on.
func (s *symbol) define(body ...string) {
	before, parameters, _ := s.signature()
	s.header = declarePattern.ReplaceAllString(before, "define internal ") + "@" + s.name + "(" + parameters + ") {"
	s.defined, s.body = true, append([]string{"entry:"}, body...)
}

var storagePattern = regexp.MustCompile(` (?:global|constant) `)

// valueType is the type of what a variable holds.
func (s *symbol) valueType() string {
	return leadingType(s.header[storagePattern.FindStringIndex(s.header)[1]:])
}

// addString adds a constant that holds the text and a zero byte.
func (m *module) addString(name, text string) {
	var quoted strings.Builder
	for _, c := range []byte(text + "\x00") {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted.Write([]byte{'\\', "0123456789ABCDEF"[c>>4], "0123456789ABCDEF"[c&15]})
		} else {
			quoted.WriteByte(c)
		}
	}
	m.add("@" + name + " = internal constant [" + strconv.Itoa(len(text)+1) + ` x i8] c"` + quoted.String() + `"`)
}

var (
	debugPattern  = regexp.MustCompile(`!dbg (!\d+)`)
	fieldPattern  = regexp.MustCompile(`(\w+): ("[^"]*"|[^,)]+)`)
	escapePattern = regexp.MustCompile(`\\[0-9A-F]{2}`)
)

// metadata returns the fields of a node such as !12.
func (m *module) metadata(id string) map[string]string {
	if m.nodes == nil {
		m.nodes = map[string]string{}
		for _, line := range m.tail {
			name, node, _ := strings.Cut(line, " = ")
			m.nodes[name] = node
		}
	}
	fields := map[string]string{}
	for _, field := range fieldPattern.FindAllStringSubmatch(m.nodes[id], -1) {
		fields[field[1]] = escapePattern.ReplaceAllStringFunc(strings.Trim(field[2], `"`), func(escape string) string {
			c, _ := strconv.ParseUint(escape[1:], 16, 8)
			return string([]byte{byte(c)})
		})
	}
	return fields
}

// position is where an instruction came from, with the file's base name, if the line tables know.
func (m *module) position(instruction string) diag.Pos {
	var pos diag.Pos
	if id := debugPattern.FindStringSubmatch(instruction); id != nil {
		location := m.metadata(id[1])
		pos.Line, _ = strconv.Atoi(location["line"])
		pos.Column, _ = strconv.Atoi(location["column"])
		pos.File = m.metadata(m.metadata(location["scope"])["file"])["filename"]
	}
	return pos
}
