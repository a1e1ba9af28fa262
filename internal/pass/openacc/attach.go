package openacc

import (
	"regexp"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/rt"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// attachRoutine matches the specific procedures of acc_attach and acc_detach in openacc_lib.h.
var attachRoutine = regexp.MustCompile(`^_QPaccord_f_(attach|detach)(_finalize)?(_q)?$`)

// AttachRoutines gives acc_attach and acc_detach the descriptor of their argument (OpenACC 3.3, section 3.2.29).
// No Fortran interface takes pointers and allocatables of every type, so the module declares them for plain data,
// and flang passes a copy of the descriptor.
func AttachRoutines(c *pass.Context) {
	for _, call := range c.Host.Op.Collect(fir.CallOp) {
		name := attachRoutine.FindStringSubmatch(fir.Callee(call))
		if name == nil {
			continue
		}
		c.Offloads = true
		holder := call.Operands[0]
		for !fir.IsHolder(holder.Type) && holder.DefinedBy(fir.ConvertOp, fir.ReboxOp, fir.ReboxAssumedRankOp, fir.EmboxOp, fir.BoxAddrOp, fir.LoadOp) {
			holder = holder.Def.Operands[0]
		}
		if !fir.IsHolder(holder.Type) {
			c.Errorf(call, "the argument of acc_%s%s must be a pointer or an allocatable", name[1], name[2])
			continue
		}
		b := fir.Before(call)
		args := []*mlir.Value{b.Convert(holder, fir.Ptr), b.Int(rt.AsyncSync, fir.I64)}
		if name[3] != "" {
			args[1] = b.Convert(call.Operands[1], fir.I64)
		}
		if name[1] == "detach" {
			args = append(args, b.Int(int64(min(len(name[2]), 1)), fir.I64))
		}
		b.Call("accord_"+name[1]+"_descriptor", nil, args...)
		call.Erase()
	}
}
