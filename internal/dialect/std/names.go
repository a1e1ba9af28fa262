// Package std names the operations of MLIR's dialects for modules, functions and control flow.
package std

// The operations that passes name.
const (
	BranchOp                   = "cf.br"
	CallOp                     = "func.call"
	CondBranchOp               = "cf.cond_br"
	ExecuteRegionOp            = "scf.execute_region"
	FuncOp                     = "func.func"
	ModuleOp                   = "builtin.module"
	ReturnOp                   = "func.return"
	UnrealizedConversionCastOp = "builtin.unrealized_conversion_cast"
	YieldOp                    = "scf.yield"
)
