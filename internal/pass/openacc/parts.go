package openacc

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
)

// typesMappedInParts finds the derived types of which a clause maps a member that lies in the variable itself,
// as `copyin(p%table)` does for an array of fixed size, and no clause maps a whole variable.
func typesMappedInParts(m *mlir.Module) map[mlir.Type]bool {
	inParts := map[mlir.Type]bool{}
	clauses := m.Op.Collect(acc.CopyinOp, acc.CreateOp)
	for _, clause := range clauses {
		for v := clause.Operands[0]; fir.IsMember(v.Def) && !fir.IsHolder(v.Type); v = v.Def.Operands[0] {
			inParts[fir.Element(v.Def.Operands[0].Type)] = true
		}
	}
	for _, clause := range clauses {
		delete(inParts, fir.Element(clause.Operands[0].Type))
	}
	return inParts
}

// useParts has the code in a construct name the members of such a variable, and not the variable, which would
// be only partly present. Each member then gets its own implicit clause.
func (m mapper) useParts(construct *mlir.Op, v fir.Variable) {
	if !m.inParts[fir.Element(v.Type)] || fir.Rank(v.Type) > 0 || v.DefinedIn(construct) || analysis.Root(v.Value).Is("optional") {
		return
	}
	var uses []*mlir.Op
	for _, value := range v.Values() {
		for _, use := range value.Uses() {
			if construct.Contains(use.Op) {
				uses = append(uses, use.Op)
			}
		}
	}
	if slices.ContainsFunc(uses, func(op *mlir.Op) bool { return !isPlainUse(op) }) {
		return
	}
	for _, use := range uses {
		if use.Block != nil && fir.IsMember(use) {
			part := wholeMember(use, construct)
			analysis.UseMember(part, construct)
			m.useParts(construct, fir.Variable{Value: part})
		}
	}
}

// isPlainUse reports whether op names a member, or elements of one, that could as well be a variable of its own.
func isPlainUse(op *mlir.Op) bool {
	if !fir.IsMember(op) || op.Has("complex_part") || fir.IsCharacter(fir.Element(op.Result().Type)) {
		return false
	}
	// A kernel has its own copy of a variable's descriptor, so it may only read it.
	return !fir.IsHolder(op.Result().Type) || !slices.ContainsFunc(op.Result().Uses(), func(use mlir.Use) bool { return !use.Op.Is(fir.LoadOp) })
}

// wholeMember names, ahead of the construct, all of the member that a designator in it names a part of.
func wholeMember(designator, construct *mlir.Op) *mlir.Value {
	b := mlir.Before(construct)
	if len(designator.Segment(2)) == 0 {
		return analysis.Recompute(b, designator.Result(), construct, mlir.ValueMap{})
	}
	parent, name := designator.Operands[0], designator.Attr("component")
	members := fir.Members(fir.Element(parent.Type))
	t := members[slices.IndexFunc(members, func(member fir.Member) bool { return member.Name == name.Text() })].Type
	shape := analysis.Recompute(b, designator.Segment(1)[0], construct, mlir.ValueMap{})
	result := fir.Ref(t)
	if shape.DefinedBy(fir.ShapeShiftOp) {
		result = fir.Box(t)
	}
	operands, segments := mlir.Segments(mlir.Values(parent), nil, nil, nil, mlir.Values(shape), nil)
	return b.Value(hlfir.DesignateOp, result, operands, segments, mlir.Named("component", name), mlir.Named("is_triplet", "array<i1>"))
}

// component names a member of a derived type, in whichever variable.
type component struct {
	parent mlir.Type
	name   mlir.Attr
}

func componentOf(designator *mlir.Op) component {
	return component{fir.Element(designator.Operands[0].Type), designator.Attr("component")}
}

// mappedComponents finds the allocatable and pointer members that some clause maps.
func mappedComponents(m *mlir.Module) map[component]bool {
	mapped := map[component]bool{}
	for _, clause := range m.Op.Collect(acc.CopyinOp, acc.CreateOp, acc.PresentOp) {
		if v := clause.Operands[0]; fir.IsMember(v.Def) && fir.IsHolder(v.Type) {
			mapped[componentOf(v.Def)] = true
		}
	}
	return mapped
}

// mapHostMembers gives a clause to the members of a managed variable that the program maps. Nothing can be attached
// to such a variable, as the host reads the same descriptors.
func (m mapper) mapHostMembers(construct *mlir.Op, v fir.Variable) {
	if !v.Declared() || analysis.DataAttribute(v.Def) != "managed" || fir.Rank(v.Type) > 0 || v.Is("optional") {
		return
	}
	for _, use := range construct.Collect(hlfir.DesignateOp) {
		if use.Block == nil || fir.VariableOf(use.Operands[0]) != v || !m.mapped[componentOf(use)] ||
			fir.IsPointer(use.Result().Type) && !isPlainUse(use) {
			continue
		}
		member := fir.Variable{Value: wholeMember(use, construct)}
		analysis.UseMember(member.Value, construct)
		m.add(construct, member, "copy", member.Name())
	}
}
