package analysis

import (
	"slices"
	"strings"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/llvm"
	"accord/internal/dialect/ops"
	"accord/internal/mlir"
)

// Memory is the one analysis of what a module's code does to storage. It remembers what it has found of
// procedures and addresses, so it serves one pass, whose changes must keep the program's meaning.
type Memory struct {
	module        *mlir.Module
	symbols       map[string]*mlir.Op
	summaries     map[*mlir.Op]*summary
	fates         map[*mlir.Value]fate
	snapshots     map[*mlir.Op]*Index
	hostVariables map[mlir.Attr]fir.Variable
	exposedMain   *bool
}

// NewMemory starts the analysis of a module.
func NewMemory(m *mlir.Module) *Memory {
	return &Memory{module: m, symbols: m.Symbols(), summaries: map[*mlir.Op]*summary{}, fates: map[*mlir.Value]fate{},
		snapshots: map[*mlir.Op]*Index{}}
}

// Symbols are those that the module had at the start.
func (m *Memory) Symbols() map[string]*mlir.Op { return m.symbols }

// Access is what one operation may do to one location.
type Access struct {
	Location
	Op *mlir.Op
	// Address is nil where the operation does not name the location: a callee's global, a pointer's target, anything at all.
	Address     *mlir.Value
	Read, Write bool
	Sets        bool // it surely writes all that Address leads to
	Atomic      bool
	Assumed     bool // of an operation or a procedure that the analysis cannot see into
}

// Effects lists all that op itself, not its regions, may do. What is not known shows as accesses too: to
// Escaped storage, and to the World.
func (m *Memory) Effects(op *mlir.Op) []Access {
	if IsUserCall(op) {
		return m.callEffects(op)
	}
	var accesses []Access
	row := ops.Of(op)
	for i, operand := range op.Operands {
		if use := useOf(row, op, i); use&(ops.Read|ops.Write) != 0 && isAddress(operand.Type) {
			accesses = m.appendAccess(accesses, op, operand, use, row.Is(ops.Unknown))
		}
	}
	if row.Is(ops.Unknown) || row.Is(ops.Finalizes) && slices.ContainsFunc(op.Operands, m.mayRunUserCode) {
		accesses = append(accesses, unnamed(op, Escaped, ops.Read|ops.Write))
	}
	if row.Is(ops.External) {
		accesses = append(accesses, unnamed(op, World, ops.Read|ops.Write))
	}
	return accesses
}

// useOf is the table's answer, but for the operations whose effect lies in their attributes or their place.
func useOf(row ops.Row, op *mlir.Op, i int) ops.Use {
	switch parent := op.Parent(); {
	case op.Is(acc.PrivateOp) && i == 0:
		if op.Has(acc.FirstValue) {
			return ops.Read | ops.Write
		} else if (acc.Clause{Op: op}).LeavesValue() {
			return ops.Write
		}
	case op.Is(hlfir.AssignOp) && i == 1 && op.Has("realloc"):
		return ops.Read | ops.Write
	case op.Is(llvm.LoadOp) && op.Has("ordering"):
		return ops.Read | ops.Atomic
	case !op.Is(hlfir.YieldOp):
	case parent.Is(hlfir.ElementalAddrOp), parent.Is(hlfir.RegionAssignOp) && op.Block.Region == parent.Regions[1]:
		if assignment := op.Enclosing(hlfir.RegionAssignOp); len(assignment.Regions[2].Blocks) > 0 { // a defined one
			return ops.Read | ops.Write
		}
		return ops.Write
	}
	return row.Operand(op, i)
}

func unnamed(op *mlir.Op, kind Kind, use ops.Use) Access {
	return Access{Location: Location{Object: Object{Kind: kind}, Target: kind == Pointee}, Op: op,
		Read: use&ops.Read != 0, Write: use&ops.Write != 0, Assumed: true}
}

func (m *Memory) appendAccess(accesses []Access, op *mlir.Op, address *mlir.Value, use ops.Use, assumed bool) []Access {
	a := Access{Location: m.Locate(address), Op: op, Address: address, Read: use&ops.Read != 0, Write: use&ops.Write != 0,
		Atomic: use&ops.Atomic != 0, Assumed: assumed}
	holder := fir.IsHolder(address.Type)
	if holder && (use&ops.Shallow != 0 || fir.IsPointer(address.Type)) {
		a.Location = a.Descriptor()
	}
	a.Write = a.Write && !m.IsConstant(a.Location)
	a.Sets = a.Write && use&ops.All != 0 && !ops.Of(op).Is(ops.External)
	if a.Kind != Nothing {
		accesses = append(accesses, a)
	}
	if use&ops.Deep != 0 && mayLeadToTarget(address) || holder && use&ops.Shallow == 0 && fir.IsPointer(address.Type) {
		target := unnamed(op, Pointee, use)
		if element := fir.Element(Uncast(address).Type); fir.IsTrivial(element) {
			target.Type = element
		}
		accesses = append(accesses, target)
	}
	return accesses
}

// Uncast is an address in the type that it had before it was made fit for a library's interface.
func Uncast(v *mlir.Value) *mlir.Value {
	for v.DefinedBy(fir.ConvertOp) && isAddress(v.Def.Operands[0].Type) {
		v = v.Def.Operands[0]
	}
	return v
}

// mayLeadToTarget reports whether the storage at an address may hold a pointer.
func mayLeadToTarget(address *mlir.Value) bool {
	t := Uncast(address).Type
	if fir.IsHolder(t) && !fir.IsAllocatable(t) {
		return true
	}
	element := fir.Element(t)
	return fir.IsPolymorphic(t) || strings.Contains(string(element), "!fir.ptr<") || strings.Contains(string(element), "!fir.class<") ||
		strings.Contains(string(element), "__builtin_c_")
}

// mayRunUserCode reports whether assigning or destroying v may call a final procedure or a defined assignment.
func (m *Memory) mayRunUserCode(v *mlir.Value) bool {
	t := Uncast(v).Type
	return fir.IsPolymorphic(t) || m.hasProcedures(fir.Element(t))
}

func (m *Memory) hasProcedures(t mlir.Type) bool {
	if !fir.IsRecord(t) {
		return false
	}
	if info := m.symbols[fir.RecordName(t)]; info != nil && (!info.Has("no_final") || len(info.Collect(fir.DTEntryOp)) > 0 && m.hasSpecialBindings(t)) {
		return true
	}
	return slices.ContainsFunc(fir.Members(t), func(member fir.Member) bool {
		return !fir.IsPointer(member.Type) && (fir.IsPolymorphic(member.Type) || m.hasProcedures(fir.Element(member.Type)))
	})
}

// hasSpecialBindings looks for the table that lists a type's defined assignment. Only the file that defines the type has it.
func (m *Memory) hasSpecialBindings(t mlir.Type) bool {
	descriptor := TypeDescriptor(t, m.symbols)
	return descriptor == "" || !fir.IsDefined(m.symbols[descriptor]) || m.symbols[strings.Replace(descriptor, ".dt.", ".s.", 1)] != nil
}
