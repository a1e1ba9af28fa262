package schedule

import (
	"slices"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// initialize gives an aggregate's copy its first value. A private copy has its type's default values, and its
// allocatable members are allocated where the original's are, as a private allocatable is.
func (p *private) initialize(s *scheduler, b fir.Builder, size *mlir.Value) {
	t := p.box.Type
	var set func(b fir.Builder, from, to *mlir.Value)
	switch {
	case p.clause.Is(acc.ReductionOp):
		set = func(b fir.Builder, _, to *mlir.Value) {
			eachNumber(b, mlir.Values(to), func(b fir.Builder, at []*mlir.Value) {
				b.Store(p.clause.Operator().Identity(b, fir.Inner(at[0].Type)), at[0])
			})
		}
	case p.clause.Is(acc.FirstprivateOp) && fir.OwnsAllocations(t):
		set = func(b fir.Builder, from, to *mlir.Value) {
			holder := b.Convert(b.Spill(p.describe(b, to)), fir.Ref(anyBox))
			callRuntime(b, "AssignTemporary", holder, b.Convert(p.describe(b, from), anyBox))
		}
	case p.clause.Is(acc.FirstprivateOp):
		set = func(b fir.Builder, from, to *mlir.Value) { b.CopyBytes(to, from, size) }
	case fir.NeedsTypeDescriptor(t):
		set = func(b fir.Builder, from, to *mlir.Value) {
			box := b.Convert(p.describe(b, to), anyBox)
			if callRuntime(b, "Initialize", box); fir.OwnsAllocations(t) && !p.clause.Implicit() {
				callRuntime(b, "InitializeClone", box, b.Convert(p.describe(b, from), anyBox))
			}
		}
	case hasDefaults(s.c, t):
		set = func(b fir.Builder, _, to *mlir.Value) { s.setDefaults(b, to) }
	default:
		return
	}
	p.eachElement(b, set)
}

const anyBox mlir.Type = "!fir.box<none>"

// describe makes the descriptor of one element, which has the original's dynamic type.
func (p *private) describe(b fir.Builder, element *mlir.Value) *mlir.Value {
	if !fir.IsPolymorphic(p.box.Type) {
		return b.Embox(element, nil)
	}
	operands, segments := mlir.Segments(mlir.Values(element), nil, nil, nil, mlir.Values(p.box))
	return b.Value(fir.EmboxOp, "!fir.class<"+fir.Inner(element.Type)+">", operands, segments)
}

// callRuntime calls a function of flang's runtime, or the device's twin of it, that ends with a file and a line.
func callRuntime(b fir.Builder, name string, arguments ...*mlir.Value) {
	b.Call("_FortranA"+name, nil, append(arguments, b.Zero(fir.Ref(fir.I8)), b.Int(0, fir.I32))...)
}

// destroy frees an object's allocatable members. It calls no final subroutine, which would release a second time what the
// pointers of a firstprivate copy share with the original.
func destroy(b fir.Builder, box *mlir.Value) {
	b.Call("_FortranADestroyWithoutFinalization", nil, b.Convert(box, anyBox))
}

// defaults gives, for each member of a derived type that has a default value, the global that holds it.
func defaults(c *pass.Context, record mlir.Type) map[string]*mlir.Op {
	symbols, globals := c.Host.Symbols(), map[string]*mlir.Op{}
	if info := symbols[fir.RecordName(record)]; info != nil {
		for _, component := range info.Collect(fir.DTComponentOp) {
			if component.Has("init_val") {
				globals[component.Attr("name").Text()] = symbols[component.Attr("init_val").Text()]
			}
		}
	}
	return globals
}

// hasDefaults reports whether a new object of the type under t starts with any part defined.
func hasDefaults(c *pass.Context, t mlir.Type) bool {
	element := fir.Element(t)
	return fir.NeedsTypeDescriptor(t) || fir.IsRecord(element) && (len(defaults(c, element)) > 0 ||
		slices.ContainsFunc(fir.Members(element), func(member fir.Member) bool { return hasDefaults(c, member.Type) }))
}

// setDefaults copies the default values in line, so that LLVM can still keep a small object in registers.
func (s *scheduler) setDefaults(b fir.Builder, object *mlir.Value) {
	globals := defaults(s.c, fir.Inner(object.Type))
	for i, member := range fir.Members(fir.Inner(object.Type)) {
		if global := globals[member.Name]; global != nil {
			if s.simt && s.c.Device.Symbols()[global.Symbol()] == nil {
				mlir.AtEnd(s.c.Device.Body(), nil).Insert(global.Clone(nil))
			}
			b.CopyBytes(b.Member(object, i), b.AddressOf(global.Symbol(), mlir.Type(global.Attr("type"))), b.Index(fir.Bytes(member.Type)))
		} else if hasDefaults(s.c, member.Type) {
			eachOfArray(b, mlir.Values(b.Member(object, i)), func(b fir.Builder, at []*mlir.Value) { s.setDefaults(b, at[0]) })
		}
	}
}

// eachOfArray visits the elements of arrays of one constant shape side by side. A scalar is its own element.
func eachOfArray(b fir.Builder, arrays []*mlir.Value, visit func(b fir.Builder, at []*mlir.Value)) {
	t := fir.Inner(arrays[0].Type)
	if fir.Rank(t) == 0 {
		visit(b, arrays)
		return
	}
	element, count := fir.Element(t), int64(1)
	for _, extent := range fir.Extents(t) {
		count *= extent
	}
	b.Repeat(b.Index(count), func(b fir.Builder, i *mlir.Value) {
		var at []*mlir.Value
		for _, array := range arrays {
			at = append(at, b.Convert(b.Offset(array, b.Mul(i, b.Index(fir.Bytes(element)))), fir.Ref(element)))
		}
		visit(b, at)
	})
}

// eachNumber visits the numbers and logicals in objects of one type side by side.
func eachNumber(b fir.Builder, objects []*mlir.Value, visit func(b fir.Builder, at []*mlir.Value)) {
	eachOfArray(b, objects, func(b fir.Builder, elements []*mlir.Value) {
		t := fir.Inner(elements[0].Type)
		if !fir.IsRecord(t) {
			visit(b, elements)
			return
		}
		for i := range fir.Members(t) {
			var members []*mlir.Value
			for _, element := range elements {
				members = append(members, b.Member(element, i))
			}
			eachNumber(b, members, visit)
		}
	})
}
