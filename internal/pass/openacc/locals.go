package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// EndLocals tells the runtime when a procedure returns whose local variable it, or a callee, may have mapped with `enter data`.
// Programs forget the `exit data`. The mapping would then stay, and whatever used that part of the stack next
// would seem present: its clauses would copy nothing.
func EndLocals(c *pass.Context) {
	if !c.Options.SIMT() {
		return
	}
	for _, function := range fir.Functions(c.Host) {
		if function.Symbol() == "_QQmain" || IsDeviceProcedure(function) || function.Has("accord.procedure") {
			continue
		}
		var ended []fir.Variable
		for _, address := range dynamicallyMapped(c.Memory(function), function) {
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

func dynamicallyMapped(m *analysis.Memory, function *mlir.Op) (addresses []*mlir.Value) {
	for _, op := range function.Collect(acc.EnterDataOp, fir.CallOp, fir.DispatchOp) {
		if op.Is(acc.EnterDataOp) {
			addresses = append(addresses, acc.Operands(op, acc.Data)...)
		} else if analysis.IsUserCall(op) && slices.ContainsFunc(m.Effects(op), func(a analysis.Access) bool { return a.Kind == analysis.World }) {
			addresses = append(addresses, op.Operands...)
		}
	}
	return addresses
}
