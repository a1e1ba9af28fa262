package ops

import (
	"fmt"

	"accord/internal/mlir"
)

// Verify holds each operation of a module against its row.
func Verify(m *mlir.Module) error {
	for op := range m.Op.All() {
		var fault string
		switch row, listed := Lookup(op.Name); {
		case !listed:
			fault = "it has no row in the op table"
		case row.Control == Plain && len(op.Regions) > 0:
			fault = "its row knows of no region"
		case row.Control == Once && len(op.Regions) != 1, row.Control == Choice && len(op.Regions) != 2:
			fault = "its row has another number of regions"
		case row.Operand(op, 0)&Forward != 0 && (len(op.Operands) == 0 || len(op.Results) == 0):
			fault = "its row forwards an operand to a result"
		default:
			continue
		}
		return fmt.Errorf("%s at %s: %s", op.Name, op.Pos(), fault)
	}
	return nil
}
