package cuf

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/cufir"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/hlfir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// launchArguments is the operand group of cuf.kernel_launch that holds the kernel's arguments.
const launchArguments = 8

// DevicePtrToKernel gives a CUDA kernel OpenACC's copy of each argument that an enclosing data region maps.
// It wraps the launch in acc.host_data, with one acc.use_device for each distinct variable, and rebuilds
// the arguments' addressing on those.
func DevicePtrToKernel(c *pass.Context) {
	for _, launch := range c.Host.Op.Collect(cufir.KernelLaunchOp) {
		useDevice(launch, func(argument *mlir.Value) bool {
			for region := launch.Enclosing(acc.DataOp); region != nil; region = region.Enclosing(acc.DataOp) {
				for _, clause := range acc.Clauses(region, acc.Data) {
					if analysis.Root(clause.Operands[0]) == analysis.Root(argument) {
						return !clause.Is(acc.DevicePtrOp)
					}
				}
			}
			return false
		})
	}
}

// HostArguments looks up, at the launch, every other host variable that flang lets through to a kernel: it
// may be mapped by `enter data` or `declare`, and is an error if it is not.
func HostArguments(c *pass.Context) {
	for _, launch := range c.Host.Op.Collect(cufir.KernelLaunchOp) {
		useDevice(launch, func(argument *mlir.Value) bool {
			root := analysis.Root(argument)
			return root.Declared() && dataSpace(argument) != managed && !root.Is("parameter") &&
				!isDevicePtr(launch, root) && !analysis.Origin(argument).DefinedBy(hlfir.AssociateOp)
		})
	}
}

func isDevicePtr(launch *mlir.Op, v fir.Variable) bool {
	for _, clause := range launch.Enclosing(std.FuncOp).Collect(acc.DevicePtrOp) {
		if analysis.Root(clause.Operands[0]) == v {
			return true
		}
	}
	return false
}

// addressing lists the values from an argument back to the variable to look up, which comes last: the
// nearest allocatable or pointer component, whose data is mapped on its own, or else the declared variable.
func addressing(argument *mlir.Value) []*mlir.Value {
	root := analysis.Root(argument)
	var steps []*mlir.Value
	for v := argument; ; v = analysis.Base(v) {
		steps = append(steps, v)
		if fir.VariableOf(v) == root || v.DefinedBy(fir.CoordinateOfOp) && fir.IsHolder(v.Type) ||
			fir.IsMember(v.Def) && fir.IsHolder(v.Type) {
			return steps
		}
	}
}

func useDevice(launch *mlir.Op, wanted func(argument *mlir.Value) bool) {
	var region *mlir.Op
	rebuilt := mlir.ValueMap{}
	arguments := slices.Clone(launch.Segment(launchArguments))
	var chosen []*mlir.Value
	for _, argument := range arguments {
		mayBeHosts := dataSpace(argument) < device || isManagedPointer(argument)
		if fir.IsMemory(argument.Type) && mayBeHosts && !isTranslated(launch, argument) && wanted(argument) {
			chosen = append(chosen, argument)
		}
	}
	for _, argument := range chosen {
		if region == nil {
			region = acc.New(mlir.Before(launch), acc.HostDataOp)
			launch.MoveBefore(mlir.AtEnd(region.Regions[0].AddBlock(), launch.Loc).Op(acc.TerminatorOp, nil, nil))
		}
		steps := addressing(argument)
		base, b := steps[len(steps)-1], fir.Before(launch)
		variable := fir.VariableOf(base)
		if rebuilt[variable.Value] == nil {
			rebuilt[variable.Value] = acc.AddImplicit(region, acc.UseDeviceOp, "use_device", variable).Result()
		}
		if found := rebuilt[variable.Value]; rebuilt[base] == nil {
			rebuilt[base] = rawForm(b, found, base.Type)
		}
		for _, step := range slices.Backward(steps) {
			if rebuilt[step] == nil {
				b.Insert(step.Def.Clone(rebuilt))
			}
		}
	}
	for i, v := range launch.Operands {
		if slices.Contains(chosen, v) {
			launch.SetOperand(i, rebuilt[v])
		}
	}
	for _, argument := range chosen {
		dropAddressing(argument, launch, rebuilt)
	}
}

// isTranslated reports whether a host_data construct around op gives the device's address for a variable,
// which flang may still call by the host's name.
func isTranslated(op *mlir.Op, address *mlir.Value) bool {
	for region := op.Enclosing(acc.HostDataOp); region != nil; region = region.Enclosing(acc.HostDataOp) {
		for _, clause := range acc.Clauses(region, acc.Data) {
			if !clause.Implicit() && analysis.Root(clause.Operands[0]) == analysis.Root(address) {
				return true
			}
		}
	}
	return false
}

func isManagedPointer(address *mlir.Value) bool {
	return dataSpace(address) == managed && fir.IsPointer(analysis.Root(address).Type)
}

// rawForm is the second result of a declaration, given its first.
func rawForm(b fir.Builder, v *mlir.Value, t mlir.Type) *mlir.Value {
	switch {
	case fir.IsBox(v.Type) && !fir.IsBox(t):
		return b.Value(fir.BoxAddrOp, t, mlir.Values(v))
	case !fir.IsRef(v.Type) && fir.IsRef(t):
		return b.Op(fir.UnboxCharOp, mlir.Values(v), []mlir.Type{t, fir.Index}).Results[0]
	}
	return b.Convert(v, t)
}

// dropAddressing erases the host's addressing of an argument. A contiguous copy is now made of the device's
// data, so its end moves behind the launch.
func dropAddressing(argument *mlir.Value, launch *mlir.Op, rebuilt mlir.ValueMap) {
	var copyIn *mlir.Op
	for v := argument; v != nil; v = analysis.Base(v) {
		if v.DefinedBy(hlfir.CopyInOp) {
			copyIn = v.Def
		}
	}
	eraseUnused(argument)
	if copyIn == nil || copyIn.Block == nil {
		return
	}
	for _, use := range copyIn.Results[1].Uses() {
		mlir.After(launch).Insert(use.Op.Clone(rebuilt))
		use.Op.Erase()
	}
	if !copyIn.Used() {
		copyIn.Erase()
	}
}

// DeviceClauses removes the data clauses that name device data: it is present already, and needs no copy.
func DeviceClauses(c *pass.Context) {
	symbols := c.Host.Symbols()
	for _, op := range c.Host.Op.Collect(acc.Entries...) {
		if analysis.IsDeviceData(op.Operands[0], symbols) && !op.Is(acc.DevicePtrOp) && !isHostComponent(op.Operands[0]) {
			acc.Clause{Op: op}.Remove()
		}
	}
}

// isHostComponent reports whether an address may lead, from a managed variable, to memory that is the host's.
func isHostComponent(address *mlir.Value) bool {
	return dataSpace(address) == managed && fir.IsRecord(fir.Element(analysis.Root(address).Type))
}
