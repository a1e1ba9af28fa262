package acc

import "accord/internal/mlir"

// Routine is what a routine directive says of a procedure.
type Routine struct {
	Levels  Levels // those that its loops may use; none for `seq`
	GangDim int    // of `gang(dim:)`, or 0
	Bind    string // the symbol to call on the device instead, or ""
	NoHost  bool
}

// RoutineOf reads what acc-canonicalize or acc-implicit-routine noted on a function, which may be nil.
func RoutineOf(function *mlir.Op) (Routine, bool) {
	if function == nil || !function.Has("accord.routine") {
		return Routine{}, false
	}
	numbers := function.Attr("accord.routine").Ints()
	return Routine{Levels(numbers[0]), int(numbers[1]), function.Attr("accord.bind").Text(), numbers[2] != 0}, true
}

// SetRoutine notes a routine directive on its function.
func SetRoutine(function *mlir.Op, r Routine) {
	var noHost int64
	if r.NoHost {
		noHost = 1
	}
	function.SetAttr("accord.routine", mlir.DenseAttr("i64", int64(r.Levels), int64(r.GangDim), noHost))
	if r.Bind != "" {
		function.SetAttr("accord.bind", mlir.StringAttr(r.Bind))
	}
}

// CallLevels is the levels that a call's routine may use, as acc-implicit-routine noted them on the call.
func CallLevels(call *mlir.Op) Levels {
	if call.Is(LoopOp) {
		return 0
	}
	return Loop{call}.Levels()
}

// SetCallLevels notes on a call the levels that its routine may use.
func SetCallLevels(call *mlir.Op, levels Levels) { Loop{call}.SetLevels(levels) }

// LevelsInside is the levels that the loops and routine calls inside op use.
func LevelsInside(op *mlir.Op) Levels {
	var levels Levels
	op.Walk(func(inner *mlir.Op) {
		if inner != op {
			levels |= Loop{inner}.Levels()
		}
	})
	return levels
}
