// Package cufir names the operations of flang's dialect for CUDA Fortran.
package cufir

// The operations that passes name.
const (
	AllocOp           = "cuf.alloc"
	AllocateOp        = "cuf.allocate"
	DataTransferOp    = "cuf.data_transfer"
	DeallocateOp      = "cuf.deallocate"
	FreeOp            = "cuf.free"
	KernelLaunchOp    = "cuf.kernel_launch"
	KernelOp          = "cuf.kernel"
	SetAllocatorIdxOp = "cuf.set_allocator_idx"
	SharedMemoryOp    = "cuf.shared_memory"
	SyncDescriptorOp  = "cuf.sync_descriptor"
)
