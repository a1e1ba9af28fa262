package analysis

import (
	"slices"
	"sort"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/ops"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// outcome is what a stretch of code does first to a scalar.
type outcome int

const (
	kills   outcome = iota // every way sets it first
	mayPass                // some way through neither reads nor sets it
	reads                  // some way reads the value that it had
)

// flow follows one scalar through the code of a scope. It visits only the operations that touch it.
type flow struct {
	ix       *Index
	accesses []Access
	written  []Access                   // those that write, once asked for
	own      map[*mlir.Op]outcome       // of an operation without its regions
	touching map[*mlir.Block][]*mlir.Op // the operations that are or hold an access, in order
	onward   map[*mlir.Block][]outcome  // from each of those to the end of its block
	beyond   map[*mlir.Block]outcome    // from the end of a block to the end of its region
	// twofold says that the host and a device may each have a copy, so that to set one leaves the other alive.
	twofold bool
}

func (ix *Index) flowOf(n name) *flow {
	if f := ix.flows[n]; f != nil {
		return f
	}
	f := &flow{ix: ix, accesses: ix.accessesTo(n), own: map[*mlir.Op]outcome{}, touching: map[*mlir.Block][]*mlir.Op{},
		onward: map[*mlir.Block][]outcome{}, beyond: map[*mlir.Block]outcome{}}
	ix.flows[n] = f
	f.twofold = n.owner == nil && ix.Scope.Is(std.FuncOp) && ix.MayBeMapped(n.Value) &&
		slices.ContainsFunc(f.accesses, func(a Access) bool { return a.Op.Enclosing(acc.Computes...) != nil })
	for _, a := range f.accesses {
		for op := a.Op; op != ix.Scope; op = op.Parent() {
			if _, seen := f.own[op]; seen {
				break
			}
			f.own[op], f.touching[op.Block] = mayPass, append(f.touching[op.Block], op)
		}
		if a.Read {
			f.own[a.Op] = reads
		} else if a.Sets && f.own[a.Op] != reads && a.Type == fir.Inner(n.Type) && (!f.twofold || a.Op.Enclosing(acc.Computes...) != nil) {
			f.own[a.Op] = kills
		}
	}
	return f
}

// ReadsIncoming reports whether the scope's body, such as one iteration of a loop, may read the value that the
// scalar v had when the body began.
func (ix *Index) ReadsIncoming(v fir.Variable) bool {
	return ix.flowOf(name{v, nil}).from(ix.Scope.Body(), nil) == reads
}

// AlwaysSets reports whether every way through the scope's body sets the scalar v before it reads it.
func (ix *Index) AlwaysSets(v fir.Variable) bool {
	return ix.flowOf(name{v, nil}).from(ix.Scope.Body(), nil) == kills
}

// LiveAfter reports whether any code may read the value that the scalar v has when op ends: later statements,
// the next turn of a loop, a callee, the caller. op is one of the operations of the pass's start.
func (m *Memory) LiveAfter(v fir.Variable, op *mlir.Op) bool { return m.ReadAfter(v, op, nil) }

// ReadAfter is LiveAfter for the code inside until, which holds op.
func (m *Memory) ReadAfter(v fir.Variable, op, until *mlir.Op) bool {
	function := op.Enclosing(std.FuncOp)
	ix := m.Snapshot(function)
	if _, known := ix.spans[op]; !known {
		return true
	}
	owner := Owner(v, op, function)
	for owner != nil && ix.byName[name{v, owner}] == nil { // a clause that is newer than the index, or a copy that nothing uses
		owner = Owner(v, owner, function)
	}
	f := ix.flowOf(name{v, owner})
	for {
		if after := f.from(op.Block, op); after != mayPass {
			return after == reads
		}
		if op = op.Parent(); op == until {
			return false
		}
		var clause acc.Clause
		if op == owner {
			clause, _ = acc.Privatizer(op, v)
		}
		repeats := ops.Of(op).Control == ops.Repeat && !clause.Is(acc.PrivateOp)
		switch {
		case op == function:
			return m.Outlives(m.Locate(v.Value), function)
		case v.DefinedIn(op) && m.Locate(v.Value).Kind == Local && Origin(v.Value).DefinedIn(op):
			return false
		case repeats && f.inside(op) == reads:
			return true
		case op == owner:
			return clause.LeavesValue()
		}
	}
}

// from follows control from the end of op, or from the block's start for nil, to the end of the region.
func (f *flow) from(block *mlir.Block, op *mlir.Op) outcome {
	i := 0
	if touching := f.touching[block]; op != nil {
		i = sort.Search(len(touching), func(i int) bool { return f.ix.Precedes(op, touching[i]) })
	}
	if rest := f.onwardIn(block)[i]; rest != mayPass {
		return rest
	}
	return f.beyondEnd(block)
}

func (f *flow) onwardIn(block *mlir.Block) []outcome {
	touching := f.touching[block]
	if len(touching) == 0 {
		return []outcome{mayPass}
	}
	if f.onward[block] == nil {
		onward := make([]outcome, len(touching)+1)
		onward[len(touching)] = mayPass
		for i, op := range slices.Backward(touching) {
			if onward[i] = f.of(op); onward[i] == mayPass {
				onward[i] = onward[i+1]
			}
		}
		f.onward[block] = onward
	}
	return f.onward[block]
}

func (f *flow) beyondEnd(block *mlir.Block) outcome {
	if len(block.Successors()) == 0 {
		if block.Last.Is(fir.UnreachableOp) {
			return kills
		}
		return mayPass
	}
	// Outcomes only rise, so going over the region until none changes finds the least that holds.
	if _, known := f.beyond[block]; !known {
		for changed := true; changed; {
			changed = false
			for _, each := range slices.Backward(block.Region.Blocks) {
				worst := f.beyond[each]
				for _, next := range each.Successors() {
					start := f.onwardIn(next)[0]
					if start == mayPass && len(next.Successors()) > 0 {
						start = f.beyond[next]
					} else if start == mayPass {
						start = f.beyondEnd(next)
					}
					worst = max(worst, start)
				}
				changed, f.beyond[each] = changed || worst != f.beyond[each], worst
			}
		}
	}
	return f.beyond[block]
}

// inside is the worst outcome of op's regions.
func (f *flow) inside(op *mlir.Op) outcome {
	worst := kills
	for _, region := range op.Regions {
		if len(region.Blocks) == 0 {
			worst = max(worst, mayPass)
		} else {
			worst = max(worst, f.from(region.Blocks[0], nil))
		}
	}
	return worst
}

func (f *flow) of(op *mlir.Op) outcome {
	if f.own[op] == reads || len(op.Regions) == 0 {
		return f.own[op]
	}
	// A parallel or serial construct may work on a firstprivate copy.
	control := ops.Of(op).Control
	if control == ops.Repeat && !runsAtLeastOnce(op) || op.Is(acc.ParallelOp, acc.SerialOp) || op.Is(acc.KernelsOp) && f.twofold {
		return max(f.inside(op), mayPass)
	}
	return f.inside(op)
}

func runsAtLeastOnce(loop *mlir.Op) bool {
	dimensions := 1
	if loop.Is(acc.LoopOp) {
		dimensions = acc.Loop{Op: loop}.Dimensions()
	} else if !loop.Is(fir.DoLoopOp) {
		return false
	}
	for dim := range dimensions {
		if trips, known := fir.ConstantTrips(loop.Operands[dim], loop.Operands[dimensions+dim], loop.Operands[2*dimensions+dim]); !known || trips == 0 {
			return false
		}
	}
	return true
}
