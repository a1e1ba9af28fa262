package main

import "C"

import (
	"slices"

	"accord/tools/ptxsim/sim"
)

const allocationAlign = 256

// The values of CUmemorytype.
const (
	hostMemory    = 1
	deviceMemory  = 2
	unifiedMemory = 4
)

func (c *context) allocate(kind sim.Kind, size uint64) uint64 {
	if size == 0 {
		refuse(invalidValue, "zero bytes")
	}
	room := card.memory
	if kind == sim.Allocated {
		room -= c.used
	}
	if size > uint64(room) {
		answer(outOfMemory)
	}
	r := memory.Allocate(c.device, kind, int(size), allocationAlign)
	if r == nil {
		answer(outOfMemory)
	}
	if kind == sim.Allocated {
		c.used += int(size)
	}
	return r.Base
}

func contextOf(r *sim.Region) *context {
	return contexts[slices.IndexFunc(contexts, func(c *context) bool { return c.device == r.Device })]
}

// release frees an allocation of one of the kinds, once its device is idle.
func release(address uint64, kinds ...sim.Kind) {
	r := memory.Find(address)
	if r == nil || r.Base != address || r.Name != "" || !slices.Contains(kinds, r.Kind) {
		refuse(invalidValue, "%#x is not the start of a live allocation of this kind", address)
	}
	c := contextOf(r)
	c.synchronize()
	if r.Kind == sim.Allocated {
		c.used -= len(r.Data)
	}
	memory.Free(r)
}

//export cuMemAlloc_v2
func cuMemAlloc_v2(address *uint64, size uint64) int32 {
	return inContext(func(c *context) { put(address, c.allocate(sim.Allocated, size)) })
}

//export cuMemAllocManaged
func cuMemAllocManaged(address *uint64, size uint64, flags uint32) int32 {
	return inContext(func(c *context) {
		if flags != 1 && flags != 2 {
			refuse(invalidValue, "flags must be CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST")
		}
		put(address, c.allocate(sim.Managed, size))
	})
}

//export cuMemHostAlloc
func cuMemHostAlloc(address *uint64, size uint64, flags uint32) int32 {
	return inContext(func(c *context) {
		if flags > 7 {
			refuse(invalidValue, "unknown flags %#x", flags)
		}
		put(address, c.allocate(sim.Pinned, size))
	})
}

//export cuMemFree_v2
func cuMemFree_v2(address uint64) int32 {
	return inContext(func(*context) { release(address, sim.Allocated, sim.Managed) })
}

//export cuMemFreeHost
func cuMemFreeHost(address uint64) int32 {
	return inContext(func(*context) { release(address, sim.Pinned) })
}

//export cuMemGetInfo_v2
func cuMemGetInfo_v2(free, total *uint64) int32 {
	return inContext(func(c *context) {
		put(free, uint64(card.memory-c.used))
		put(total, uint64(card.memory))
	})
}
