package schedule

import (
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// UnsetMark is on the declaration of a copy that the program asked for and must set before it reads it.
const UnsetMark = "accord.unset"

// private is the copy that a private, firstprivate or reduction clause makes.
type private struct {
	clause         acc.Clause
	original, copy fir.Variable
	scalar         *mlir.Value // the storage of a scalar's copy, which is there even if the copy is absent
	// For an aggregate: the section that the clause names, and where its elements are.
	first, last []*mlir.Value
	from, to    elements
	heap        *mlir.Value // the data of an allocatable that the body may allocate anew
	stack       *mlir.Value // where the stack stood before a copy whose size only run time knows
}

// elements addresses an array by subscripts that count from zero.
type elements struct {
	base    *mlir.Value
	strides []*mlir.Value
}

func (e elements) offset(b fir.Builder, subscripts []*mlir.Value) *mlir.Value {
	offset := b.Index(0)
	for dim, subscript := range subscripts {
		offset = b.Add(offset, b.Mul(subscript, e.strides[dim]))
	}
	return offset
}

// privatize makes at b the copies for a construct's or loop's clauses, and has its body use them.
func (s *scheduler) privatize(b fir.Builder, op *mlir.Op) []private {
	var copies []private
	for _, clause := range acc.PrivateClauses(op) {
		v := clause.Variable()
		own := private{clause: clause, original: v, copy: v}
		if i := slices.IndexFunc(copies, func(other private) bool { return other.original == v }); i >= 0 {
			if clause.Is("acc.reduction") || copies[i].clause.Is("acc.reduction") {
				s.c.Errorf(op, "'%s' stands in more than one private or reduction clause of this directive", v.Name())
			}
		} else if !clause.Is("acc.firstprivate") || analysis.WrittenIn(v, op) {
			own.make(s, b, op)
			v.ReplaceIn(op, own.copy)
		}
		copies = append(copies, own)
	}
	return copies
}

func (p *private) make(s *scheduler, b fir.Builder, op *mlir.Op) {
	v, raw := p.original, p.original.Raw()
	var storage *mlir.Value
	switch {
	case fir.HasDescriptor(raw.Type) && v.Is("optional") || fir.IsAssumedRank(raw.Type):
		s.c.Errorf(op, "an optional or assumed-rank variable with a descriptor cannot be private: '%s'", v.Name())
		return
	case v.IsScalar():
		storage = p.alloca(b, fir.Inner(v.Type))
		if p.scalar = storage; p.clause.Is("acc.reduction") {
			b.Store(p.clause.Operator().Identity(b, fir.Inner(v.Type)), storage)
		} else if p.clause.Is("acc.firstprivate") {
			v.IfPresent(b, func(b fir.Builder) { b.Store(b.Load(v.Value), storage) })
		}
	case fir.IsPointer(v.Type) && analysis.AssociatedIn(v, op):
		storage = p.alloca(b, fir.Inner(v.Type))
		b.Store(b.Load(v.Value), storage)
	default:
		storage = p.makeAggregate(b, op)
	}
	if v.Is("optional") {
		storage = b.Select(b.IsPresent(raw), b.Convert(storage, raw.Type), b.Absent(raw.Type))
	}
	p.copy = v.Redeclare(b, storage, nil, nil)
	if s.c.Options.Check && p.clause.Is("acc.private") && !p.clause.Implicit() && p.copy.Declared() {
		p.copy.Def.SetAttr(UnsetMark, mlir.Unit)
	}
}

// makeAggregate gives the copy the variable's bounds, and storage for the section alone.
func (p *private) makeAggregate(b fir.Builder, op *mlir.Op) *mlir.Value {
	v, element := p.original, fir.Element(p.original.Type)
	box := v.Descriptor(b)
	size := b.Index(fir.Bytes(element))
	if fir.Bytes(element) == fir.Unknown || fir.IsPolymorphic(box.Type) {
		size = b.Value("fir.box_elesize", fir.Index, mlir.Values(box))
	}
	p.from.base = b.BoxAddress(box)
	zero, one := b.Index(0), b.Index(1)
	exists := b.Int(1, fir.I1)
	if fir.IsHolder(v.Type) || v.Is("optional") {
		exists = b.IsNotNull(p.from.base)
	}
	stride, single := size, len(p.clause.Bounds()) > 0
	for dim := range fir.Rank(v.Type) {
		_, extent, fromStride := b.Dim(box, dim)
		first, last := zero, b.Sub(extent, one)
		if bounds := p.clause.Bounds(); len(bounds) > 0 {
			first, last = acc.Range(b, bounds[dim])
			single = single && analysis.SameValue(first, last)
		}
		p.first, p.last = append(p.first, first), append(p.last, b.Select(exists, last, b.Sub(first, one)))
		p.from.strides, p.to.strides = append(p.from.strides, fromStride), append(p.to.strides, stride)
		stride = b.Mul(stride, extent)
	}
	start := p.to.offset(b, p.first)
	bytes := b.Select(exists, b.Binary("arith.maxsi", b.Add(b.Sub(p.to.offset(b, p.last), start), size), zero), zero)

	var storage *mlir.Value
	switch raw := v.Raw().Type; {
	case fir.IsRef(raw) && !fir.IsHolder(raw) && fir.Bytes(fir.Data(raw)) != fir.Unknown && len(p.clause.Bounds()) == 0:
		storage = p.alloca(b, fir.Data(raw))
		p.to.base = b.Convert(storage, fir.Ptr)
	case mayBeReallocated(v, op) && len(p.clause.Bounds()) == 0:
		p.heap = b.Allocate(fir.Array(fir.I8, fir.Unknown), bytes)
		p.to.base = b.Convert(p.heap, fir.Ptr)
	case single && fir.IsTrivial(element):
		p.to.base = b.Offset(p.pointedTo(b, fir.Array(element, 1)), b.Sub(zero, start))
	case fir.IsRef(raw) && !fir.IsHolder(raw) && fir.Bytes(fir.Data(raw)) != fir.Unknown:
		storage = p.alloca(b, fir.Data(raw))
		p.to.base = b.Convert(storage, fir.Ptr)
	default:
		unit := element
		if !fir.IsTrivial(unit) {
			unit = "i128" // aligned for any type
		}
		units := b.Binary("arith.divui", b.Add(bytes, b.Index(fir.Bytes(unit)-1)), b.Index(fir.Bytes(unit)))
		p.stack = b.Value("llvm.intr.stacksave", fir.Ptr, nil)
		p.to.base = b.Offset(p.pointedTo(b, fir.Array(unit, fir.Unknown), units), b.Sub(zero, start))
	}
	p.initialize(b, size, start, bytes)
	if storage != nil {
		return storage
	}
	base := p.to.base
	if fir.IsHolder(v.Type) {
		base = b.Select(exists, base, b.Zero(fir.Ptr))
	}
	return v.Rebase(b, base, func(descriptor *mlir.Value) {
		for dim, stride := range p.to.strides {
			b.StoreWord(stride, descriptor, fir.StrideWord(dim))
		}
	})
}

// alloca is storage for the copy. Where that lies is for the storage plan to say.
func (p *private) alloca(b fir.Builder, t mlir.Type, extents ...*mlir.Value) *mlir.Value {
	storage := b.Alloca(t, extents...)
	storage.Def.SetAttr("bindc_name", mlir.StringAttr(p.original.Name()))
	return storage
}

// pointedTo is storage that a descriptor may lead to, which makes it a target.
func (p *private) pointedTo(b fir.Builder, t mlir.Type, extents ...*mlir.Value) *mlir.Value {
	storage := p.alloca(b, t, extents...)
	if fir.HasDescriptor(p.original.Raw().Type) {
		if extents == nil {
			extents = mlir.Values(b.Index(1))
		}
		operands, segments := mlir.Segments(mlir.Values(storage), mlir.Values(b.Shape(nil, extents)), nil, nil, nil)
		return b.Value("fir.declare", storage.Type, operands, segments, mlir.Named("uniq_name", `".private"`),
			mlir.Named("fortran_attrs", "#fir.var_attrs<target>"))
	}
	return storage
}

// mayBeReallocated reports whether code inside op does more with an allocatable's descriptor than read it.
func mayBeReallocated(v fir.Variable, op *mlir.Op) bool {
	return fir.IsHolder(v.Type) && !fir.IsPointer(v.Type) && slices.ContainsFunc(v.Values(), func(value *mlir.Value) bool {
		return slices.ContainsFunc(value.Uses(), func(use mlir.Use) bool {
			fills := use.Op.Is("hlfir.assign") && fir.IsTrivial(use.Op.Operands[0].Type) && !fir.IsPolymorphic(v.Type) && fir.Rank(v.Type) > 0
			return op.Contains(use.Op) && !use.Op.Is("fir.load") && !acc.IsClause(use.Op) && !fills
		})
	})
}

func (p *private) initialize(b fir.Builder, size, start, bytes *mlir.Value) {
	element := fir.Element(p.original.Type)
	switch {
	case p.clause.Is("acc.reduction"):
		p.eachElement(b, func(b fir.Builder, _, to *mlir.Value) { b.Store(p.clause.Operator().Identity(b, element), to) })
	case p.clause.Is("acc.firstprivate") && len(p.first) == 0:
		b.CopyBytes(p.to.base, p.from.base, bytes)
	case p.clause.Is("acc.firstprivate"):
		p.eachElement(b, func(b fir.Builder, from, to *mlir.Value) { b.CopyBytes(to, from, size) })
	case strings.Contains(string(element), "!fir.box<") || strings.Contains(string(element), "!fir.class<"):
		b.ZeroBytes(b.Offset(p.to.base, start), bytes) // so that its allocatable members are unallocated
	}
}

// eachElement visits the section's elements in the variable and in the copy.
func (p *private) eachElement(b fir.Builder, visit func(b fir.Builder, original, copy *mlir.Value)) {
	if p.original.IsScalar() {
		visit(b, p.original.Value, p.copy.Value)
		return
	}
	ref := fir.Ref(fir.Element(p.original.Type))
	subscripts := make([]*mlir.Value, len(p.first))
	var nest func(b fir.Builder, dim int)
	nest = func(b fir.Builder, dim int) {
		if dim < 0 {
			address := func(e elements) *mlir.Value { return b.Convert(b.Offset(e.base, e.offset(b, subscripts)), ref) }
			visit(b, address(p.from), address(p.to))
			return
		}
		b.Loop(p.first[dim], p.last[dim], b.Index(1), func(b fir.Builder, i *mlir.Value) {
			subscripts[dim] = i
			nest(b, dim-1)
		})
	}
	nest(b, len(subscripts)-1)
}

// release frees the copy. For a whole allocatable that is what it holds now, as the body may allocate it anew.
func (p *private) release(b fir.Builder) {
	if p.stack != nil {
		b.Op("llvm.intr.stackrestore", mlir.Values(p.stack), nil)
	}
	if p.heap == nil {
		return
	}
	b.Free(b.Convert(b.BoxAddress(b.Load(p.copy.Value)), p.heap.Type))
	b.When(b.Compare(fir.EQ, b.Convert(p.from.base, fir.I64), b.Int(0, fir.I64)), func(b fir.Builder) { b.Free(p.heap) })
}
