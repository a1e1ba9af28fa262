package openacc

import (
	"regexp"
	"slices"
	"strings"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

var (
	moduleProcedure = regexp.MustCompile(`^_QM([^A-Z]+)P([^A-Z]+)$`)
	// flang writes a module file itself: one statement a line, one dummy argument a declaration.
	procedureLine = regexp.MustCompile(`^(?:[\w()]+ )*(?:subroutine|function) (\w+)\(([\w,]*)\)`)
	intentLine    = regexp.MustCompile(`,intent\((in|out)\)[^:]*::(\w+)`)
)

// ImportIntents notes the intents of the arguments of other files' module procedures, which flang leaves out of the IR.
func ImportIntents(c *pass.Context) {
	if c.Options.ReadModule == nil {
		return
	}
	modules := map[string]map[string][]mlir.Attr{}
	for op := c.Host.Body().First; op != nil; op = op.Next {
		name := moduleProcedure.FindStringSubmatch(op.Symbol())
		if !op.Is(std.FuncOp) || fir.IsDefined(op) || name == nil {
			continue
		}
		if modules[name[1]] == nil {
			modules[name[1]] = readIntents(c.Options.ReadModule(name[1]))
		}
		// A character result comes as an argument ahead of the others.
		inputs, _ := mlir.Type(op.Attr("function_type")).Signature()
		if intents := modules[name[1]][name[2]]; len(intents) == len(inputs) && len(intents) > 0 {
			op.SetAttr(fir.Intents, mlir.ListAttr(intents...))
		}
	}
}

// readIntents gives the intents of each procedure of a module file, but for the interfaces inside those.
func readIntents(text string) map[string][]mlir.Attr {
	procedures, depth := map[string][]mlir.Attr{}, 0
	var dummies []string
	var intents []mlir.Attr
	for line := range strings.Lines(text) {
		if header := procedureLine.FindStringSubmatch(line); header != nil {
			if depth++; depth == 1 {
				dummies = strings.Split(header[2], ",")
				intents = slices.Repeat([]mlir.Attr{`""`}, len(dummies))
				procedures[header[1]] = intents
			}
		} else if strings.TrimSpace(line) == "end" {
			depth--
		} else if declared := intentLine.FindStringSubmatch(line); declared != nil && depth == 1 && slices.Contains(dummies, declared[2]) {
			intents[slices.Index(dummies, declared[2])] = mlir.StringAttr(declared[1])
		}
	}
	return procedures
}
