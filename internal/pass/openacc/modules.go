package openacc

import (
	"regexp"
	"strings"

	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

var (
	moduleVariable = regexp.MustCompile(`^_QM([^A-Z]+)E([^A-Z]+)$`)
	// flang writes a module file itself, with one such line for each declared variable.
	declareLine = regexp.MustCompile(`(?m)^!\$acc declare (\w+)\((?:readonly: *)?(\w+)\)`)
)

// ImportDeclares marks the variables of other files' modules that a declare directive names. flang writes
// the directive to the module file, but leaves it out of the IR of the files that use the module.
func ImportDeclares(c *pass.Context) {
	if c.Options.ReadModule == nil {
		return
	}
	clauses := map[string]map[string]string{}
	mark := func(global *mlir.Op, variable string) {
		parts := moduleVariable.FindStringSubmatch(variable)
		if parts == nil || global.Has("acc.declare") {
			return
		}
		module, name := parts[1], parts[2]
		if clauses[module] == nil {
			clauses[module] = map[string]string{}
			for _, line := range declareLine.FindAllStringSubmatch(c.Options.ReadModule(module), -1) {
				clauses[module][line[2]] = strings.NewReplacer("link", "declare_link", "device_resident", "declare_device_resident").Replace(line[1])
			}
		}
		if clause := clauses[module][name]; clause != "" {
			global.SetAttr("acc.declare", mlir.Attr("#acc.declare<dataClause = acc_"+clause+">"))
		}
	}
	symbols := c.Host.Symbols()
	for op := range c.Host.Op.All() {
		if op.Is(fir.GlobalOp) && !fir.IsDefined(op) {
			mark(op, op.Symbol())
		} else if fir.IsDeclare(op) && fir.VariableOf(op.Result()).Storage() != nil { // of a common block
			if global := symbols[fir.VariableOf(op.Result()).Global()]; global != nil {
				mark(global, op.Attr("uniq_name").Text())
			}
		}
	}
}
