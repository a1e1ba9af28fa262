package cuf

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// Launches turns chevrons into a call that configures the launch, and a call of the kernel's host stub.
func Launches(c *pass.Context) {
	const sharedBytes, stream = 6, 7 // operand groups, after the sizes of grid and block
	for _, op := range c.Host.Op.Collect(cufir.KernelLaunchOp) {
		if !inHostCode(op) {
			c.Errorf(op, "device code cannot launch a kernel: dynamic parallelism is not supported")
			continue
		}
		for _, argument := range slices.Clone(op.Segment(launchArguments)) {
			dropValueCopy(argument)
		}
		b := fir.Before(op)
		arguments := mlir.Values(site(c, b, op, ""))
		for _, size := range op.Operands[:sharedBytes] {
			arguments = append(arguments, b.Convert(size, fir.I64))
		}
		bytes := word(b, 0)
		if given := only(op.Segment(sharedBytes)); given != nil {
			bytes = b.Convert(given, fir.I64)
		}
		b.Call("accord_cuf_configure", nil, append(arguments, bytes, streamOf(b, only(op.Segment(stream))))...)
		b.Call(op.Attr("callee").Text(), nil, op.Segment(launchArguments)...)
		op.Erase()
	}
}

// dropValueCopy passes a derived-type variable in place of the copy that flang makes for a VALUE dummy. The stub
// copies its bytes, so the kernel works on the data of its allocatable components, as in nvfortran.
func dropValueCopy(argument *mlir.Value) {
	copied := argument.Def
	if !copied.Is(hlfir.AssociateOp) || !copied.Operands[0].DefinedBy(hlfir.AsExprOp) || !fir.IsRecord(fir.Data(argument.Type)) {
		return
	}
	expression := copied.Operands[0].Def
	variable := expression.Operands[0]
	if variable.Type != argument.Type || len(expression.Operands) > 1 || fir.Callee(analysis.Origin(variable).Def) == "accord_cuf_stage" {
		return // a temporary, or the host's copy of device data
	}
	for _, use := range copied.Results[2].Uses() {
		use.Op.Erase()
	}
	copied.Results[0].ReplaceUses(variable)
	copied.Results[1].ReplaceUses(variable)
	copied.Erase()
	for _, use := range expression.Result().Uses() {
		use.Op.Erase()
	}
	expression.Erase()
}
