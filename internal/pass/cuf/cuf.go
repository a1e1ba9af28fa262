// Package cuf holds the passes of CUDA Fortran. Host code's data operations and launches become calls of
// runtime/include/accord_cuf.h, device code's built-ins become calls of the device library, `!$cuf kernel do`
// becomes an OpenACC loop, and an attributes(global) procedure becomes a kernel with a CPU schedule.
package cuf

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/ops"
	"accord/internal/dialect/rt"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// space is accord_cuf_space.
type space int64

const (
	host space = iota
	pinned
	device
	managed
	implicitlyManaged
)

// spaceOf is the space that an operation's attribute names. flang refuses `managed, pointer`, so
// internal/source spells it `unified, pointer` or `pinned, pointer`.
func spaceOf(op *mlir.Op) space {
	if analysis.DataAttribute(op) == "pinned" && (fir.IsPointer(mlir.Type(op.Attr("type"))) || len(op.Operands) > 0 && fir.IsPointer(op.Operands[0].Type)) {
		return managed
	}
	return map[string]space{"pinned": pinned, "device": device, "constant": device, "managed": managed, "unified": managed}[analysis.DataAttribute(op)]
}

// dataSpace is where the data at an address lives, as far as declarations and host_data tell.
func dataSpace(address *mlir.Value) space {
	for v := address; v != nil; v = analysis.Base(v) {
		if v.DefinedBy(acc.UseDeviceOp) {
			return device
		} else if s := spaceOf(v.Def); s != host {
			return s
		}
	}
	return host
}

func procedureKind(function *mlir.Op) string { return function.Attr("cuf.proc_attr").Inner() }

func isKernel(function *mlir.Op) bool {
	return slices.Contains([]string{"global", "grid_global"}, procedureKind(function))
}

// inHostCode reports whether op can only run on the host.
func inHostCode(op *mlir.Op) bool {
	function := op.Enclosing(std.FuncOp)
	return function != nil && !analysis.InDeviceCode(op) && procedureKind(function) != "host_device" &&
		!function.Has("acc.routine_info")
}

// site is op's place in the source, for the runtime's messages.
func site(c *pass.Context, b fir.Builder, op *mlir.Op, name string) *mlir.Value {
	return rt.Site(c, b, op, name, 0, 0)
}

func word[T ~int64 | ~int](b fir.Builder, n T) *mlir.Value { return b.Int(int64(n), fir.I64) }

// describe gives the address of a descriptor of a variable, or a null pointer for nil. An allocatable or a
// pointer gives its own.
func describe(b fir.Builder, v *mlir.Value) *mlir.Value {
	if v == nil {
		return b.Zero(fir.Ptr)
	} else if !fir.IsHolder(v.Type) {
		v = b.Spill(fir.VariableOf(v).Descriptor(b))
	}
	return b.Convert(v, fir.Ptr)
}

// bytesOf is the size of storage for type t, given the lengths and extents that t leaves unknown.
func bytesOf(b fir.Builder, t mlir.Type, lengths, extents []*mlir.Value) *mlir.Value {
	element := fir.Element(t)
	fixed, factors := fir.Bytes(element), extents
	if fixed == fir.Unknown && fir.IsCharacter(element) {
		fixed, _ = fir.CharacterSize(element)
		factors = slices.Concat(lengths, extents)
	}
	for _, extent := range fir.Extents(t) {
		if extent != fir.Unknown {
			fixed *= extent
		}
	}
	bytes := word(b, fixed)
	for _, factor := range factors {
		bytes = b.Mul(bytes, b.Convert(factor, fir.I64))
	}
	return bytes
}

// standIn defines, for this module alone, a library function that flang's back end calls, as a call of another.
// The back end takes the module's own function if there is one.
func standIn(m *mlir.Module, name, replacement string, inputs, results []mlir.Type) {
	if old := m.Symbols()[name]; old != nil {
		if fir.IsDefined(old) {
			return
		}
		inputs, results = mlir.Type(old.Attr("function_type")).Signature()
		old.Erase()
	}
	function := fir.NewFunction(m, name, nil, inputs, results)
	fir.MakeInternal(function)
	b := fir.AtEnd(function.Body(), nil)
	b.Return(b.Call(replacement, results, function.Body().Args...).Results...)
}

// only is the single value of an optional operand group, or nil.
func only(group []*mlir.Value) *mlir.Value {
	if len(group) == 0 {
		return nil
	}
	return group[0]
}

// eraseUnused erases the pure operation or load that made v if nothing uses it, and so on up its operands.
func eraseUnused(v *mlir.Value) {
	op := v.Def
	if op == nil || op.Block == nil || op.Used() || fir.IsDeclare(op) || !ops.IsPure(op) && !op.Is(fir.LoadOp) {
		return
	}
	operands := slices.Clone(op.Operands)
	op.Erase()
	for _, operand := range operands {
		eraseUnused(operand)
	}
}

// standingIn is op itself or the operation around it that stands directly in block, or nil.
func standingIn(block *mlir.Block, op *mlir.Op) *mlir.Op {
	for op != nil && op.Block != block {
		op = op.Parent()
	}
	return op
}
