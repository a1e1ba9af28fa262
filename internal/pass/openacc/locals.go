package openacc

import (
	"regexp"
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// mappingRoutine matches the specific procedures of acc_copyin and acc_create in openacc_lib.h.
var mappingRoutine = regexp.MustCompile(`^_QPaccord_f_(copyin|create)`)

// EndLocals tells the runtime when a procedure returns whose local variable it mapped with `enter data`.
// Programs forget the `exit data`. The mapping would then stay, and whatever used that part of the stack next
// would seem present: its clauses would copy nothing.
func EndLocals(c *pass.Context) {
	if !c.Options.SIMT() {
		return
	}
	for _, function := range fir.Functions(c.Host) {
		if function.Symbol() == "_QQmain" {
			continue
		}
		var ended []fir.Variable
		for _, address := range dynamicallyMapped(function) {
			place := analysis.PlaceOf(address, nil)
			if place.Indirect || !place.Declared() || place.Def.Block != function.Body() || fir.IsHolder(place.Type) ||
				!place.Def.Operands[0].DefinedBy(fir.AllocaOp) || slices.Contains(ended, place.Variable) {
				continue
			}
			ended = append(ended, place.Variable)
			for _, end := range function.Collect(std.ReturnOp) {
				b := fir.Before(end)
				b.Call("accord_end_local", nil, b.Convert(place.Descriptor(b), fir.Box("none")))
			}
		}
	}
}

func dynamicallyMapped(function *mlir.Op) (addresses []*mlir.Value) {
	for _, op := range function.Collect(acc.EnterDataOp, fir.CallOp) {
		if op.Is(acc.EnterDataOp) {
			addresses = append(addresses, acc.Operands(op, acc.Data)...)
		} else if mappingRoutine.MatchString(fir.Callee(op)) {
			addresses = append(addresses, op.Operands[0])
		}
	}
	return addresses
}
