package depend

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/llvm"
	"accord/internal/mlir"
)

// reference is an access with its way from the variable, or from the last pointer: `x%a(i, j)%b` has the
// steps a, (i, j) and b.
type reference struct {
	analysis.Access
	variable fir.Variable // the outermost that the address lies in
	pointer  *mlir.Value  // the last pointer on the way from there, or nil
	steps    []step
	exact    bool // the steps say just what is accessed, and not something around it
}

// step is a component, or the subscripts of an array.
type step struct {
	component  string
	subscripts []subscript
}

// subscript is one value, or while the way is followed a range, which is the whole dimension without first.
type subscript struct {
	at                  poly
	first, last, stride poly
	whole               bool
}

// These components stand for the two parts of an allocatable.
const (
	descriptorStep = "(descriptor)"
	allocationStep = "(allocation)"
)

func (s *symbols) reference(access analysis.Access) reference {
	if access.Address == nil {
		return reference{Access: access}
	}
	way := s.follow(access.Address)
	r := reference{access, analysis.Root(access.Address), lastPointer(access.Address), way.steps, !way.lost}
	if access.IsDescriptor() && fir.IsHolder(access.Address.Type) && r.exact {
		r.steps = append(r.steps, step{component: descriptorStep})
	}
	for _, open := range way.ranges() {
		if open.whole = open.first == nil; open.whole {
			open.at = s.unknown()
		} else {
			open.at = s.counter(open.first, open.last, open.stride, nil)
		}
	}
	return r
}

func lastPointer(address *mlir.Value) *mlir.Value {
	root := analysis.Root(address)
	for v := address; v != nil && fir.VariableOf(v) != root; v = analysis.Base(v) {
		if isPointer(v) {
			return v
		}
	}
	return nil
}

func isPointer(v *mlir.Value) bool { return v.DefinedBy(fir.LoadOp) && !fir.IsAllocatable(v.Type) }

// way is a reference while it is followed.
type way struct {
	steps   []step
	lost    bool // later steps are not recorded
	rebased bool // a new descriptor may have other lower bounds
}

func (w *way) addArray(rank int) {
	if rank > 0 {
		w.steps = append(w.steps, step{subscripts: make([]subscript, rank)})
	}
}

// ranges lists the dimensions that the next subscripts apply to.
func (w *way) ranges() []*subscript {
	var ranges []*subscript
	for _, step := range w.steps {
		for i := range step.subscripts {
			if step.subscripts[i].at == nil {
				ranges = append(ranges, &step.subscripts[i])
			}
		}
	}
	return ranges
}

func rankOf(t mlir.Type) int {
	if fir.IsHolder(t) {
		return 0
	}
	return fir.Rank(t)
}

func (s *symbols) follow(v *mlir.Value) (w way) {
	base := analysis.Base(v)
	if base == nil || fir.VariableOf(v) == analysis.Root(v) || isPointer(v) {
		w.addArray(rankOf(v.Type))
		return w
	}
	if w = s.follow(base); w.lost {
		return w
	}
	switch op := v.Def; {
	case op.Is(hlfir.DesignateOp):
		s.designate(&w, op)
	case op.Is(fir.LoadOp):
		w.steps = append(w.steps, step{component: allocationStep})
		w.addArray(rankOf(v.Type))
	case op.Is(fir.CoordinateOfOp, fir.ArrayCoorOp, llvm.GetElementPtrOp, hlfir.ParentCompOp):
		w.lost = true
	case rankOf(v.Type) != rankOf(base.Type), op.Is(fir.ConvertOp) && isReshaped(base.Type, v.Type):
		// Sequence association: an element stands for those after it too.
		if last := len(w.steps) - 1; last >= 0 && !(op.Is(fir.ConvertOp) && fir.IsBox(v.Type)) {
			clear(w.steps[last].subscripts)
		}
		w.lost = true
	case op.Is(fir.EmboxOp, fir.ReboxOp):
		w.rebased, w.lost = true, slices.ContainsFunc(op.Operands, func(v *mlir.Value) bool { return v.DefinedBy(fir.SliceOp) })
	case fir.IsDeclare(op): // an associate name has the bounds of what it names
		w.rebased = false
	}
	return w
}

// isReshaped reports whether an address is passed on as that of other elements: a string as an array of characters.
func isReshaped(from, to mlir.Type) bool {
	return fir.IsRef(to) && !fir.IsHolder(to) && fir.Rank(to) > 0 && fir.Element(from) != fir.Element(to)
}

func (s *symbols) designate(w *way, op *mlir.Op) {
	triplets, indices := op.Attr("is_triplet").Ints(), op.Segment(2)
	ranges := w.ranges()
	if op.Has("component") && analysis.IsParentComponent(op) {
		w.rebased = w.rebased || len(ranges) > 0
		return
	} else if op.Has("component") {
		w.steps = append(w.steps, step{component: op.Attr("component").Text()})
		before := len(ranges)
		if w.addArray(len(triplets)); len(triplets) == 0 && before == 0 {
			w.addArray(rankOf(op.Result().Type))
		}
		ranges = w.ranges()[before:]
	} else if len(triplets) > 0 && (w.rebased || len(ranges) != len(triplets)) {
		w.lost = true
		return
	}
	if len(triplets) == 0 && len(w.ranges()) > 0 && (!op.Has("component") || fir.Rank(op.Operands[0].Type) > 0) {
		// `x%a` and `z%re` of a whole array count from 1, whatever its bounds.
		w.rebased = slices.ContainsFunc(w.ranges(), func(r *subscript) bool { return r.first == nil })
	}
	for i, triplet := range triplets {
		outer := *ranges[i]
		position := func(v *mlir.Value) poly {
			if outer.first == nil {
				return s.value(v)
			}
			return outer.first.plus(s.value(v).minus(constant(1)).times(outer.stride))
		}
		if triplet == 0 {
			*ranges[i], indices = subscript{at: position(indices[0])}, indices[1:]
			continue
		}
		stride := s.value(indices[2])
		if outer.first != nil {
			stride = stride.times(outer.stride)
		}
		s.nonzero[stride.key()] = true
		*ranges[i], indices = subscript{first: position(indices[0]), last: position(indices[1]), stride: stride}, indices[3:]
	}
	w.lost = len(op.Segment(3)) > 0 && len(w.ranges()) == 0 || op.Has("complex_part") && len(w.ranges()) == 0
}

// name is what the reference is called in a remark.
func (r reference) name() string {
	for v := r.Address; v != nil; v = analysis.Base(v) {
		if name := fir.VariableOf(v).Name(); name != "" {
			return name
		}
	}
	if r.Kind == analysis.Global {
		return fir.SourceName(r.Symbol)
	} else if r.Kind == analysis.Local {
		return "a temporary"
	}
	return "a pointer's target"
}
