package analysis

import (
	"slices"

	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// IsExclusive reports whether Fortran promises that a function reaches a parameter's storage by no other name,
// if either name writes it.
func (m *Memory) IsExclusive(parameter *mlir.Value) bool {
	if !fir.IsMemory(parameter.Type) || fir.IsPointer(parameter.Type) || fir.IsVolatile(parameter.Type) {
		return false
	}
	declares := Declarations(parameter)
	return len(declares) > 0 && !slices.ContainsFunc(declares, func(declare *mlir.Op) bool {
		return fir.VariableOf(declare.Result()).Is("target", "pointer", "volatile", "asynchronous")
	})
}

// IsReadOnly reports whether nothing changes a parameter's storage while its function runs. For an allocatable
// that includes the allocation. It says nothing of what pointer components lead to.
func (m *Memory) IsReadOnly(parameter *mlir.Value) bool {
	whole := m.Locate(parameter)
	return m.IsExclusive(parameter) && !whole.Target &&
		!slices.ContainsFunc(m.Snapshot(parameter.Owner.Parent()).To(whole), func(a Access) bool { return (a.Write || a.Atomic) && a.Object == whole.Object })
}
