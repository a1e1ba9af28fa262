package analysis

import (
	"slices"
	"strings"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Access is one operation's use of the storage at one address.
type Access struct {
	Op          *mlir.Op
	Address     *mlir.Value
	Read, Write bool
	Passed      bool // to a procedure, which may do either or neither
	Atomic      bool
}

func set(names string) map[string]bool {
	members := map[string]bool{}
	for _, name := range strings.Fields(names) {
		members[name] = true
	}
	return members
}

var pure = set(`fir.convert fir.volatile_cast fir.shape fir.shape_shift fir.shift fir.slice fir.embox fir.rebox
	fir.rebox_assumed_rank fir.emboxchar fir.unboxchar fir.emboxproc fir.boxchar_len fir.coordinate_of fir.array_coor
	fir.declare fir.address_of fir.undefined fir.zero_bits fir.insert_value fir.extract_value fir.insert_on_range
	fir.field_index fir.is_present fir.absent fir.string_lit fir.no_reassoc fir.dummy_scope fir.cmpc fir.type_desc
	fir.addc fir.subc fir.mulc fir.divc fir.negc
	fir.assumed_size_extent fir.is_assumed_size fir.is_assumed_size_extent fir.is_contiguous_box hlfir.declare
	hlfir.designate hlfir.parent_comp hlfir.shape_of hlfir.get_extent hlfir.get_length hlfir.null acc.bounds
	llvm.freeze llvm.getelementptr llvm.mlir.zero llvm.mlir.addressof`)

// inert operations touch no memory themselves, but cannot be moved or repeated freely.
var inert = set(`fir.alloca fir.if fir.do_loop fir.iterate_while fir.result fir.select fir.select_case fir.select_type
	fir.select_rank fir.unreachable fir.do_concurrent fir.do_concurrent.loop func.return scf.execute_region scf.yield
	cf.br cf.cond_br hlfir.elemental hlfir.yield_element hlfir.apply hlfir.destroy hlfir.end_associate hlfir.where
	hlfir.elsewhere hlfir.forall hlfir.forall_mask hlfir.forall_index hlfir.region_assign hlfir.elemental_addr
	hlfir.exactly_once hlfir.eval_in_mem llvm.intr.stacksave llvm.intr.stackrestore acc.loop acc.parallel acc.serial
	acc.kernels acc.yield acc.terminator acc.atomic.capture`)

// IsPure reports whether op only computes from its operands, so that it may be moved or repeated.
func IsPure(op *mlir.Op) bool {
	dialect, name, _ := strings.Cut(op.Name, ".")
	return pure[op.Name] || dialect == "arith" || dialect == "math" || dialect == "complex" ||
		dialect == "fir" && strings.HasPrefix(name, "box_") || op.Is("hlfir.no_reassoc") && !fir.IsMemory(op.Operands[0].Type)
}

// Effects lists what op itself, not its regions, does to memory. opaque says that it may also do anything
// else: allocate, print, stop, or touch globals.
func Effects(op *mlir.Op) (accesses []Access, opaque bool) {
	add := func(address *mlir.Value, access Access) {
		if access.Op, access.Address = op, address; isAddress(address.Type) {
			accesses = append(accesses, access)
		}
	}
	all := func(access Access) {
		for _, operand := range op.Operands {
			add(operand, access)
		}
	}
	switch {
	case IsPure(op) || inert[op.Name]:
	case op.Is("fir.load", "llvm.load", "acc.firstprivate"):
		add(op.Operands[0], Access{Read: true})
	case op.Is("acc.reduction"):
		add(op.Operands[0], Access{Read: true, Write: true})
	case op.Is("acc.private") && op.Has(acc.LastValue):
		add(op.Operands[0], Access{Write: true})
	case acc.IsClause(op) || op.Is(acc.Exits...):
	case op.Is("fir.store", "llvm.store"):
		if strings.HasPrefix(string(op.Operands[1].Type), "!fir.llvm_ptr<") { // the way to an internal procedure
			add(op.Operands[0], Access{Read: true, Write: true, Passed: true})
		}
		add(op.Operands[1], Access{Write: true})
	case op.Is("hlfir.assign", "fir.copy"):
		add(op.Operands[0], Access{Read: true})
		add(op.Operands[1], Access{Write: true})
		opaque = op.Has("realloc")
	case op.Is("llvm.intr.memcpy", "llvm.intr.memmove", "llvm.intr.memset"):
		add(op.Operands[1], Access{Read: true})
		add(op.Operands[0], Access{Write: true})
	case op.Is("acc.atomic.read"):
		add(op.Operands[0], Access{Read: true, Atomic: true})
		add(op.Operands[1], Access{Write: true})
	case op.Is("acc.atomic.write", "acc.atomic.update", "llvm.atomicrmw", "llvm.cmpxchg"):
		add(op.Operands[0], Access{Read: true, Write: true, Atomic: true})
	case op.Is("hlfir.yield"):
		parent := op.Parent()
		assigned := parent.Is("hlfir.elemental_addr") || parent.Is("hlfir.region_assign") && op.Block.Region == parent.Regions[1]
		all(Access{Read: !assigned, Write: assigned})
	case strings.HasPrefix(op.Name, "hlfir.") && !op.Is("hlfir.copy_in", "hlfir.copy_out"):
		all(Access{Read: true})
	case op.Is("fir.call", "func.call", "fir.dispatch"):
		for i, operand := range op.Operands {
			listed := func(attr string) bool { return slices.Contains(op.Attr(attr).Ints(), int64(i)) }
			add(operand, Access{Read: !listed(SetOnlyArguments), Write: !listed(ReadOnlyArguments) && !writesNoArgument(op),
				Passed: true, Atomic: listed(AtomicArguments)})
		}
		opaque = !isPureCall(op)
	default:
		all(Access{Read: true, Write: true})
		opaque = true
	}
	return accesses, opaque
}

// Attributes of a call that list some of its operands.
const (
	ReadOnlyArguments = "accord.read_only" // the callee does not write them
	SetOnlyArguments  = "accord.set_only"  // scalars whose value the callee does not read
	AtomicArguments   = "accord.atomic"    // scalars that the callee uses in atomic constructs alone
)

func writesNoArgument(call *mlir.Op) bool {
	return strings.HasPrefix(fir.Callee(call), "_FortranAioOutput") || len(call.Results) > 0 && isPureCall(call)
}

// IsUserCall reports whether op calls a procedure of the program, which unlike a library's may name its variables.
func IsUserCall(op *mlir.Op) bool {
	name := fir.Callee(op)
	return op.Is("fir.dispatch") || op.Is("fir.call") &&
		(name == "" || strings.HasPrefix(name, "_Q") || op.Has("procedure_attrs") && !strings.HasPrefix(name, "accord_"))
}

// isPureCall recognizes pure procedures, and the library functions behind numeric intrinsics. flang mangles
// users' procedures with `_Q` unless they are bind(c), which the call then says.
func isPureCall(call *mlir.Op) bool {
	attributes, name := call.Attr("procedure_attrs").Inner(), fir.Callee(call)
	if strings.Contains(attributes, "pure") {
		return true
	}
	if name == "" || attributes != "" || len(call.Results) == 0 || !fir.IsTrivial(call.Result().Type) {
		return false
	}
	for _, prefix := range []string{"_FortranAMod", "_FortranANorm2", "_FortranACharacterCompare", "_FortranAIndex"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	for _, operand := range call.Operands {
		if !fir.IsTrivial(operand.Type) {
			return false
		}
	}
	return !strings.HasPrefix(name, "_Q") && !strings.HasPrefix(name, "accord_") && len(call.Operands) > 0
}

// AccessesTo lists the accesses inside scope, which is not counted itself, to a variable from outside it.
// It leaves out the bodies of loops and constructs that have their own copy.
func AccessesTo(v fir.Variable, scope *mlir.Op) []Access {
	var found []Access
	seen := map[*mlir.Op]bool{}
	var follow func(value *mlir.Value)
	follow = func(value *mlir.Value) {
		for _, use := range value.Uses() {
			if seen[use.Op] || !scope.Contains(use.Op) || Shadowed(v, use.Op, scope) {
				continue
			}
			seen[use.Op] = true
			accesses, _ := Effects(use.Op)
			for _, access := range accesses {
				if PlaceOf(access.Address, scope).Variable == v {
					found = append(found, access)
				}
			}
			results := use.Op.Results
			if use.Op.Is("fir.result") {
				results = use.Op.Parent().Results
			}
			for _, result := range results {
				if Base(result) == value {
					follow(result)
				}
			}
		}
	}
	for _, value := range v.Values() {
		follow(value)
	}
	return found
}

// Shadowed reports whether a loop or construct between op and scope has its own copy of v.
func Shadowed(v fir.Variable, op, scope *mlir.Op) bool {
	for op = op.Parent(); op != scope && op != nil; op = op.Parent() {
		if _, private := acc.Privatizer(op, v); private {
			return true
		}
	}
	return false
}

// WrittenIn reports whether code inside scope may write v.
func WrittenIn(v fir.Variable, scope *mlir.Op) bool {
	for _, access := range AccessesTo(v, scope) {
		if access.Write {
			return true
		}
	}
	return false
}

// AssociatedIn reports whether code inside scope gives a pointer another target.
func AssociatedIn(pointer fir.Variable, scope *mlir.Op) bool {
	return slices.ContainsFunc(AccessesTo(pointer, scope), func(access Access) bool {
		return access.Op.Is("fir.store") && fir.VariableOf(access.Address) == pointer
	})
}

// IsDoIndex reports whether v counts a DO loop without a directive inside scope, which makes it private.
func IsDoIndex(v fir.Variable, scope *mlir.Op) bool {
	return slices.ContainsFunc(AccessesTo(v, scope), func(access Access) bool {
		return access.Op.Is("fir.store") && access.Op.Operands[0].Owner.Parent().Is("fir.do_loop")
	})
}
