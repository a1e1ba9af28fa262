package auto

import (
	"strings"

	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// summary is what a procedure, with all that it calls, does to memory outside itself.
type summary struct {
	opaque       bool         // it writes something other than its arguments, or is not known
	writes       map[int]bool // arguments
	reads        map[string]bool
	readsTargets bool
	readsAny     bool // it calls a pure procedure of another file
}

// callees summarizes the procedures of one file as they are asked for.
type callees struct {
	symbols   map[string]*mlir.Op
	summaries map[string]*summary
}

func newCallees(m *mlir.Module) *callees { return &callees{m.Symbols(), map[string]*summary{}} }

// of is nil for a procedure whose body is elsewhere.
func (c *callees) of(call *mlir.Op) *summary {
	name := fir.Callee(call)
	function := c.symbols[name]
	if function == nil || function.Body() == nil {
		return nil
	}
	if function.Has("accord.bind") {
		return &summary{opaque: true}
	}
	if c.summaries[name] == nil {
		c.summaries[name] = &summary{opaque: true} // for recursive calls
		c.summaries[name] = c.summarize(function)
	}
	return c.summaries[name]
}

func (c *callees) summarize(function *mlir.Op) *summary {
	s := &summary{writes: map[int]bool{}, reads: map[string]bool{}}
	s.opaque = strings.Contains(string(function.Attr("arg_attrs")), "fir.host_assoc")
	for op := range function.All() {
		if op != function {
			c.include(s, op)
		}
	}
	return s
}

func (c *callees) include(s *summary, op *mlir.Op) {
	accesses, opaque := c.effects(op)
	s.opaque = s.opaque || opaque
	if callee := c.of(op); callee != nil {
		for global := range callee.reads {
			s.reads[global] = true
		}
		s.readsTargets, s.readsAny = s.readsTargets || callee.readsTargets, s.readsAny || callee.readsAny
	} else if analysis.IsUserCall(op) {
		s.readsAny = true
	}
	for _, access := range accesses {
		place, origin := storageOf(access.Address), analysis.Origin(access.Address)
		switch {
		case access.Write && (place.pointer != nil || place.variable.Global() != ""):
			s.opaque = true
		case place.pointer != nil:
			s.readsTargets = true
		case place.variable.Global() != "":
			s.reads[place.variable.Global()] = true
		case access.Write && origin.Def == nil:
			s.writes[origin.Index] = true
		case access.Write && !origin.DefinedBy("fir.alloca", "fir.allocmem", "hlfir.associate"):
			s.opaque = true
		}
	}
}

// effects is analysis.Effects, made sharper for the procedures of this file.
func (c *callees) effects(op *mlir.Op) (accesses []analysis.Access, opaque bool) {
	accesses, opaque = analysis.Effects(op)
	callee := c.of(op)
	if callee == nil || callee.opaque {
		return accesses, opaque && !op.Is("fir.allocmem", "fir.freemem", "fir.save_result")
	}
	for i, access := range accesses {
		accesses[i].Write = false
		for k, operand := range op.Operands {
			accesses[i].Write = accesses[i].Write || operand == access.Address && callee.writes[k]
		}
	}
	return accesses, false
}

// mayRead reports whether a call may read the storage other than through its arguments.
func (c *callees) mayRead(call *mlir.Op, place storage) bool {
	global, callee := place.variable.Global(), c.of(call)
	if !analysis.IsUserCall(call) {
		return false
	}
	if callee != nil && callee.opaque && place.shared() {
		return true
	}
	if callee == nil || callee.readsAny {
		// Another file can name module variables and common blocks, but no procedure's own.
		if place.pointedAt() || global != "" && !strings.Contains(global, "F") {
			return true
		}
	}
	return callee != nil && (callee.reads[global] || callee.readsTargets && place.pointedAt() || place.pointer != nil && len(callee.reads) > 0)
}

// describeOpaque words the obstacle that an operation with unknown effects is.
func describeOpaque(op *mlir.Op) obstacle {
	switch name := fir.Callee(op); {
	case strings.HasPrefix(name, "_FortranAio"):
		return obstacle{"input or output in the loop", true}
	case strings.HasPrefix(name, "_FortranAStop"):
		return obstacle{"STOP in the loop", true}
	case strings.HasPrefix(name, "_FortranA"):
		return obstacle{"call to the Fortran library's " + strings.TrimPrefix(name, "_FortranA"), true}
	case name != "":
		return obstacle{"call to " + fir.SourceName(name) + ", which may have side effects", true}
	case op.Is("fir.call", "fir.dispatch"):
		return obstacle{"call to a procedure that only run time knows", true}
	}
	return obstacle{"allocation or other side effects in the loop", true}
}
