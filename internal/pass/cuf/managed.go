package cuf

import (
	"slices"
	"strings"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// Managed puts what host code allocates for allocatables and pointers in managed memory, under -gpu=managed.
// The runtime takes such memory as present, so data clauses move none of it.
func Managed(c *pass.Context) {
	if !c.Options.Managed || !c.Options.SIMT() {
		return
	}
	c.Offloads = true
	for _, op := range c.Host.Op.Collect(fir.AllocMemOp, fir.CallOp, hlfir.AssignOp) {
		b := fir.Before(op)
		prefer := func(holder *mlir.Value) {
			b.Call("accord_cuf_prefer", nil, b.Convert(holder, fir.Ptr), word(b, implicitlyManaged))
		}
		switch {
		case op.Is(fir.AllocMemOp) && strings.HasSuffix(op.Attr("uniq_name").Text(), ".alloc"):
			bytes := bytesOf(b, mlir.Type(op.Attr("in_type")), op.Segment(0), op.Segment(1))
			op.Replace(b.Convert(b.CallValue("accord_cuf_new_implicit", fir.Ptr, bytes), op.Result().Type))
		case op.Is(hlfir.AssignOp) && op.Has("realloc"):
			prefer(op.Operands[1])
		case slices.Contains(allocators, strings.TrimPrefix(fir.Callee(op), "_FortranA")):
			prefer(op.Operands[0])
		}
		// flang's runtime allocates the members of a copy as its original's were, which may be a temporary's.
		if op.Block != nil && (op.Is(hlfir.AssignOp) && fir.OwnsAllocations(op.Operands[1].Type) || strings.HasSuffix(fir.Callee(op), "AllocateSource")) {
			b.Call("accord_cuf_manage", nil, word(b, 1))
			b = fir.After(op)
			b.Call("accord_cuf_manage", nil, word(b, -1))
		}
	}
}

var allocators = []string{"AllocatableAllocate", "AllocatableAllocateSource", "PointerAllocate", "PointerAllocateSource"}
