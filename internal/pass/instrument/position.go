package instrument

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/diag"
	"accord/internal/mlir"
	"accord/internal/pass"
)

var (
	atomicDirective = regexp.MustCompile(`(?i)^\s*[!c*]\$acc\s+atomic\b`)
	noStatement     = regexp.MustCompile(`^\s*([!#]|$)`)
)

// LocateAtomics gives each atomic construct, and the loads that it needs, the position of its statement. flang
// leaves them with that of the statement before, which would send a report to the wrong line.
func LocateAtomics(c *pass.Context) {
	if !c.Options.Check {
		return
	}
	sources := map[string][]string{}
	for _, op := range c.Host.Op.Collect("acc.atomic.update", "acc.atomic.read", "acc.atomic.write") {
		pos := op.Pos()
		if sources[pos.File] == nil {
			text, _ := os.ReadFile(pos.File)
			sources[pos.File] = strings.Split(string(text), "\n")
		}
		found, ok := findAtomic(sources[pos.File], pos, analysis.Root(op.Operands[0]).Name())
		if !ok {
			continue
		}
		if op.Parent().Is("acc.atomic.capture") {
			op.Parent().Loc = mlir.FileLoc(found)
		}
		move(op, pos, mlir.FileLoc(found))
	}
}

// findAtomic looks on from a position for a statement that uses the variable under an atomic directive.
func findAtomic(lines []string, from diag.Pos, variable string) (diag.Pos, bool) {
	use := regexp.MustCompile(`(?i)^[^!]*\b` + regexp.QuoteMeta(variable) + `\b`)
	left := 0 // statements that the last directive may still cover
	for n := max(from.Line-1, 0); n < len(lines); n++ {
		switch line := lines[n]; {
		case atomicDirective.MatchString(line):
			left = 2 // of a capture
		case left == 0 || noStatement.MatchString(line):
		case use.MatchString(line):
			return diag.Pos{File: from.File, Line: n + 1, Column: len(line) - len(strings.TrimLeft(line, " \t")) + 1}, true
		default:
			left--
		}
	}
	return from, false
}

// move relocates op and what was computed for it at its old position.
func move(op *mlir.Op, old diag.Pos, loc *mlir.Loc) {
	if op.Loc == loc {
		return
	}
	op.Loc = loc
	for _, v := range slices.Concat(op.Operands, op.Captures()) {
		if v.Def != nil && v.Def.Pos() == old && !v.DefinedBy("hlfir.declare") {
			move(v.Def, old, loc)
		}
	}
}
