// Package ops is the one table of what operations and library functions do. The verifier, the memory analysis and
// the instrumenter read it. Whatever has no row may do anything.
package ops

import (
	"regexp"
	"strings"
	"sync"

	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// Use says what an operand undergoes, if it is an address or a descriptor.
type Use uint16

// The uses. Read and Write are what may happen.
const (
	Read Use = 1 << iota
	Write
	All     // every element is read, or written
	Atomic  // indivisibly
	Capture // the address is kept where other code may find it
	Forward // the results lead to the same storage
	Free    // the storage ends
	Deep    // the storage that its pointers lead to is touched too
	Shallow // of an allocatable or pointer, only the descriptor is touched
	Result  // it receives the result, if the call has no other

	set    = Write | All
	update = Read | Write
)

// Trait is what holds of an operation as a whole.
type Trait uint16

// The traits.
const (
	Pure      Trait = 1 << iota // it only computes from its operands, so it may be repeated or dropped
	Traps                       // some operands make it fail, so it may not be speculated without a look at them
	Allocates                   // its results, or its region's arguments, are new storage
	External                    // it acts on the world: output, stopping, a queue
	Finalizes                   // it may call the final or assignment procedures of its operands' types
	Masked                      // a mask among its operands limits which elements of the first are read
	Unknown                     // it may do anything to whatever has escaped
)

// Control says how an operation runs its regions.
type Control uint8

// The kinds of control.
const (
	Plain  Control = iota // it has no region
	Once                  // its one region runs once
	Choice                // exactly one of its regions runs
	Repeat                // each region runs any number of times
	Holds                 // its regions define something, and do not run here
)

// Row is what is known of one kind of operation, or of the calls of one function.
type Row struct {
	Traits   Trait
	Control  Control
	operands []Use // by position; the last stands for all further ones
}

// Is reports whether the row has one of the traits.
func (r Row) Is(traits Trait) bool { return r.Traits&traits != 0 }

// Operand is what the i-th operand of op undergoes.
func (r Row) Operand(op *mlir.Op, i int) Use {
	if len(r.operands) == 0 {
		return 0
	}
	use := r.operands[min(i, len(r.operands)-1)]
	if use&Result != 0 && len(op.Results) == 0 {
		return Write | Result
	}
	return use &^ Result
}

var anything = Row{Unknown | External, Repeat, []Use{update | Capture | Deep}}

// Of is op's row. For a call of a library function it is that function's, and for any other call it is unknown.
func Of(op *mlir.Op) Row {
	if callee := fir.Callee(op); callee != "" {
		return functionRow(callee)
	}
	row, _ := Lookup(op.Name)
	return row
}

// Lookup is the row of an operation's name, and whether the table has one.
func Lookup(name string) (Row, bool) {
	if row, listed := operationRows[name]; listed {
		return row, true
	}
	if row, listed := operationRows[name[:strings.IndexByte(name, '.')+1]+"*"]; listed {
		return row, true
	}
	return anything, false
}

// IsPure reports whether op only computes from its operands.
func IsPure(op *mlir.Op) bool {
	row, _ := Lookup(op.Name)
	return row.Is(Pure) && !(op.Is("hlfir.no_reassoc") && fir.IsMemory(op.Operands[0].Type))
}

var operationRows = func() map[string]Row {
	rows := map[string]Row{}
	for _, entry := range operations {
		for name := range strings.FieldsSeq(entry.names) {
			rows[name] = entry.Row
		}
	}
	return rows
}()

var (
	functionRows     sync.Map // by symbol, as they are asked for
	functionPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, entry := range functions {
			patterns = append(patterns, regexp.MustCompile("^(?:"+strings.Join(strings.Fields(entry.names), "")+")"))
		}
		return patterns
	})
)

func functionRow(symbol string) Row {
	if strings.HasPrefix(symbol, "_Q") {
		return anything
	}
	if row, known := functionRows.Load(symbol); known {
		return row.(Row)
	}
	row := anything
	for i, pattern := range functionPatterns() {
		if pattern.MatchString(symbol) {
			row = functions[i].Row
			break
		}
	}
	functionRows.Store(symbol, row)
	return row
}

type entry struct {
	names string
	Row
}

func does(traits Trait, operands ...Use) Row { return Row{traits, Plain, operands} }

func runs(control Control, traits Trait, operands ...Use) Row { return Row{traits, control, operands} }
