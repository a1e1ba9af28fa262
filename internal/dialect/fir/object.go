package fir

import (
	"slices"
	"strconv"

	"accord/internal/dialect/hlfir"
	"accord/internal/mlir"
)

// OwnsAllocations reports whether the object that t leads to may have allocatable members, at any depth.
func OwnsAllocations(t mlir.Type) bool {
	return IsPolymorphic(t) || hasMember(t, func(t mlir.Type) bool { return IsBox(t) && !IsPointer(t) })
}

// NeedsTypeDescriptor reports whether only the runtime, which reads its type's descriptor, can initialize the object that
// t leads to.
func NeedsTypeDescriptor(t mlir.Type) bool {
	return IsPolymorphic(t) || hasMember(t, func(t mlir.Type) bool { return IsBox(t) || is(t, "!fir.boxproc<") })
}

// hasMember looks at the members that lie in the object itself.
func hasMember(t mlir.Type, test func(mlir.Type) bool) bool {
	return slices.ContainsFunc(Members(Element(t)), func(member Member) bool {
		return test(member.Type) || !IsBox(member.Type) && hasMember(member.Type, test)
	})
}

// Member is the address of the i-th of an object's Members.
func (b Builder) Member(object *mlir.Value, i int) *mlir.Value {
	return b.Value(CoordinateOfOp, Ref(Members(Inner(object.Type))[i].Type), mlir.Values(object),
		mlir.Named("baseType", mlir.Attr(object.Type)), mlir.Named("field_indices", mlir.DenseAttr(I32, int64(i))))
}

// ExtentsOf gives the extents of an array, which is a variable or an expression.
func (b Builder) ExtentsOf(array *mlir.Value) (extents []*mlir.Value) {
	rank := Rank(array.Type)
	if IsExpr(array.Type) {
		shape := b.Value(hlfir.ShapeOfOp, mlir.Type("!fir.shape<"+strconv.Itoa(rank)+">"), mlir.Values(array))
		for dim := range rank {
			extents = append(extents, b.Value(hlfir.GetExtentOp, Index, mlir.Values(shape), mlir.Named("dim", mlir.IntAttr(int64(dim), Index))))
		}
		return extents
	}
	box := VariableOf(array).Descriptor(b)
	for dim := range rank {
		_, extent, _ := b.Dim(box, dim)
		extents = append(extents, extent)
	}
	return extents
}
