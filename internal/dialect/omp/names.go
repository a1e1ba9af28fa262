// Package omp names the operations of MLIR's OpenMP dialect.
package omp

// The operations that passes name.
const (
	AtomicCaptureOp = "omp.atomic.capture"
	AtomicUpdateOp  = "omp.atomic.update"
	LoopNestOp      = "omp.loop_nest"
	ParallelOp      = "omp.parallel"
	SimdOp          = "omp.simd"
	TargetOp        = "omp.target"
	TaskOp          = "omp.task"
	TeamsOp         = "omp.teams"
	WorkshareOp     = "omp.workshare"
	YieldOp         = "omp.yield"
)
