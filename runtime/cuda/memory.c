// The GPU's memory. cuMemAlloc is slow and cuMemFree waits for the device, so the blocks of data clauses go
// into a pool when they are released, and serve the next request of their size.
#include "gpu.h"

enum { PAGE = 2 << 20, MAX_PITCH = INT32_MAX };

typedef struct size_class {
  range key; // the size, as a range of one
  void **spare;
  size_t count;
} size_class;

// Eight sizes to each doubling, so that sizes which vary a little still meet; but never more than the driver
// would round up itself.
static size_t rounded(size_t bytes) {
  size_t step = MIN(MAX((size_t)1 << (63 - __builtin_clzll(bytes)) >> 3, 256), PAGE);
  return bytes > SIZE_MAX - step ? bytes : (bytes + step - 1) / step * step;
}

static size_class *class_of(gpu *g, size_t bytes) {
  range key = {(char *)(bytes - 1), (char *)bytes};
  size_class *c = accord_ranges_find(&g->spare_by_size, key);
  if (!c) {
    c = accord_new(sizeof *c);
    c->key = key;
    accord_ranges_insert(&g->spare_by_size, &c->key);
  }
  return c;
}

static void take_spares(void *item, void *context) {
  for (size_class *c = item, *taken = context; c->count;)
    APPEND(taken->spare, taken->count) = c->spare[--c->count];
}

accord_status accord_gpu_trim(accord_device *device) {
  gpu *g = gpu_of(device);
  size_class taken = {0};
  pthread_mutex_lock(&g->lock);
  accord_ranges_each(&g->spare_by_size, EVERYWHERE, take_spares, &taken);
  g->spare_bytes = 0;
  pthread_mutex_unlock(&g->lock);
  accord_status status = ACCORD_OK;
  for (size_t i = 0; i < taken.count; i++) {
    accord_forget_memory(taken.spare[i]);
    status = status ?: CU(device, cuMemFree, (CUdeviceptr)taken.spare[i]);
  }
  free(taken.spare);
  return status;
}

static accord_status allocate_fresh(accord_device *device, size_t bytes, void **address) {
  CUdeviceptr memory = 0;
  accord_status status = CU(device, cuMemAlloc, &memory, bytes);
  if (status == ACCORD_OUT_OF_MEMORY)
    status = accord_gpu_trim(device) ?: CU(device, cuMemAlloc, &memory, bytes);
  *address = (void *)memory;
  return status;
}

static accord_status allocate_pooled(accord_device *device, size_t bytes, void **address) {
  gpu *g = gpu_of(device);
  bytes = rounded(bytes);
  pthread_mutex_lock(&g->lock);
  size_class *c = class_of(g, bytes);
  bool found = c->count;
  if (found) {
    *address = c->spare[--c->count];
    g->spare_bytes -= bytes;
  }
  pthread_mutex_unlock(&g->lock);
  if (found)
    return ACCORD_OK;
  TRY(allocate_fresh(device, bytes, address));
  accord_record_memory(device, ACCORD_MEMORY_POOLED, *address, bytes);
  return ACCORD_OK;
}

static accord_status release_pooled(accord_device *device, void *address) {
  gpu *g = gpu_of(device);
  accord_allocation block = accord_allocation_at(address, 1);
  if (block.kind != ACCORD_MEMORY_POOLED)
    return ACCORD_INVALID_VALUE;
  pthread_mutex_lock(&g->lock);
  size_class *c = class_of(g, block.end - block.start);
  APPEND(c->spare, c->count) = address;
  g->spare_bytes += block.end - block.start;
  // Other libraries and other processes cannot ask the pool for its memory, so it does not keep too much.
  bool hoarding = g->spare_bytes > device->properties.memory / 4;
  pthread_mutex_unlock(&g->lock);
  return hoarding ? accord_gpu_trim(device) : ACCORD_OK;
}

accord_status accord_gpu_allocate(accord_device *device, accord_memory kind, size_t bytes, void **address) {
  bytes = MAX(bytes, 1);
  if (kind == ACCORD_MEMORY_PINNED)
    return CU(device, cuMemHostAlloc, address, bytes, MEMHOSTALLOC_PORTABLE | MEMHOSTALLOC_DEVICEMAP);
  if (kind == ACCORD_MEMORY_MANAGED) {
    CUdeviceptr memory;
    TRY(CU(device, cuMemAllocManaged, &memory, bytes, MEM_ATTACH_GLOBAL));
    *address = (void *)memory;
    return ACCORD_OK;
  }
  return (kind == ACCORD_MEMORY_POOLED && gpu_of(device)->pooling ? allocate_pooled
                                                                  : allocate_fresh)(device, bytes, address);
}

