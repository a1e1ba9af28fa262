package rt

import (
	"accord/internal/dialect/fir"
	"accord/internal/dialect/llvm"
	"accord/internal/mlir"
	"accord/internal/pass"
)

const (
	// FrameBytes is what the variables of one kernel and its routines may take of a gang's shared memory. Every
	// card has twice that.
	FrameBytes = 24 << 10
	// MaxWorkers is the most that a gang has, if its kernel uses lanes.
	MaxWorkers = 32
	// FramePrefix starts the names of FrameCopies's globals. The team follows it.
	FramePrefix = "accord_frame_"
)

// FrameCopies is how many copies of a team's variable the shared frame holds: none, one or MaxWorkers. It reads a
// global that holds the variable's size, until the device link puts the answer there.
func FrameCopies(c *pass.Context, b fir.Builder, team Team, bytes int64) *mlir.Value {
	symbol := c.Unique(FramePrefix + [...]string{TeamGang: "gang", TeamWorker: "worker"}[team])
	mlir.AtEnd(c.Device.Body(), nil).Op(llvm.GlobalOp, nil, nil, mlir.Named("global_type", "i64"),
		mlir.Named("linkage", "#llvm.linkage<internal>"), mlir.Named("sym_name", mlir.StringAttr(symbol)),
		mlir.Named("value", mlir.IntAttr(bytes, fir.I64))).AddRegion()
	return b.LoadWord(b.Value(llvm.AddressOfOp, fir.Ptr, nil, mlir.Named("global_name", mlir.SymbolAttr(symbol))), 0, fir.I64)
}
