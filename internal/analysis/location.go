package analysis

import (
	"strings"

	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/llvm"
	"accord/internal/dialect/ops"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// Kind says what is known of an object's storage.
type Kind uint8

// The kinds of object.
const (
	Nothing Kind = iota // what a null or absent address leads to
	Local               // made by the function: a variable, a temporary
	Global
	Dummy    // the caller's: an argument, or a variable of the host procedure
	Pointee  // what a Fortran pointer leads to: any target of its type
	Escaped  // all that another procedure can reach without being given it
	Anywhere // where an address of unknown origin leads: that, and any argument
	World    // files, queues, the end of the program
)

// Object is storage that is allocated as a whole.
type Object struct {
	Kind   Kind
	Value  *mlir.Value // of a Local or a Dummy
	Symbol string      // of a Global, or of storage that variables of the host procedure share
}

// Location is a part of an object. Locations are comparable, and equal ones stand for the same set of places.
type Location struct {
	Object
	// Path is the components on the way from the object, each with a slash after it. Subscripts are left out.
	Path string
	// Start and End limit it to those bytes of a common block or an equivalence group. End is 0 otherwise.
	Start, End int64
	// Type is that of the numbers or logicals there, descriptorType, or "" for anything else.
	Type mlir.Type
	// Target says that a pointer may lead there.
	Target bool
	lost   bool // further steps are not known
}

// The steps of a path into an allocatable or a pointer.
const (
	descriptorStep = "(descriptor)/"
	allocationStep = "(allocation)/"
)

const descriptorType mlir.Type = "descriptor"

// IsDescriptor reports whether the location is that of an allocatable or pointer without its data.
func (l Location) IsDescriptor() bool { return l.Type == descriptorType }

// Indirect reports whether a descriptor leads to the location.
func (l Location) Indirect() bool {
	return l.Kind == Pointee || strings.Contains(l.Path, allocationStep)
}

// OnStack reports whether the location surely lies in the frame of the function that names it.
func (l Location) OnStack() bool {
	return l.Kind == Local && l.Value.DefinedBy(fir.AllocaOp) && !l.Indirect()
}

func (l Location) step(name string) Location {
	if !l.lost {
		l.Path += name
	}
	return l
}

// inside is the part of l that a callee's access to its argument touches.
func (l Location) inside(part Location) Location {
	if part.Path != "" {
		l = l.step(part.Path)
		l.Type, l.lost = part.Type, l.lost || part.lost
	}
	return l
}

// Descriptor is the location of an allocatable or pointer without its data.
func (l Location) Descriptor() Location {
	l = l.step(descriptorStep)
	l.Type = descriptorType
	return l
}

// Locate says where an address or a descriptor leads. For the address of an allocatable, that is its descriptor
// and its allocation.
func (m *Memory) Locate(address *mlir.Value) Location {
	l := m.follow(address)
	if element := fir.Element(address.Type); fir.IsTrivial(element) && !fir.IsHolder(address.Type) {
		l.Type = element
	}
	if l.Kind == Local || l.Kind == Dummy || l.Kind == Global {
		l.Target = l.Target || m.isCaptured(Origin(address))
	}
	return l
}

func (m *Memory) follow(v *mlir.Value) Location {
	op, base := v.Def, Base(v)
	switch {
	case fir.IsDeclare(op):
		return m.declared(fir.VariableOf(v), base)
	case base == nil:
		return m.origin(v)
	case op.Is(fir.LoadOp) && fir.IsPointer(v.Type):
		if Origin(v).DefinedBy(fir.AllocaOp) && Root(v).Is("cray_pointee") {
			return Location{Object: Object{Kind: Anywhere}}
		}
		return Location{Object: Object{Kind: Pointee}, Target: true}
	case op.Is(fir.LoadOp) && fir.IsAllocatable(v.Type):
		return m.follow(base).step(allocationStep)
	case op.Is(fir.LoadOp):
		return Location{Object: Object{Kind: Anywhere}}
	}
	l := m.follow(base)
	switch {
	case fir.IsMember(op) && !IsParentComponent(op):
		return l.step(op.Attr("component").Text() + "/")
	case op.Is(fir.CoordinateOfOp, fir.ArrayCoorOp, llvm.GetElementPtrOp, fir.BoxOffsetOp),
		op.Is(fir.EmboxOp, fir.ReboxOp) && len(op.Operands) > 2,
		op.Is(fir.ConvertOp) && fir.IsRecord(fir.Element(v.Type)) && fir.IsRef(v.Type) && fir.Element(v.Type) != fir.Element(base.Type):
		l.lost = true
	}
	return l
}

// IsParentComponent reports whether a designator names the part of an object that its parent type defines. That is no
// step, as the same components can be named with it or without.
func IsParentComponent(op *mlir.Op) bool {
	result := fir.Element(op.Result().Type)
	return fir.IsRecord(result) && strings.HasSuffix(fir.RecordName(result), "T"+op.Attr("component").Text())
}

func (m *Memory) origin(v *mlir.Value) Location {
	owner := v.Def
	if owner == nil {
		owner = v.Owner.Parent()
	}
	switch {
	case v.DefinedBy(fir.AddressOfOp):
		return Location{Object: Object{Kind: Global, Symbol: v.Def.Attr("symbol").Text()}}
	case v.DefinedBy(llvm.AddressOfOp):
		return Location{Object: Object{Kind: Global, Symbol: v.Def.Attr("global_name").Text()}}
	case v.DefinedBy(fir.AbsentOp, fir.ZeroBitsOp, hlfir.NullOp, llvm.ZeroOp, fir.UndefinedOp):
		return Location{}
	case owner.Is(std.FuncOp) && v.Owner == owner.Body():
		return Location{Object: Object{Kind: Dummy, Value: v}}
	case v.DefinedBy(hlfir.AssociateOp):
		return Location{Object: Object{Kind: Local, Value: v.Def.Result()}}
	case ops.Of(owner).Is(ops.Allocates):
		return Location{Object: Object{Kind: Local, Value: v}}
	case v.DefinedBy(fir.CallOp): // of the runtime, which gives the device's twin of a global
		for i, operand := range owner.Operands {
			if ops.Of(owner).Operand(owner, i)&ops.Forward != 0 {
				return m.follow(operand)
			}
		}
	}
	return Location{Object: Object{Kind: Anywhere}}
}

// declared adds what a declaration says to what is known of its storage.
func (m *Memory) declared(v fir.Variable, base *mlir.Value) Location {
	var l Location
	original := v
	if v.Is("host_assoc") && hostField(v) != nil {
		l.Object, original = Object{Kind: Dummy, Value: v.Value}, m.hostVariable(v)
		if storage := original.Storage(); storage != nil {
			l.Object = Object{Kind: Dummy, Symbol: Origin(storage).Def.Attr("uniq_name").Text()}
		}
	} else if base != nil {
		l = m.follow(base)
	} else {
		l.Kind = Anywhere
	}
	if original.Storage() != nil {
		l.Start, _ = original.Def.Attr("storage_offset").Int()
		l.End, l.lost = l.Start+fir.Bytes(fir.Inner(original.Raw().Type)), true
		if l.End <= l.Start {
			l.Start, l.End = 0, 0
		}
	}
	l.Target = l.Target || v.Is("target", "volatile", "asynchronous")
	return l
}

// hostField is the field of its host's tuple from which an internal procedure has a variable, or nil.
func hostField(v fir.Variable) *mlir.Op {
	for value := v.Value; value != nil; value = Base(value) {
		if value.DefinedBy(fir.CoordinateOfOp) && isHostTuple(value.Def.Operands[0]) {
			return value.Def
		}
	}
	return nil
}

func isHostTuple(v *mlir.Value) bool {
	return fir.IsRef(v.Type) && fir.IsTuple(fir.Inner(v.Type)) && !v.DefinedBy(fir.AddressOfOp, fir.ConvertOp)
}

// hostVariable is the host procedure's own declaration of a variable, which knows of equivalence.
func (m *Memory) hostVariable(v fir.Variable) fir.Variable {
	if m.hostVariables == nil {
		m.hostVariables = map[mlir.Attr]fir.Variable{}
		for op := range m.module.Op.All() {
			if fir.IsDeclare(op) && fir.VariableOf(op.Result()).Storage() != nil {
				m.hostVariables[op.Attr("uniq_name")] = fir.VariableOf(op.Result())
			}
		}
	}
	if original, shares := m.hostVariables[v.Def.Attr("uniq_name")]; shares {
		return original
	}
	return v
}
