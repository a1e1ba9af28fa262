package schedule

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/rt"
	"accord/internal/mlir"
	"accord/internal/pass/kernel"
)

// How much shared memory one kernel, and one routine, may take of the 48 KB that every card has.
const (
	kernelSharedBytes  = 16 << 10
	routineSharedBytes = 2 << 10
	maxWorkers         = 32
)

// storage says how a team holds a variable.
type storage int

const (
	common     storage = iota // all threads see one copy
	replicated                // each thread has a copy, and between parallel loops they are equal
	leaders                   // only the team's first thread touches it
)

// isParallel reports whether all threads of a team enter op.
func isParallel(op *mlir.Op) bool {
	return op.Has(threadsMark) || op.Has(workersMark) || op.Has(meetingMark) || acc.CallLevels(op) != 0
}

// parallelAround is the outermost parallel operation that is or holds op, and does not hold other.
func parallelAround(op, other *mlir.Op) *mlir.Op {
	var found *mlir.Op
	for ; op != nil && !op.Contains(other); op = op.Parent() {
		if isParallel(op) {
			found = op
		}
	}
	return found
}

// placeVariables decides the storage of the function's stack variables, and moves the common ones to memory
// that the team shares.
func (o *once) placeVariables(team rt.Team) {
	accesses := map[*mlir.Value][]analysis.Access{}
	for op := range o.function.All() {
		effects, _ := analysis.Effects(op)
		for _, access := range effects {
			if !analysis.PlaceOf(access.Address, nil).Indirect {
				origin := analysis.Origin(access.Address)
				accesses[origin] = append(accesses[origin], access)
			}
		}
	}
	if o.function.Has(kernel.Mark) {
		for _, arg := range o.function.Body().Args {
			if fir.IsHolder(arg.Type) {
				o.storage[arg] = replicated // the entry gave each thread its own descriptor
			}
		}
	}
	for _, alloca := range o.function.Collect("fir.alloca") {
		around := parallelAround(alloca, o.function)
		inner := alloca.Parent()
		for inner != nil && !inner.Has(threadsMark) && !inner.Has(meetingMark) {
			inner = inner.Parent()
		}
		if o.storage[alloca.Result()] = replicated; inner != nil {
			continue
		}
		if o.storage[alloca.Result()] = classify(alloca, accesses[alloca.Result()]); o.storage[alloca.Result()] != common {
			continue
		}
		if around != nil {
			o.share(alloca, rt.TeamWorker)
		} else {
			o.share(alloca, team)
		}
	}
}

func classify(alloca *mlir.Op, accesses []analysis.Access) storage {
	t := fir.Inner(alloca.Result().Type)
	small := fir.IsTrivial(t) || fir.IsBox(t)
	var declared, target bool
	for _, use := range alloca.Result().Uses() {
		declared = declared || fir.IsDeclare(use.Op)
		target = target || fir.IsDeclare(use.Op) && fir.VariableOf(use.Op.Result()).Is("target")
	}
	var inParallel, writtenInParallel bool
	var homes []*mlir.Op
	for _, access := range accesses {
		home := parallelAround(access.Op, alloca)
		inParallel = inParallel || home != nil
		writtenInParallel = writtenInParallel || home != nil && access.Write
		if !slices.Contains(homes, home) {
			homes = append(homes, home)
		}
	}
	switch {
	case target:
		return common
	case len(homes) == 1 && inParallel && homes[0].Has(threadsMark):
		return replicated
	case small && (!writtenInParallel || !declared && (fir.IsBox(t) || len(homes) == 1)):
		return replicated
	case !inParallel:
		return leaders
	}
	return common
}

// share gives each team its own copy in the gang's shared memory or, failing that, on the heap.
func (o *once) share(alloca *mlir.Op, team rt.Team) {
	o.sharesStorage = true
	b, ref := fir.Before(alloca), alloca.Result().Type
	bytes, copies := fir.Bytes(fir.Inner(ref)), int64(1)
	if team == rt.TeamWorker {
		copies = maxWorkers
	}
	if bytes != fir.Unknown && bytes*copies <= o.sharedBytesLeft {
		const alignment = 16
		bytes = (bytes + alignment - 1) / alignment * alignment
		o.sharedBytesLeft -= bytes * copies
		t := fir.Array(fir.I8, max(bytes*copies, 1))
		global := fir.NewGlobal(o.c.Device, o.c.Unique("accord_shared"), alloca.Loc, t)
		global.SetAttr(fir.SharedMark, mlir.Unit)
		global.SetAttr("alignment", mlir.IntAttr(alignment, fir.I64))
		address := b.Convert(b.AddressOf(global.Symbol(), t), fir.Ptr)
		if team == rt.TeamWorker {
			address = b.Offset(address, b.Mul(rt.Query(b, "thread", 1), b.Index(bytes)))
		}
		alloca.Replace(b.Convert(address, ref))
		return
	}
	heap := b.Value("fir.allocmem", "!fir.heap<"+fir.Inner(ref)+">", alloca.Operands, mlir.Named("in_type", alloca.Attr("in_type")),
		mlir.Named("operandSegmentSizes", alloca.Attr("operandSegmentSizes")), mlir.Named("fir.must_be_heap", "true"))
	ends := []*mlir.Block{alloca.Block}
	if blocks := alloca.Block.Region.Blocks; alloca.Block == blocks[0] {
		ends = slices.DeleteFunc(slices.Clone(blocks), func(block *mlir.Block) bool { return len(block.Successors()) > 0 })
	} else if len(alloca.Block.Successors()) > 0 {
		o.c.Errorf(alloca, "a BLOCK variable that parallel loops share cannot be this large in a region with jumps")
	}
	for _, block := range ends {
		fir.Before(block.Last).Free(heap)
	}
	alloca.Replace(b.Convert(heap, ref))
}
