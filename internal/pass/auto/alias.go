package auto

import (
	"slices"
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// storage says where an address lies, as far as Fortran's rules on aliasing go.
type storage struct {
	variable fir.Variable
	pointer  *mlir.Value // the last pointer on the way from the variable, or nil
	element  mlir.Type
}

func storageOf(address *mlir.Value) storage {
	place := storage{variable: analysis.Root(address), element: fir.Element(address.Type)}
	for v := address; v != nil && place.pointer == nil && fir.VariableOf(v) != place.variable; v = analysis.Base(v) {
		if v.DefinedBy("fir.load") && (fir.IsPointer(v.Type) || !fir.IsBox(v.Type)) {
			place.pointer = v
		}
	}
	return place
}

// pointedAt reports whether a pointer can lead to the storage.
func (s storage) pointedAt() bool { return s.pointer != nil || s.variable.Is("target") }

// shared reports whether a procedure can reach the storage without getting it as an argument.
func (s storage) shared() bool {
	return s.pointedAt() || s.variable.Global() != "" || s.variable.Is("internal_assoc", "host_assoc")
}

func isDummy(v fir.Variable) bool { return analysis.Origin(v.Value).Def == nil }

// mayAlias reports whether storage that is reached by different names can overlap. Dummy arguments cannot,
// unless they are targets.
func mayAlias(x, y storage) bool {
	if x.pointer != nil || y.pointer != nil {
		return x.pointedAt() && y.pointedAt() && compatible(x.element, y.element)
	}
	v, w := x.variable, y.variable
	if v.Is("target") && w.Is("target") && (isDummy(v) && y.outlives() || isDummy(w) && x.outlives()) {
		return compatible(x.element, y.element)
	}
	if analysis.Origin(v.Value) != analysis.Origin(w.Value) && (v.Global() == "" || v.Global() != w.Global()) {
		return false
	}
	if v.Storage() == nil || w.Storage() == nil {
		// The variables of an internal procedure's host all come from one tuple. flang marks equivalenced ones.
		return !v.Is("host_assoc") || !w.Is("host_assoc") || isEquivalenced(v) && isEquivalenced(w)
	}
	return !endsBefore(v, w) && !endsBefore(w, v)
}

func isEquivalenced(v fir.Variable) bool { return strings.HasPrefix(string(v.Raw().Type), "!fir.ptr<") }

func (s storage) outlives() bool { return isDummy(s.variable) || s.variable.Global() != "" }

// endsBefore compares two variables of one common block or equivalence group.
func endsBefore(v, w fir.Variable) bool {
	start, _ := v.Def.Attr("storage_offset").Int()
	next, _ := w.Def.Attr("storage_offset").Int()
	bytes := fir.Bytes(fir.Inner(v.Raw().Type))
	return bytes != fir.Unknown && start+bytes <= next
}

// compatible reports whether data of the two types can be, or be part of, one another.
func compatible(x, y mlir.Type) bool {
	return x == y || !fir.IsTrivial(x) || !fir.IsTrivial(y) || fir.IsComplex(x) || fir.IsComplex(y)
}

// mayChange reports whether a write can change what is loaded, given that both are reached from one variable.
func mayChange(written, loaded *mlir.Value) bool {
	if !fir.IsHolder(written.Type) && fir.IsTrivial(fir.Element(written.Type)) &&
		(fir.IsHolder(loaded.Type) || !compatible(fir.Element(written.Type), fir.Element(loaded.Type))) {
		return false
	}
	if x, y := storageOf(written), storageOf(loaded); x.pointer != nil || y.pointer != nil {
		return fir.IsHolder(written.Type) || x.pointedAt() && y.pointedAt()
	}
	x, y := components(written), components(loaded)
	shared := min(len(x), len(y))
	return slices.Equal(x[:shared], y[:shared])
}

// components lists the components on the way from a variable to an address, as far as they are named.
func components(address *mlir.Value) (names []string) {
	for v := address; v != nil; v = analysis.Base(v) {
		if v.DefinedBy("hlfir.parent_comp", "fir.coordinate_of") {
			names = nil
		} else if fir.IsMember(v.Def) {
			names = slices.Insert(names, 0, v.Def.Attr("component").Text())
		}
	}
	return names
}

// clobbers reports whether op, with all that it holds, may change what a load reads. Descriptors change
// only where they are named, as device code does not allocate the host's variables.
func clobbers(op, load *mlir.Op) bool {
	address := load.Operands[0]
	loaded, descriptor := storageOf(address), fir.IsHolder(address.Type)
	for inner := range op.All() {
		accesses, opaque := analysis.Effects(inner)
		if opaque && !descriptor && loaded.shared() && analysis.IsUserCall(inner) {
			return true
		}
		for _, access := range accesses {
			if !access.Write || descriptor && !(fir.IsHolder(access.Address.Type) && !access.Passed) {
				continue
			}
			written := storageOf(access.Address)
			if written.variable == loaded.variable && mayChange(access.Address, address) && !analysis.Shadowed(written.variable, inner, op.Parent()) ||
				written.variable != loaded.variable && !descriptor && mayAlias(written, loaded) {
				return true
			}
		}
	}
	return false
}
