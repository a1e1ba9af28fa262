package main

import "C"

import (
	"maps"

	"accord/tools/ptxsim/sim"
)

// context is a device's primary context.
type context struct {
	number   int
	retained int
	device   *sim.Device
	fault    result // sticks until the context is reset
	used     int    // bytes allocated

	legacy  *stream
	streams []*stream // with the legacy one, and destroyed ones that still have work
	// hostWrites counts the copies to pageable memory that have not run yet.
	hostWrites int

	printfLimit int
	heapFixed   bool
	output      []byte // printed by kernels, and not yet flushed
}

// owned is what every object behind a handle has.
type owned struct{ context *context }

func (o owned) owner() *context { return o.context }

type object interface{ owner() *context }

// Handles are never used again. Those of contexts come first, and stay.
const contextHandles, objectHandles = 0x1000, 0x10000

var (
	objects    = map[uint64]object{}
	nextHandle = uint64(objectHandles)
)

func newHandle(o object) uint64 {
	nextHandle += 16
	objects[nextHandle] = o
	return nextHandle
}

// anywhere returns the object of a handle, from any context.
func anywhere[T object](handle uint64) T {
	o, ok := objects[handle].(T)
	if !ok {
		refuse(invalidHandle, "%#x is not a live %T", handle, o)
	}
	return o
}

// within returns the object of a handle, which must belong to c.
func within[T object](c *context, handle uint64) T {
	o := anywhere[T](handle)
	if o.owner() != c {
		refuse(invalidHandle, "the %T belongs to device %d, and device %d is current", o, o.owner().number, c.number)
	}
	return o
}

func (c *context) reset() {
	if c.device != nil {
		memory.FreeAll(c.device)
	}
	maps.DeleteFunc(objects, func(_ uint64, o object) bool { return o.owner() == c })
	for _, s := range c.streams {
		s.done, s.queue = s.end().count, nil
	}
	*c = context{number: c.number, retained: c.retained, printfLimit: 1 << 20}
	c.device = &sim.Device{Memory: memory, StackLimit: 1 << 10, HeapLimit: 8 << 20, Printf: format}
	c.legacy = c.newStream(true)
}

func (c *context) check() {
	if c.fault != success {
		answer(c.fault)
	}
}

func current() *context {
	if handle := *currentHandle(); handle != 0 {
		return contexts[handle-contextHandles]
	}
	return nil
}

//export cuDevicePrimaryCtxRetain
func cuDevicePrimaryCtxRetain(handle *uint64, device int32) int32 {
	return initialized(func() {
		c := primary(device)
		put(handle, contextHandles+uint64(c.number))
		c.retained++
	})
}

//export cuDevicePrimaryCtxRelease_v2
func cuDevicePrimaryCtxRelease_v2(device int32) int32 {
	return initialized(func() {
		c := primary(device)
		if c.retained == 0 {
			refuse(invalidContext, "the context is not retained")
		}
		if c.retained--; c.retained == 0 {
			c.reset()
		}
	})
}

//export cuCtxGetCurrent
func cuCtxGetCurrent(handle *uint64) int32 {
	return initialized(func() { put(handle, *currentHandle()) })
}

//export cuCtxSetCurrent
func cuCtxSetCurrent(handle uint64) int32 {
	return initialized(func() {
		if handle != 0 && handle-contextHandles >= uint64(len(contexts)) {
			refuse(invalidContext, "%#x is not a context", handle)
		}
		*currentHandle() = handle
	})
}

//export cuCtxSynchronize
func cuCtxSynchronize() int32 { return inContext((*context).synchronize) }

// The values of CUlimit.
const (
	stackSizeLimit = iota
	printfSizeLimit
	heapSizeLimit
)

func (c *context) limit(which int32) *int {
	switch which {
	case stackSizeLimit:
		return &c.device.StackLimit
	case printfSizeLimit:
		return &c.printfLimit
	case heapSizeLimit:
		return &c.device.HeapLimit
	}
	refuse(invalidValue, "there is no limit %d", which)
	return nil
}

//export cuCtxGetLimit
func cuCtxGetLimit(value *uint64, which int32) int32 {
	return inContext(func(c *context) { put(value, uint64(*c.limit(which))) })
}

//export cuCtxSetLimit
func cuCtxSetLimit(which int32, value uint64) int32 {
	return inContext(func(c *context) {
		limit, needed := c.limit(which), value
		switch {
		case which == heapSizeLimit && c.heapFixed:
			refuse(invalidValue, "a kernel that uses the heap has been launched")
		case which == stackSizeLimit && value > maxLocalBytes:
			refuse(invalidValue, "a thread has at most %d bytes of stack", maxLocalBytes)
		case which == stackSizeLimit:
			needed *= uint64(card.multiprocessors * maxResidentThreads)
		}
		if needed > uint64(card.memory-c.used) {
			answer(outOfMemory)
		}
		c.synchronize()
		*limit = int(value)
	})
}
