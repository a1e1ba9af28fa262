package analysis

import (
	"slices"
	"sort"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/ops"
	"accord/internal/mlir"
)

// Loaded is the location that a load reads.
func (m *Memory) Loaded(load *mlir.Op) Location {
	l := m.Locate(load.Operands[0])
	if fir.IsHolder(load.Operands[0].Type) {
		return l.Descriptor()
	}
	return l
}

// Steady reports whether a load in the scope gives what its address held when the scope began.
func (ix *Index) Steady(load *mlir.Op) bool { return ix.steady(load, ix.Changes) }

func (ix *Index) steady(load *mlir.Op, changes func(Location) bool) bool {
	address := load.Operands[0]
	v := PlaceOf(address, ix.Scope).Variable
	if own, private := acc.Privatizer(ix.Scope, v); private && !own.Is(acc.FirstprivateOp) || Shadowed(v, load, ix.Scope) {
		return false
	}
	l := ix.Loaded(load)
	return !fir.IsVolatile(address.Type) && (l.Kind != Local || !l.Value.DefinedIn(ix.Scope)) && !changes(l)
}

// Invariant reports whether v is the same wherever the scope computes it: it comes from outside, or from pure
// operations and steady loads. accept, unless nil, further limits those operations. It does not say that v
// can be computed where the scope would not compute it: see Hoistable.
func (ix *Index) Invariant(v *mlir.Value, accept func(*mlir.Op) bool) bool {
	return ix.invariant(v, ix.Changes, accept)
}

// InvariantUntil is Invariant for the time until the scope first gets to op.
func (ix *Index) InvariantUntil(op *mlir.Op, v *mlir.Value, accept func(*mlir.Op) bool) bool {
	statement := op.AncestorIn(ix.Scope.Body())
	return ix.invariant(v, func(l Location) bool {
		return slices.ContainsFunc(ix.To(l), func(a Access) bool {
			return a.Write && (ix.Precedes(a.Op, statement) || statement != op && statement.Contains(a.Op))
		})
	}, accept)
}

func (ix *Index) invariant(v *mlir.Value, changes func(Location) bool, accept func(*mlir.Op) bool) bool {
	seen := map[*mlir.Op]bool{}
	var holds func(v *mlir.Value) bool
	holds = func(v *mlir.Value) bool {
		op := v.Def
		if !v.DefinedIn(ix.Scope) || seen[op] {
			return true
		}
		if op == nil || !ops.IsPure(op) && !(op.Is(fir.LoadOp) && ix.steady(op, changes)) || accept != nil && !accept(op) {
			return false
		}
		seen[op] = true
		return !slices.ContainsFunc(op.Operands, func(operand *mlir.Value) bool { return !holds(operand) })
	}
	return holds(v)
}

// Hoistable reports whether v is invariant, and can be computed ahead of the scope even if the scope never gets to it.
func (ix *Index) Hoistable(v *mlir.Value) bool { return ix.Invariant(v, CannotFail) }

// CannotFail reports whether a pure operation or a load is safe where the program would not have evaluated it.
func CannotFail(op *mlir.Op) bool {
	switch {
	case !ops.Of(op).Is(ops.Traps):
		return true
	case op.Is(fir.LoadOp):
		return exists(op.Operands[0])
	case isAddress(op.Operands[0].Type): // it looks into a descriptor, or computes an address
		return !Root(op.Operands[0]).Is("optional")
	case len(op.Operands) < 2:
		return false
	}
	divisor, _ := fir.Constant(op.Operands[1])
	return divisor > 0
}

// exists reports whether there surely is storage at an address: a variable, its components, and elements by
// constant subscripts within constant bounds.
func exists(address *mlir.Value) bool {
	v, base := fir.VariableOf(address), Base(address)
	switch {
	case v.Declared():
		return !v.Is("optional") && !slices.Contains(fir.Extents(v.Type), fir.Unknown) || !v.Is("optional") && fir.IsHolder(v.Type)
	case base == nil:
		return address.DefinedBy(fir.AllocaOp, fir.AddressOfOp)
	case address.DefinedBy(hlfir.DesignateOp):
		return exists(base) && isWithinBounds(address.Def)
	}
	return address.DefinedBy(fir.ConvertOp) && exists(base)
}

