package analysis

import (
	"slices"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Index holds all accesses inside one operation, its scope, by object and by name. It does not follow later changes.
type Index struct {
	*Memory
	Scope *mlir.Op
	// All is in the order of the code. It leaves out what touches the private copy of a loop or construct inside the scope.
	All []Access

	every      []entry
	byObject   map[Object][]int
	byName     map[name][]int
	byVariable map[fir.Variable][]int
	wild       []int // the accesses that may touch other objects than their own
	exposed    []int // those that such an access may meet
	spans      map[*mlir.Op]span
	writes     map[Location]bool
	flows      map[name]*flow
}

type entry struct {
	Access
	owner *mlir.Op // whose private copy it touches, or nil
}

// name is a variable, or one of its private copies.
type name struct {
	fir.Variable
	owner *mlir.Op
}

// span numbers an operation and the last one inside it.
type span struct{ first, last int }

// In indexes a scope as it is now. The scope's own effects and clauses do not count.
func (m *Memory) In(scope *mlir.Op) *Index {
	ix := &Index{Memory: m, Scope: scope, byObject: map[Object][]int{}, byName: map[name][]int{}, byVariable: map[fir.Variable][]int{},
		spans:  map[*mlir.Op]span{},
		writes: map[Location]bool{}, flows: map[name]*flow{}}
	ix.visitInside(scope, map[fir.Variable][]*mlir.Op{})
	return ix
}

// Snapshot is In as it was when the pass first asked. Questions about a function or a construct are asked for each
// loop in it, and what they may read and write outlasts changes that keep the meaning.
func (m *Memory) Snapshot(scope *mlir.Op) *Index {
	if m.snapshots[scope] == nil {
		m.snapshots[scope] = m.In(scope)
	}
	return m.snapshots[scope]
}

func (ix *Index) visitInside(scope *mlir.Op, owners map[fir.Variable][]*mlir.Op) {
	for _, region := range scope.Regions {
		for _, block := range region.Blocks {
			for op := block.First; op != nil; op = op.Next {
				ix.visit(op, owners)
			}
		}
	}
}

func (ix *Index) visit(op *mlir.Op, owners map[fir.Variable][]*mlir.Op) {
	first := len(ix.spans)
	ix.spans[op] = span{}
	for _, a := range ix.Effects(op) {
		ix.add(a, owners)
	}
	if len(op.Regions) > 0 {
		clauses := acc.PrivateClauses(op)
		for _, clause := range clauses {
			owners[clause.Variable()] = append(owners[clause.Variable()], op)
		}
		ix.visitInside(op, owners)
		for _, clause := range clauses {
			around := owners[clause.Variable()]
			owners[clause.Variable()] = around[:len(around)-1]
		}
	}
	ix.spans[op] = span{first, len(ix.spans) - 1}
}

func (ix *Index) add(a Access, owners map[fir.Variable][]*mlir.Op) {
	i, e := len(ix.every), entry{Access: a}
	// A loop has its own copy only by the name that it uses: an associate name from outside it leads to what was there.
	var user *mlir.Value
	var names []fir.Variable
	for v := a.Address; v != nil && e.owner == nil; user, v = v, Base(v) {
		variable, inside := fir.VariableOf(v), v.DefinedIn(ix.Scope)
		for _, owner := range owners[variable] { // from the outermost
			if user == nil || user.DefinedIn(owner) {
				e.owner = owner
			}
		}
		if variable.Declared() || !inside || e.owner != nil || Base(v) == nil {
			names = append(names, variable)
		}
		if !inside {
			break
		}
	}
	for _, v := range names {
		ix.byName[name{v, e.owner}] = append(ix.byName[name{v, e.owner}], i)
		ix.byVariable[v] = append(ix.byVariable[v], i)
	}
	if a.Kind == Pointee { // a private pointer's target is not private
		e.owner = nil
	}
	if ix.every = append(ix.every, e); e.owner != nil {
		return
	}
	ix.All = append(ix.All, a)
	ix.byObject[a.Object] = append(ix.byObject[a.Object], i)
	if isWild(a.Location) {
		ix.wild = append(ix.wild, i)
	} else if a.Kind != Local || a.Target {
		ix.exposed = append(ix.exposed, i)
	}
}

func isWild(l Location) bool {
	return l.Kind >= Pointee && l.Kind != World || l.Kind == Dummy && l.Target
}

// overlapping numbers the accesses that may touch a location, in order.
func (ix *Index) overlapping(l Location) []int {
	candidates := ix.byObject[l.Object]
	if isWild(l) {
		candidates = slices.Concat(ix.wild, ix.exposed)
	} else if l.Kind != Local || l.Target {
		candidates = slices.Concat(candidates, ix.wild)
	}
	var found []int
	for _, i := range candidates {
		if ix.MayAlias(ix.every[i].Location, l) {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// To lists the accesses that may touch a location.
func (ix *Index) To(l Location) (accesses []Access) {
	for _, i := range ix.overlapping(l) {
		accesses = append(accesses, ix.every[i].Access)
	}
	return accesses
}

// Changes reports whether the scope may write a location.
func (ix *Index) Changes(l Location) bool {
	changes, known := ix.writes[l]
	if !known {
		changes = slices.ContainsFunc(ix.overlapping(l), func(i int) bool { return ix.every[i].Write })
		ix.writes[l] = changes
	}
	return changes
}

// Clobbers reports whether op, with all that it holds, may write a location.
func (m *Memory) Clobbers(op *mlir.Op, l Location) bool {
	return slices.ContainsFunc(m.Effects(op), func(a Access) bool { return a.Write && m.MayAlias(a.Location, l) }) ||
		len(op.Regions) > 0 && m.Snapshot(op).Changes(l)
}

// Accesses lists all that may touch a variable or, for a pointer, its target. Those that do not go by its name
// have no Address: they go through a pointer, an equivalence, or a callee's use of a global.
func (ix *Index) Accesses(v fir.Variable) []Access { return ix.accessesTo(name{v, nil}) }

func (ix *Index) accessesTo(n name) (accesses []Access) {
	named, whole := ix.byName[n], ix.Locate(n.Value)
	all := slices.Clone(named)
	// A private copy is new storage, which other code reaches only if its address is taken.
	if n.owner == nil || whole.Target {
		all = append(all, ix.overlapping(whole)...)
	}
	if n.owner == nil && fir.IsPointer(n.Type) {
		all = append(all, ix.overlapping(targetOf(n.Value))...)
	}
	slices.Sort(all)
	for _, i := range slices.Compact(all) {
		a := ix.every[i].Access
		if _, byName := slices.BinarySearch(named, i); !byName {
			if n.owner != nil && (!n.owner.Contains(a.Op) || a.Object == whole.Object) {
				continue
			}
			a.Address, a.Sets = nil, false
		}
		accesses = append(accesses, a)
	}
	return accesses
}

// targetOf is where a pointer may lead.
func targetOf(pointer *mlir.Value) Location {
	l := Location{Object: Object{Kind: Pointee}, Target: true}
	if element := fir.Element(pointer.Type); fir.IsTrivial(element) {
		l.Type = element
	}
	return l
}

// Named lists the accesses that go by a variable's name. It is for rewriting them: Accesses says what may happen.
func (ix *Index) Named(v fir.Variable) (accesses []Access) {
	for _, i := range ix.byName[name{v, nil}] {
		accesses = append(accesses, ix.every[i].Access)
	}
	return accesses
}

// AllNamed is Named with the accesses to the private copies of v inside the scope.
func (ix *Index) AllNamed(v fir.Variable) (accesses []Access) {
	for _, i := range ix.byVariable[v] {
		accesses = append(accesses, ix.every[i].Access)
	}
	return accesses
}

// Writes reports whether the scope may write v, by any name.
func (ix *Index) Writes(v fir.Variable) bool {
	return ix.Changes(ix.Locate(v.Value)) || fir.IsPointer(v.Type) && ix.Changes(targetOf(v.Value))
}

// Associates reports whether the scope gives a pointer another target.
func (ix *Index) Associates(pointer fir.Variable) bool {
	return slices.ContainsFunc(ix.Named(pointer), func(a Access) bool {
		return a.Write && !a.Assumed && a.IsDescriptor() && fir.VariableOf(Uncast(a.Address)) == pointer
	})
}

// ReadsPointer reports whether the scope reads a pointer's association.
func (ix *Index) ReadsPointer(pointer fir.Variable) bool {
	return slices.ContainsFunc(ix.Named(pointer), func(a Access) bool { return a.Read && a.IsDescriptor() })
}

// Precedes reports whether x comes before y in the code. Both are inside the scope.
func (ix *Index) Precedes(x, y *mlir.Op) bool { return ix.spans[x].first < ix.spans[y].first }

// Shadowed reports whether a loop or construct between op and scope has its own copy of v.
func Shadowed(v fir.Variable, op, scope *mlir.Op) bool { return Owner(v, op, scope) != nil }

// Owner is the innermost loop or construct between op and scope that has its own copy of v, or nil.
func Owner(v fir.Variable, op, scope *mlir.Op) *mlir.Op {
	for op = op.Parent(); op != scope && op != nil; op = op.Parent() {
		if _, private := acc.Privatizer(op, v); private {
			return op
		}
	}
	return nil
}