accord_status accord_gpu_release(accord_device *device, accord_memory kind, void *address) {
  if (kind == ACCORD_MEMORY_POOLED && gpu_of(device)->pooling)
    return release_pooled(device, address);
  if (kind != ACCORD_MEMORY_POOLED) // the driver need not wait for streams that do not block
    TRY(CU(device, cuCtxSynchronize));
  return kind == ACCORD_MEMORY_PINNED ? CU(device, cuMemFreeHost, address)
                                      : CU(device, cuMemFree, (CUdeviceptr)address);
}

accord_status accord_gpu_free_memory(accord_device *device, size_t *bytes) {
  gpu *g = gpu_of(device);
  size_t total;
  TRY(CU(device, cuMemGetInfo, bytes, &total));
  pthread_mutex_lock(&g->lock);
  *bytes += g->spare_bytes;
  pthread_mutex_unlock(&g->lock);
  return ACCORD_OK;
}

static accord_status copy_run(accord_device *device, char *to, const char *from, size_t bytes,
                              accord_direction direction, CUstream stream) {
  switch (direction) {
  case ACCORD_TO_DEVICE:
    return CU(device, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, stream);
  case ACCORD_TO_HOST:
    return CU(device, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, stream);
  default: // by address, which also serves two devices
    return CU(device, cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
  }
}

static struct copy_side side(const void *address, size_t pitch, accord_direction direction,
                             accord_direction on_host) {
  int type = direction == ACCORD_BY_ADDRESS                             ? MEMORYTYPE_UNIFIED
             : direction == on_host || direction == ACCORD_HOST_TO_HOST ? MEMORYTYPE_HOST
                                                                        : MEMORYTYPE_DEVICE;
  return (struct copy_side){
      .memory_type = type, .host = address, .device = (CUdeviceptr)address, .pitch = pitch};
}

accord_status accord_gpu_copy(accord_device *device, const accord_copy *c, accord_stream stream) {
  if (!c->bytes)
    return ACCORD_OK;
  if (c->rows > 1 && MAX(c->to_pitch, c->from_pitch) <= MAX_PITCH &&
      MIN(c->to_pitch, c->from_pitch) >= c->bytes) {
    struct copy_2d plane = {side(c->from, c->from_pitch, c->direction, ACCORD_TO_DEVICE),
                            side(c->to, c->to_pitch, c->direction, ACCORD_TO_HOST), c->bytes, c->rows};
    // Within a device, the driver may refuse pitches that cuMemAllocPitch did not give.
    accord_status status = CU(device, cuMemcpy2DAsync, &plane, stream);
    if (status != ACCORD_INVALID_VALUE)
      return status;
  }
  for (size_t row = 0; row < c->rows; row++)
    TRY(copy_run(device, (char *)c->to + row * c->to_pitch, (const char *)c->from + row * c->from_pitch,
                 c->bytes, c->direction, stream));
  return ACCORD_OK;
}

accord_status accord_gpu_fill(accord_device *device, void *to, const void *value, size_t width, size_t count,
                              accord_stream stream) {
  const unsigned char *bytes = value;
  CUdeviceptr start = (CUdeviceptr)to;
  if (!count)
    return ACCORD_OK;
  // A value that repeats, as zero does, is stored as more of a narrower one.
  for (; width > 1 && !memcmp(bytes, bytes + width / 2, width / 2); count *= 2)
    width /= 2;
  unsigned words[4] = {0};
  memcpy(words, value, width);
  if (width == 1)
    return CU(device, cuMemsetD8Async, start, *bytes, count, stream);
  if (width == 2)
    return CU(device, cuMemsetD16Async, start, words[0], count, stream);
  if (width == 4)
    return CU(device, cuMemsetD32Async, start, words[0], count, stream);
  for (size_t i = 0; i < width / 4; i++) // each word of the value is a column, and each element a row
    TRY(CU(device, cuMemsetD2D32Async, start + 4 * i, width, words[i], 1, count, stream));
  return ACCORD_OK;
}