func isWithinBounds(designator *mlir.Op) bool {
	subscripts, shape := designator.Segment(2), fir.VariableOf(designator.Operands[0]).Shape()
	if len(subscripts) == 0 {
		return len(designator.Segment(3)) == 0
	}
	if component := designator.Segment(1); len(component) > 0 {
		shape = component[0]
	}
	if shape == nil || !shape.DefinedBy(fir.ShapeOp, fir.ShapeShiftOp) || slices.Contains(designator.Attr("is_triplet").Ints(), 1) {
		return false
	}
	for dim, subscript := range subscripts {
		lower, lowerKnown, extent := int64(1), true, shape.Def.Operands[dim]
		if shape.DefinedBy(fir.ShapeShiftOp) {
			lower, lowerKnown = fir.Constant(shape.Def.Operands[2*dim])
			extent = shape.Def.Operands[2*dim+1]
		}
		at, known := fir.Constant(subscript)
		if count, counted := fir.Constant(extent); !known || !lowerKnown || !counted || at < lower || at >= lower+count {
			return false
		}
	}
	return true
}

// Reaching is the value that a load of a scalar surely reads because the same run of the scope's body stored it, or nil.
func (ix *Index) Reaching(load *mlir.Op) *mlir.Value {
	v := fir.VariableOf(load.Operands[0])
	if !v.IsScalar() {
		return nil
	}
	writes := ix.flowOf(name{v, Owner(v, load, ix.Scope)}).writes()
	next := sort.Search(len(writes), func(i int) bool { return ix.Precedes(load, writes[i].Op) })
	if next == 0 || !fir.IsStore(writes[next-1].Op) || writes[next-1].Address == nil {
		return nil
	}
	store := writes[next-1].Op
	for op := load; op.Block != store.Block; op = op.Parent() {
		parent := op.Parent()
		if parent == ix.Scope || !parent.Is(fir.IfOp) && next < len(writes) && parent.Contains(writes[next].Op) {
			return nil
		}
	}
	return store.Operands[0]
}

func (f *flow) writes() []Access {
	if f.written == nil {
		f.written = slices.DeleteFunc(append([]Access{}, f.accesses...), func(a Access) bool { return !a.Write })
	}
	return f.written
}

// Recompute copies to b the operations inside scope that v depends on, and returns v's copy. values
// remembers what was copied.
func Recompute(b mlir.Builder, v *mlir.Value, scope *mlir.Op, values mlir.ValueMap) *mlir.Value {
	if values[v] == nil && v.DefinedIn(scope) {
		for _, operand := range v.Def.Operands {
			Recompute(b, operand, scope, values)
		}
		b.Insert(v.Def.Clone(values))
	}
	return values.Get(v)
}

// BoundsAhead computes before outer the bounds of a loop that each of its iterations enters, which must be
// invariant. What may fail is computed only if outer has an iteration; otherwise the bounds make an empty loop.
func (ix *Index) BoundsAhead(outer, inner acc.Loop) (lower, upper, step []*mlir.Value) {
	bounds, n := inner.AllBounds(), inner.Dimensions()
	compute := func(b fir.Builder) (copies []*mlir.Value) {
		values := mlir.ValueMap{}
		for _, bound := range bounds {
			copies = append(copies, Recompute(b.Builder, bound, outer.Op, values))
		}
		return copies
	}
	b := fir.Before(outer.Op)
	if !slices.ContainsFunc(bounds, func(bound *mlir.Value) bool { return !ix.Hoistable(bound) }) {
		bounds = compute(b)
		return bounds[:n], bounds[n : 2*n], bounds[2*n:]
	}
	guarded := slices.Clone(b.If(outer.Runs(b), compute, func(b fir.Builder) (empty []*mlir.Value) {
		for i, bound := range bounds {
			empty = append(empty, b.Int([]int64{1, 0, 1}[i/n], bound.Type))
		}
		return empty
	}))
	for i, bound := range bounds {
		if value, known := fir.Constant(bound); known {
			guarded[i] = b.Int(value, bound.Type)
		}
	}
	return guarded[:n], guarded[n : 2*n], guarded[2*n:]
}

// EraseDead erases the pure operations and loads inside op whose results nothing uses. Declarations stay,
// as debug information is made from them.
func EraseDead(op *mlir.Op) {
	var all []*mlir.Op
	op.Walk(func(inner *mlir.Op) { all = append(all, inner) })
	for _, dead := range slices.Backward(all[1:]) {
		if dead.Block == nil || dead.Used() || len(dead.Results) == 0 || fir.IsDeclare(dead) {
			continue
		}
		if ops.IsPure(dead) || dead.Is(fir.LoadOp) && !fir.IsVolatile(dead.Operands[0].Type) || dead.Is(fir.IfOp) && onlyReads(dead) {
			dead.Erase()
		}
	}
}

func onlyReads(op *mlir.Op) bool {
	for inner := range op.All() {
		if !ops.IsPure(inner) && !inner.Is(fir.IfOp, fir.ResultOp, fir.LoadOp) {
			return false
		}
	}
	return true
}
