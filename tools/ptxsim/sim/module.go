package sim

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"accord/tools/ptxsim/ptx"
)

// Module is a PTX module loaded on a device.
type Module struct {
	Kernels map[string]*Kernel
	Globals map[string]*Region

	device    *Device
	addresses map[*ptx.Var]uint64
	functions map[*ptx.Func]*function
	table     []*function // by address
	codeBase  uint64
	shared    []*ptx.Var // by slot; slot 0 is unused
	constants map[uint64]*vec
}

// function is a kernel or device function, decoded.
type function struct {
	*ptx.Func
	address  uint64
	code     []instr
	builtin  builtin
	callees  []*function
	indirect bool  // it calls through a pointer
	escapes  bool  // its address is taken
	shared   []int // the slots that it names
	spare    []*frame
}

// Kernel is an entry of a module, with the resources that it and its callees need.
type Kernel struct {
	*ptx.Func
	SharedBytes int // static
	StackBytes  int // of the deepest chain of calls, without recursion and alloca
	UsesHeap    bool

	module *Module
	entry  *function
	shared map[int]bool
}

// Each shared variable has a slot of the shared window to itself, so that overrunning one faults. All
// extern ones share the dynamic slot.
const (
	slotBits    = 19
	dynamicSlot = 1

	codeStride = 16

	maxConstantBytes = 64 << 10
	maxStaticShared  = 48 << 10
	maxParamBytes    = 4096
	// PTX 8.1 raised the limit on parameters.
	largeParamBytes, largeParamVersion = 32764, 81
)

// Load places a module's variables on the device, and decodes all its code.
func (d *Device) Load(source *ptx.Module) (_ *Module, err error) {
	defer ptx.Catch(&err)
	m := &Module{
		Kernels: map[string]*Kernel{}, Globals: map[string]*Region{}, device: d,
		addresses: map[*ptx.Var]uint64{}, functions: map[*ptx.Func]*function{}, constants: map[uint64]*vec{},
		shared:   []*ptx.Var{nil, {Name: "dynamic shared memory", Align: 16}},
		codeBase: d.Memory.reserve(uint64(len(source.Funcs))*codeStride, codeStride),
	}
	for i, f := range source.Funcs {
		fn := &function{Func: f, address: m.codeBase + uint64(i)*codeStride}
		if f.Body == nil {
			fn.builtin = builtins[f.Name]
		}
		m.functions[f] = fn
		m.table = append(m.table, fn)
	}
	if err := m.placeVariables(source.Vars); err != nil {
		return nil, err
	}
	for _, fn := range m.table {
		m.decode(fn)
	}
	paramLimit := maxParamBytes
	if source.Version >= largeParamVersion {
		paramLimit = largeParamBytes
	}
	for _, fn := range m.table {
		if !fn.Entry || fn.Body == nil {
			continue
		}
		k := &Kernel{Func: fn.Func, module: m, entry: fn, shared: map[int]bool{dynamicSlot: true}}
		k.StackBytes = k.survey(fn, map[*function]int{})
		if k.SharedBytes > maxStaticShared {
			return nil, fmt.Errorf("kernel %s uses too much shared memory (%d bytes)", k.Name, k.SharedBytes)
		}
		if k.ParamBytes > paramLimit {
			return nil, fmt.Errorf("kernel %s has too many bytes of parameters (%d)", k.Name, k.ParamBytes)
		}
		m.Kernels[k.Name] = k
	}
	return m, nil
}

func (m *Module) placeVariables(vars []*ptx.Var) error {
	constantBytes := 0
	for _, v := range vars {
		kind := Variable
		switch {
		case v.Space == ptx.Shared && v.Extern:
			dynamic := m.shared[dynamicSlot]
			dynamic.Align = max(dynamic.Align, v.Align)
			continue
		case v.Space == ptx.Shared:
			v.Align = max(v.Align, wordBytes)
			m.addresses[v] = uint64(len(m.shared)<<slotBits + v.Align)
			m.shared = append(m.shared, v)
			continue
		case v.Extern:
			continue
		case v.Managed:
			kind = Managed
		case v.Space == ptx.Const:
			kind = Constant
			if constantBytes = alignUp(constantBytes, v.Align) + v.Size; constantBytes > maxConstantBytes {
				return fmt.Errorf("the module uses too much constant memory at %s", v.Name)
			}
		}
		// LLVM may load all of an aligned vector of which a variable has the first elements.
		r := m.device.Memory.Allocate(m.device, kind, alignUp(max(v.Size, len(v.Init)*v.Type.Bits/8), min(v.Align, 16)), v.Align)
		if r == nil {
			return fmt.Errorf("no memory for %s", v.Name)
		}
		r.Name = v.Name
		m.Globals[v.Name], m.addresses[v] = r, r.Base
	}
	for _, v := range vars {
		if v.Space == ptx.Shared && v.Extern {
			m.addresses[v] = uint64(dynamicSlot<<slotBits + m.shared[dynamicSlot].Align)
		} else if r := m.Globals[v.Name]; r != nil {
			m.initialize(v, r.Data)
		}
	}
	return nil
}

func (m *Module) initialize(v *ptx.Var, data []byte) {
	clear(data)
	width := v.Type.Bits / 8
	for i, e := range v.Init {
		value := immediate(e.Operand, v.Type)
		if e.Form != ptx.Immediate {
			value = m.symbol(e.Operand, 0)
		}
		if e.Mask != 0 {
			value = value & e.Mask >> bits.TrailingZeros64(e.Mask)
		}
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], value)
		copy(data[i*width:], word[:width])
	}
}

// symbol returns the address of a function, or of a variable outside the frame in its own space.
func (m *Module) symbol(o ptx.Operand, line int) uint64 {
	if o.Form == ptx.Function {
		fn := m.defined(o, line)
		fn.escapes = true
		return fn.address
	}
	address, ok := m.addresses[o.Var]
	if !ok {
		panic(&ptx.Error{Line: line, Text: "unresolved extern variable " + o.Name})
	}
	return address + o.Value
}

func (m *Module) defined(o ptx.Operand, line int) *function {
	fn := m.functions[o.Func]
	if fn.Body == nil && fn.builtin == nil {
		panic(&ptx.Error{Line: line, Text: "unresolved extern function " + o.Name})
	}
	return fn
}

// survey adds what fn and its callees use to the kernel, and returns the stack that they need.
func (k *Kernel) survey(fn *function, seen map[*function]int) int {
	if depth, ok := seen[fn]; ok {
		return depth
	}
	seen[fn] = 0
	k.UsesHeap = k.UsesHeap || fn.builtin != nil && fn.Name == "malloc"
	for _, slot := range fn.shared {
		if v := k.module.shared[slot]; !k.shared[slot] {
			k.shared[slot] = true
			k.SharedBytes = alignUp(k.SharedBytes, v.Align) + v.Size
		}
	}
	deepest := 0
	for _, callee := range fn.callees {
		deepest = max(deepest, k.survey(callee, seen))
	}
	if fn.indirect {
		for _, callee := range k.module.table {
			if callee.escapes && !callee.Entry {
				deepest = max(deepest, k.survey(callee, seen))
			}
		}
	}
	seen[fn] = fn.FrameBytes + fn.FrameAlign + callBytes + deepest
	return seen[fn]
}
