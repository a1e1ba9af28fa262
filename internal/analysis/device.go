package analysis

import (
	"slices"
	"strings"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/llvm"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// InDeviceCode reports whether op can only run on the device: it lies in a compute region, a CUDA Fortran
// kernel loop, a GPU launch or function, or a `global`, `grid_global` or `device` procedure.
func InDeviceCode(op *mlir.Op) bool {
	for op = op.Parent(); op != nil; op = op.Parent() {
		if op.Is(acc.Computes...) || op.Is(cufir.KernelOp, llvm.GPULaunchOp, llvm.GPUFuncOp) || op.Has("acc.specialized_routine") ||
			slices.Contains([]string{"global", "grid_global", "device"}, op.Attr("cuf.proc_attr").Inner()) {
			return true
		}
	}
	return false
}

// IsDeviceData reports whether an address already is a device address, by CUDA Fortran's attributes. A
// part of a variable is device data if its base is. On a pointer, `managed` places only the descriptor.
func IsDeviceData(address *mlir.Value, symbols map[string]*mlir.Op) bool {
	for v := address; v != nil; v = Base(v) {
		switch dataAttribute(v, symbols) {
		case "device", "constant", "shared":
			return true
		case "managed", "unified":
			return !fir.IsPointer(v.Type)
		}
	}
	return false
}

func dataAttribute(v *mlir.Value, symbols map[string]*mlir.Op) string {
	op := v.Def
	switch {
	case op == nil:
		if arguments := v.Owner.Parent().Attr("arg_attrs").Items(); v.Index < len(arguments) {
			for _, entry := range arguments[v.Index].Items() {
				if strings.HasPrefix(string(entry), "cuf.data_attr") {
					return entry.Inner()
				}
			}
		}
		return ""
	case op.Is(fir.AddressOfOp) && symbols[op.Attr("symbol").Text()] != nil:
		op = symbols[op.Attr("symbol").Text()]
	}
	return DataAttribute(op)
}

// DataAttribute is the CUDA data attribute of an operation, which may be nil: "device", "managed" and so on, or "".
func DataAttribute(op *mlir.Op) string {
	if op == nil {
		return ""
	}
	return op.Attr("data_attr").Inner() + op.Attr("cuf.data_attr").Inner()
}

// VisibleClause finds the data clause that names v or what holds it: on the construct, on one around it, or
// on a declare directive of the procedure.
func VisibleClause(construct *mlir.Op, v fir.Variable) (acc.Clause, bool) {
	if visible := VisibleClauses(construct, v); len(visible) > 0 {
		return visible[0], true
	}
	return acc.Clause{}, false
}

// VisibleClauses lists all such clauses, from the innermost.
func VisibleClauses(construct *mlir.Op, v fir.Variable) (visible []acc.Clause) {
	var directives []*mlir.Op
	for op := construct; op != nil; op = op.Parent() {
		directives = append(directives, op)
	}
	// A declare directive stands at the start of the procedure or after the variable's declaration, ahead of any construct.
	starts := []*mlir.Op{construct.Enclosing(std.FuncOp).Body().First}
	if root := Root(v.Value); root.Declared() {
		starts = append(starts, root.Def)
	}
	for _, op := range starts {
		for ; op != nil && !op.Is(acc.Computes...) && !op.Is(acc.DataOp); op = op.Next {
			if op.Is(acc.DeclareEnterOp) && !slices.Contains(directives, op) {
				directives = append(directives, op)
			}
		}
	}
	for _, directive := range directives {
		for _, clause := range acc.Clauses(directive, acc.Data) {
			if clause.Kind() != "attach" && Holds(clause.Variable(), v) {
				visible = append(visible, clause)
			}
		}
	}
	return visible
}

// IsDeclared reports whether a declare directive gave v's global a place on the device.
func IsDeclared(v fir.Variable, symbols map[string]*mlir.Op) bool {
	global := symbols[v.Global()]
	// The descriptor of a CUDA managed pointer is on the device, which says nothing of its target.
	return global != nil && global.Has("acc.declare") && !global.Has("data_attr") && acc.DeclareKind(global) != "declare_link"
}
