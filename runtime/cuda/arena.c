// Gives the device's kernels their arena (runtime/device/nvptx/arena.c) when the first one is launched, and a
// larger one when a launch is known to need it.
#include "gpu.h"

enum { MIN_ROWS = 4, MAX_ROWS = UINT32_MAX / 64 };

accord_status accord_gpu_want_arena(accord_device *device, CUmodule module) {
  gpu *g = gpu_of(device);
  CUdeviceptr record;
  size_t bytes;
  TRY(CU(device, cuModuleGetGlobal, &record, &bytes, module, ACCORD_ARENA_SYMBOL));
  pthread_mutex_lock(&g->arena.lock);
  APPEND(g->arena.records, g->arena.record_count) = record;
  g->arena.wanted = true;
  pthread_mutex_unlock(&g->arena.lock);
  return ACCORD_OK;
}

// What the user asks for must be had. The usual size shrinks to what the device has left.
static accord_status replace(accord_device *device, size_t bytes, bool asked) {
  accord_arena *a = &gpu_of(device)->arena.current;
  if (a->start)
    TRY(accord_gpu_release(device, ACCORD_MEMORY_DEVICE, a->start));
  *a = (accord_arena){0};
  size_t available;
  TRY(accord_gpu_free_memory(device, &available));
  size_t rows = MIN(MAX((asked ? bytes : MIN(bytes, available / 2)) / ACCORD_ARENA_ROW, MIN_ROWS), MAX_ROWS);
  void *start;
  accord_status status =
      accord_gpu_allocate(device, ACCORD_MEMORY_DEVICE, rows * (ACCORD_ARENA_ROW + 8) + 8, &start);
  if (status)
    return accord_gpu_advise(status, "the device refuses %zu bytes for private data; %s",
                             rows * ACCORD_ARENA_ROW,
                             asked ? "set ACCORD_CUDA_ARENASIZE lower" : "map less data");
  *a = (accord_arena){start, (uint64_t *)((char *)start + rows * ACCORD_ARENA_ROW), rows};
  return accord_gpu_fill(device, a->taken, "", 1, 8 * (rows + 1), NULL);
}

accord_status accord_gpu_fit_arena(accord_device *device, size_t gang_bytes) {
  gpu *g = gpu_of(device);
  bool asked;
  size_t bytes = accord_arena_bytes(&device->properties, gang_bytes, &asked);
  if (bytes > g->arena.planned) {
    g->arena.told = 0;
    TRY(replace(device, bytes, asked));
    g->arena.planned = bytes;
  }
  if (g->arena.told == g->arena.record_count)
    return ACCORD_OK;
  for (; g->arena.told < g->arena.record_count; g->arena.told++)
    TRY(CU(device, cuMemcpyHtoDAsync, g->arena.records[g->arena.told], &g->arena.current,
           sizeof g->arena.current, NULL));
  return CU(device, cuStreamSynchronize, NULL);
}
