// Package llvm names the operations of MLIR's llvm, nvvm and gpu dialects.
package llvm

// The operations that passes name.
const (
	AddrSpaceCastOp     = "llvm.addrspacecast"
	AddressOfOp         = "llvm.mlir.addressof"
	AtomicRMWOp         = "llvm.atomicrmw"
	BitcastOp           = "llvm.bitcast"
	CmpXchgOp           = "llvm.cmpxchg"
	ExtractValueOp      = "llvm.extractvalue"
	FreezeOp            = "llvm.freeze"
	FuncOp              = "llvm.func"
	GPUFuncOp           = "gpu.func"
	GPULaunchOp         = "gpu.launch"
	GetElementPtrOp     = "llvm.getelementptr"
	GlobalOp            = "llvm.mlir.global"
	InsertValueOp       = "llvm.insertvalue"
	LoadOp              = "llvm.load"
	MemcpyOp            = "llvm.intr.memcpy"
	MemsetOp            = "llvm.intr.memset"
	NVVMBarWarpSyncOp   = "nvvm.bar.warp.sync"
	NVVMBarrier0Op      = "nvvm.barrier0"
	NVVMBarrierOp       = "nvvm.barrier"
	NVVMMatchSyncOp     = "nvvm.match.sync"
	NVVMMemoryBarrierOp = "nvvm.memory.barrier"
	NVVMVoteSyncOp      = "nvvm.vote.sync"
	ReturnOp            = "llvm.return"
	StackRestoreOp      = "llvm.intr.stackrestore"
	StackSaveOp         = "llvm.intr.stacksave"
	StoreOp             = "llvm.store"
	UndefOp             = "llvm.mlir.undef"
	ZeroOp              = "llvm.mlir.zero"
)
