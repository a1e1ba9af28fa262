// The ring into which kernels print (accord_output). The driver's printf would drop text in silence: the
// oldest when its buffer is full, and all of it when a kernel stops.
#include "gpu.h"
#include <stdio.h>

enum { MIN_WORDS = 32 };

static accord_status new_ring(accord_device *device) {
  gpu *g = gpu_of(device);
  accord_output fresh = {.capacity = MAX((g->output.bytes + 7) / 8, MIN_WORDS)};
  size_t bytes = 8 * (fresh.capacity + 1);
  accord_status status = accord_gpu_allocate(device, ACCORD_MEMORY_PINNED, bytes, (void **)&fresh.ring);
  if (status)
    return accord_gpu_advise(status,
                             "the driver refuses %zu bytes for what kernels print; set "
                             "ACCORD_CUDA_PRINTFIFOSIZE lower",
                             g->output.bytes);
  memset(fresh.ring, 0, bytes);
  TRY(CU(device, cuCtxSynchronize));
  TRY(CU(device, cuMemcpyHtoDAsync, (CUdeviceptr)g->output.on_device, &fresh, sizeof fresh, NULL));
  TRY(CU(device, cuStreamSynchronize, NULL));
  pthread_mutex_lock(&g->output.lock);
  uint64_t *old = g->output.shared.ring;
  g->output.shared = fresh;
  g->output.wanted = true;
  pthread_mutex_unlock(&g->output.lock);
  return old ? CU(device, cuMemFreeHost, old) : ACCORD_OK;
}

accord_status accord_gpu_resize_output(accord_device *device, size_t bytes) {
  gpu *g = gpu_of(device);
  size_t before = g->output.bytes;
  g->output.bytes = bytes;
  accord_status status = g->output.wanted && bytes != before ? new_ring(device) : ACCORD_OK;
  if (status)
    g->output.bytes = before;
  return status;
}

accord_status accord_gpu_want_output(accord_device *device, CUmodule module) {
  gpu *g = gpu_of(device);
  if (!g->output.wanted) {
    TRY(accord_gpu_allocate(device, ACCORD_MEMORY_DEVICE, sizeof(accord_output),
                            (void **)&g->output.on_device));
    TRY(new_ring(device));
  }
  CUdeviceptr pointer;
  size_t bytes;
  TRY(CU(device, cuModuleGetGlobal, &pointer, &bytes, module, ACCORD_OUTPUT_SYMBOL));
  TRY(CU(device, cuMemcpyHtoDAsync, pointer, &g->output.on_device, sizeof g->output.on_device, NULL));
  return CU(device, cuStreamSynchronize, NULL);
}

void accord_gpu_deliver(gpu *g, bool faulted) {
  pthread_mutex_lock(&g->output.lock);
  uint64_t *ring = g->output.shared.ring, capacity = g->output.shared.capacity;
  uint64_t start = ring[capacity], next = start;
  while (next < start + capacity) {
    uint64_t head = __atomic_load_n(&ring[next % capacity], __ATOMIC_ACQUIRE);
    if (!head && !faulted)
      break;
    ring[next++ % capacity] = 0;
    for (int64_t left = head & 0xff ? 0 : head >> 8; left > 0; left -= 8) {
      fwrite(&ring[next % capacity], 1, MIN(left, 8), stdout);
      ring[next++ % capacity] = 0;
    }
  }
  if (next != start) {
    __atomic_store_n(&ring[capacity], next, __ATOMIC_RELEASE);
    fflush(stdout);
  }
  pthread_mutex_unlock(&g->output.lock);
}
