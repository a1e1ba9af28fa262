// Device memory. What the program allocates itself (acc_malloc, and CUDA Fortran's device, managed and pinned
// data) is recorded, in one table, as all devices share one address space.
#include "internal.h"

typedef struct block {
  range range;
  accord_device *device;
  accord_memory kind;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static range_map blocks;

static accord_status allocate(accord_device *base, accord_memory kind, size_t bytes, void **address) {
  accord_status status = base->plugin->allocate(base, kind, bytes, address);
  if (status != ACCORD_OUT_OF_MEMORY)
    return status;
  accord_reap(device_of(base), true);
  return base->plugin->allocate(base, kind, bytes, address);
}

void *accord_borrow(accord_device *base, const accord_site *site, size_t bytes) {
  void *address;
  accord_status status = allocate(base, ACCORD_MEMORY_POOLED, bytes, &address);
  size_t available;
  if (status == ACCORD_OUT_OF_MEMORY && !base->plugin->free_memory(base, &available)) {
    bool named = site && *site->text;
    accord_fail(site, "out of memory on device %d: %s%s%s needs %zu bytes, and %zu of %zu are free",
                base->number, named ? "'" : "", named ? site->text : "the data", named ? "'" : "", bytes,
                available, base->properties.memory);
  }
  accord_require(base, site, status, "allocate device memory");
  return address;
}

accord_status accord_allocate(accord_device *base, accord_memory kind, size_t bytes, void **address) {
  bytes = MAX(bytes, 1); // an empty array is still allocated
  accord_status status = allocate(base, kind, bytes, address);
  if (status)
    return status;
  block *b = accord_new(sizeof *b);
  *b = (block){bytes_at(*address, bytes), base, kind};
  pthread_mutex_lock(&lock);
  // Another library may have freed one of these behind our back, and the address come round again.
  for (block *stale; (stale = accord_ranges_find(&blocks, b->range)); free(stale))
    accord_ranges_remove(&blocks, &stale->range);
  accord_ranges_insert(&blocks, &b->range);
  pthread_mutex_unlock(&lock);
  NOTIFY(NOTIFY_ALLOCATIONS, device_of(base), NULL, "alloc CUDA data", " bytes=%zu", bytes);
  return ACCORD_OK;
}

accord_status accord_release(void *address) {
  if (!address)
    return ACCORD_INVALID_VALUE;
  pthread_mutex_lock(&lock);
  block *b = accord_ranges_find(&blocks, bytes_at(address, 1));
  bool live = b && b->range.start == address;
  if (live)
    accord_ranges_remove(&blocks, &b->range);
  pthread_mutex_unlock(&lock);
  if (!live)
    return ACCORD_INVALID_VALUE;
  NOTIFY(NOTIFY_ALLOCATIONS, device_of(b->device), NULL, "free CUDA data", " bytes=%td",
         b->range.end - b->range.start);
  if (b->kind == ACCORD_MEMORY_PINNED)
    accord_note_release(b->range);
  accord_status status = b->device->plugin->release(b->device, b->kind, address);
  free(b);
  return status;
}

int accord_memory_kind(const void *address) {
  if (!address)
    return -1;
  pthread_mutex_lock(&lock);
  block *b = accord_ranges_find(&blocks, bytes_at(address, 1));
  int kind = b ? (int)b->kind : -1;
  pthread_mutex_unlock(&lock);
  return kind;
}

bool accord_is_device_memory(const void *address) {
  int kind = accord_memory_kind(address);
  return kind >= 0 && kind != ACCORD_MEMORY_PINNED;
}
