package devlink

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accord/internal/diag"
)

// constructs says, in the user's words, what makes flang call a function that devices lack. The first match counts.
var constructs = []struct{ pattern, words string }{
	{`^_FortranAioBeginInternalArray.*Output`, "a WRITE to a character array"},
	{`^_FortranAioBegin.*Input`, "READ"},
	{`^_FortranAioBeginUnformatted`, "an unformatted WRITE"},
	{`^_FortranAioBeginOpen`, "OPEN"},
	{`^_FortranAioBegin(Close|Inquire|Rewind|Backspace|Endfile|Wait)`, "the $1 statement"},
	{`^_FortranAio(?:Input|Output)Namelist`, "namelist output"},
	{`^_FortranAioOutputDerivedType`, "output of a whole derived type"},
	{`^_FortranAio(?:Set|Get)(\w+)`, "the $1= specifier"},
	{`^_FortranAioEnableHandlers`, "IOSTAT=, IOMSG= or ERR="},
	{`^_FortranAio`, "this input or output statement"},
	{`^_FortranARandom(Number|Seed|Init)`, "the intrinsic RANDOM_$1"},
	{`^_FortranASystemClock`, "the intrinsic SYSTEM_CLOCK"},
	{`^_FortranAArgumentCount`, "the intrinsic COMMAND_ARGUMENT_COUNT"},
	{`^_FortranAPause`, "PAUSE"},
	{`^(?:_FortranA.*(?:F128|Real1[06]|Complex1[06]|_1[06])|__\w+[tx][fc][23]?\w*)$`, "arithmetic in a real kind above 8"},
	{`^_FortranA(?:Sum|Product|Maxval|Minval|DotProduct|Matmul\w*)Integer16|^__\w+ti[34]$`, "this operation on integers of kind 16"},
	{`^(?:fe[gs]et|fetest|feclear|feraise|_FortranA(?:fe|MapException|SupportHalting|[GS]etUnderflow))`, "the IEEE floating-point environment"},
	{`^_FortranA(?:Cpp)?([A-Za-z]+?)(?:Dim|Integer\d+|Real\d+|Complex\d+|Logical\d*|Character)?[\d_]*$`, "the intrinsic $1"},
	{`^_Fortran`, "this statement"},
}

var humpPattern = regexp.MustCompile(`([a-z])([A-Z])`)

// construct names what a function of flang's runtime stands for, or returns "" for any other symbol.
func construct(symbol string) string {
	for _, c := range constructs {
		if match := regexp.MustCompile(c.pattern).FindStringSubmatch(symbol); match != nil {
			return strings.Replace(c.words, "$1", strings.ToUpper(humpPattern.ReplaceAllString(match[len(match)-1], "${1}_$2")), 1)
		}
	}
	return ""
}

var manglingPattern = regexp.MustCompile(`^_Q\w*[A-Z]([a-z][a-z0-9_$]*)$`)

// fortranName undoes flang's mangling, as far as the last name.
func fortranName(symbol string) string {
	if match := manglingPattern.FindStringSubmatch(symbol); match != nil {
		return match[1]
	}
	return strings.TrimSuffix(symbol, "_")
}

// reportMissing makes an error of each symbol that the code needs and nothing defines.
func (l *linker) reportMissing(m *module, symbols []string) error {
	var problems []error
	blamed := map[diag.Pos]bool{}
	for _, symbol := range m.inOrderOfUse(symbols) {
		need := l.need(m, symbol)
		var problem diag.Message
		switch words, s := construct(symbol), m.byName[symbol]; {
		case words != "":
			// One statement makes many calls. The first names it best.
			statement := diag.Pos{File: need.Pos.File, Line: need.Pos.Line}
			if blamed[statement] {
				continue
			}
			blamed[statement] = true
			problem = diag.Errorf(need.Pos, "%s is not supported in device code", words)
		case s == nil:
			problem = diag.Errorf(need.Pos, "device code needs '%s', which the device's libraries lack", symbol)
		case s.function:
			problem = diag.Errorf(need.Pos, "'%s' is called in device code by '%s', but has no device version", need.Name, need.Caller)
			problem.Notes = []string{fmt.Sprintf("add '!$acc routine seq' to the definition of '%s' (in CUDA Fortran, "+
				"attributes(device)), and compile its file with -acc=%s", need.Name, l.Devices)}
		default:
			problem = diag.Errorf(need.Pos, "'%s' is used in device code by '%s', but is not on the device", need.Name, need.Caller)
			problem.Notes = []string{fmt.Sprintf("add '!$acc declare create(%s)' where it is declared, and compile that file with -acc=%s",
				need.Name, l.Devices)}
		}
		problems = append(problems, problem)
	}
	return errors.Join(problems...)
}

// inOrderOfUse sorts symbols by their first use in the module. Those that only the libraries use come last.
func (m *module) inOrderOfUse(symbols []string) []string {
	if len(symbols) == 0 {
		return nil
	}
	var uses []string
	for _, s := range m.symbols {
		uses = append(uses, s.uses()...)
	}
	uses = append(uses, symbols...)
	return slices.SortedFunc(slices.Values(symbols), func(a, b string) int { return slices.Index(uses, a) - slices.Index(uses, b) })
}

// position is where an instruction came from, with the file named as the user did.
func (l *linker) position(m *module, instruction string) diag.Pos {
	pos := m.position(instruction)
	for _, o := range l.objects {
		if filepath.Base(o.Source) == filepath.Base(pos.File) {
			pos.File = o.Source
		}
	}
	return pos
}

// need finds a use of a symbol: as the compiler recorded it or, for the calls that flang adds, from the line tables.
func (l *linker) need(m *module, symbol string) Need {
	found := Need{Symbol: symbol, Name: fortranName(symbol)}
	for _, s := range m.symbols {
		if i := slices.IndexFunc(s.body, func(line string) bool { return slices.Contains(referencesIn(line), symbol) }); i >= 0 {
			found.Caller, found.Pos = fortranName(s.name), l.position(m, s.body[i])
			break
		}
	}
	var recorded []Need
	for _, o := range l.objects {
		for _, need := range o.Needs {
			if need.Symbol == symbol {
				recorded = append(recorded, need)
			}
		}
	}
	// A recorded use may be in a procedure that no kernel calls, so the live one's line comes first.
	if i := slices.IndexFunc(recorded, func(need Need) bool { return need.Pos.Line == found.Pos.Line }); len(recorded) > 0 {
		return recorded[max(i, 0)]
	}
	return found
}
