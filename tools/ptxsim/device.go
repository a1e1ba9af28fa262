package main

import "C"

const (
	warpSize            = 32
	maxBlockThreads     = 1024
	maxResidentThreads  = 2048
	maxResidentBlocks   = 32
	registersPerSM      = 64 << 10
	standardSharedBytes = 48 << 10
	optInSharedBytes    = 96 << 10
	sharedUnit          = 128
	maxLocalBytes       = 512 << 10
	maxPitch            = 1<<31 - 1
	pitchAlign          = 512
	lastAttribute       = 147
)

var (
	maxBlock = [3]int{1024, 1024, 64}
	maxGrid  = [3]int{1<<31 - 1, 65535, 65535}
)

// attributes returns each CUdevice_attribute that is not zero, by its number.
func attributes(number int) map[int32]int {
	return map[int32]int{
		1: maxBlockThreads, 2: maxBlock[0], 3: maxBlock[1], 4: maxBlock[2], 5: maxGrid[0], 6: maxGrid[1], 7: maxGrid[2],
		8:  standardSharedBytes,  // MAX_SHARED_MEMORY_PER_BLOCK
		9:  64 << 10,             // TOTAL_CONSTANT_MEMORY
		10: warpSize,             // WARP_SIZE
		11: maxPitch,             // MAX_PITCH
		12: registersPerSM,       // MAX_REGISTERS_PER_BLOCK
		13: 1_000_000,            // CLOCK_RATE
		14: pitchAlign,           // TEXTURE_ALIGNMENT
		15: 1,                    // GPU_OVERLAP
		16: card.multiprocessors, // MULTIPROCESSOR_COUNT
		19: 1,                    // CAN_MAP_HOST_MEMORY
		31: 1,                    // CONCURRENT_KERNELS
		33: number + 1,           // PCI_BUS_ID
		36: 1_000_000,            // MEMORY_CLOCK_RATE
		37: 128,                  // GLOBAL_MEMORY_BUS_WIDTH
		38: 1 << 20,              // L2_CACHE_SIZE
		39: maxResidentThreads,   // MAX_THREADS_PER_MULTIPROCESSOR
		40: 2,                    // ASYNC_ENGINE_COUNT
		41: 1,                    // UNIFIED_ADDRESSING
		75: card.capability / 10, // COMPUTE_CAPABILITY_MAJOR
		76: card.capability % 10, // COMPUTE_CAPABILITY_MINOR
		78: 1,                    // STREAM_PRIORITIES_SUPPORTED
		81: optInSharedBytes,     // MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
		82: registersPerSM,       // MAX_REGISTERS_PER_MULTIPROCESSOR
		83: 1,                    // MANAGED_MEMORY
		87: 2,                    // SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
		88: truth(card.pageable), // PAGEABLE_MEMORY_ACCESS
		89: 1,                    // CONCURRENT_MANAGED_ACCESS
		91: 1,                    // CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
		95: 1,                    // COOPERATIVE_LAUNCH
		97: optInSharedBytes,     // MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
		99: 1,                    // HOST_REGISTER_SUPPORTED

		106: maxResidentBlocks, // MAX_BLOCKS_PER_MULTIPROCESSOR
		115: 1,                 // MEMORY_POOLS_SUPPORTED
	}
}

func truth(b bool) int {
	if b {
		return 1
	}
	return 0
}

// primary returns the context of a device.
func primary(device int32) *context {
	if device < 0 || int(device) >= len(contexts) {
		answer(invalidDevice)
	}
	return contexts[device]
}

//export cuDeviceGetCount
func cuDeviceGetCount(count *int32) int32 {
	return initialized(func() { put(count, int32(len(contexts))) })
}

//export cuDeviceGet
func cuDeviceGet(device *int32, ordinal int32) int32 {
	return initialized(func() { put(device, int32(primary(ordinal).number)) })
}

//export cuDeviceGetName
func cuDeviceGetName(name uint64, size, device int32) int32 {
	return initialized(func() {
		primary(device)
		putString(hostBytes(name, int(size)), "ptxsim")
	})
}

//export cuDeviceGetAttribute
func cuDeviceGetAttribute(value *int32, attribute, device int32) int32 {
	return initialized(func() {
		if attribute < 1 || attribute > lastAttribute {
			answer(invalidValue)
		}
		put(value, int32(attributes(primary(device).number)[attribute]))
	})
}

//export cuDeviceTotalMem_v2
func cuDeviceTotalMem_v2(bytes *uint64, device int32) int32 {
	return initialized(func() {
		primary(device)
		put(bytes, uint64(card.memory))
	})
}
