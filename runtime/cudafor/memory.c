// Device, managed and pinned memory. A table of what was allocated lets any address be released, whoever
// allocated it, and flang's runtime reaches the same memory through its table of allocators.
#include "core/internal.h"
#include "cudafor.h"
#include "flang.h"

typedef struct allocation {
  range range;
  accord_device *owner; // NULL for a global, which is here only for its stream
  accord_memory kind;
  int64_t stream;
} allocation;

static range_map allocations;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic size_t allocation_count; // lets a program with none release without the lock
static _Atomic bool has_tied_streams;

static void add(allocation entry) {
  allocation *a = accord_new(sizeof *a);
  *a = entry;
  accord_ranges_insert(&allocations, &a->range);
  allocation_count++;
}

accord_status accord_cuf_obtain(int64_t space, size_t bytes, void **address) {
  WITH_DEVICE(d);
  bytes = bytes ? bytes : 1;
  if (space == ACCORD_CUF_IMPLICIT && d->plugin->shares_memory)
    return (*address = malloc(bytes)) ? ACCORD_OK : ACCORD_OUT_OF_MEMORY;
  accord_memory kind = space == ACCORD_CUF_PINNED   ? ACCORD_MEMORY_PINNED
                       : space == ACCORD_CUF_DEVICE ? ACCORD_MEMORY_DEVICE
                                                    : ACCORD_MEMORY_MANAGED;
  TRY(accord_allocate(d, kind, bytes, address));
  pthread_mutex_lock(&table_lock);
  add((allocation){bytes_at(*address, bytes), d, kind, ACCORD_UNSET});
  pthread_mutex_unlock(&table_lock);
  return ACCORD_OK;
}

// The allocation that starts at `address`, with the table locked.
static allocation *starting_at(const void *address) {
  allocation *a = accord_ranges_find(&allocations, bytes_at(address, 1));
  return a && a->owner && a->range.start == address ? a : NULL;
}

bool accord_cuf_owns(const void *address) {
  pthread_mutex_lock(&table_lock);
  bool found = starting_at(address);
  pthread_mutex_unlock(&table_lock);
  return found;
}

void accord_cuf_release(void *address) {
  allocation *a = NULL;
  if (address && allocation_count) {
    pthread_mutex_lock(&table_lock);
    if ((a = starting_at(address))) {
      accord_ranges_remove(&allocations, &a->range);
      allocation_count--;
    }
    pthread_mutex_unlock(&table_lock);
  }
  if (!a) {
    accord_deallocate(address);
    return;
  }
  accord_cuf_note(accord_release(address));
  free(a);
}

void *accord_cuf_new(const accord_site *site, int64_t space, int64_t bytes) {
  accord_device *d = accord_current_device(site);
  void *address = NULL;
  accord_require(d, site, accord_cuf_obtain(space, bytes > 0 ? bytes : 0, &address),
                 "allocate device memory");
  return address;
}

void *accord_cuf_new_implicit(int64_t bytes) { return accord_cuf_new(NULL, ACCORD_CUF_IMPLICIT, bytes); }

int64_t accord_cuf_stream_of(const void *address) {
  if (!has_tied_streams)
    return ACCORD_UNSET;
  pthread_mutex_lock(&table_lock);
  allocation *a = accord_ranges_find(&allocations, bytes_at(address, 1));
  int64_t stream = a ? a->stream : ACCORD_UNSET;
  pthread_mutex_unlock(&table_lock);
  return stream;
}

void accord_cuf_tie_stream(void *address, size_t bytes, int64_t stream) {
  pthread_mutex_lock(&table_lock);
  allocation *a = accord_ranges_find(&allocations, bytes_at(address, bytes));
  if (a)
    a->stream = stream;
  else
    add((allocation){.range = bytes_at(address, bytes), .stream = stream});
  has_tied_streams = true;
  pthread_mutex_unlock(&table_lock);
}

static void untie(void *item, void *stream) {
  allocation *a = item;
  if (a->stream == *(int64_t *)stream)
    a->stream = ACCORD_UNSET;
}

void accord_cuf_untie_stream(int64_t stream) {
  if (!has_tied_streams)
    return;
  pthread_mutex_lock(&table_lock);
  accord_ranges_each(&allocations, EVERYWHERE, untie, &stream);
  pthread_mutex_unlock(&table_lock);
}

static void *or_null(int64_t space, size_t bytes) {
  void *address = NULL;
  accord_current_device(NULL); // a missing device is not a lack of memory
  return accord_cuf_obtain(space, bytes, &address) ? NULL : address;
}

static void *new_pinned(size_t bytes) {
  void *address = or_null(ACCORD_CUF_PINNED, bytes);
  return address ? address : malloc(bytes);
}
static void *new_device(size_t bytes) { return or_null(ACCORD_CUF_DEVICE, bytes); }
static void *new_managed(size_t bytes) { return or_null(ACCORD_CUF_MANAGED, bytes); }
static void *new_implicit(size_t bytes) { return or_null(ACCORD_CUF_IMPLICIT, bytes); }

__attribute__((constructor(101))) static void install_allocators(void) {
  flang_allocators[ACCORD_CUF_PINNED].allocate = new_pinned;
  flang_allocators[ACCORD_CUF_DEVICE].allocate = new_device;
  flang_allocators[ACCORD_CUF_MANAGED].allocate = new_managed;
  flang_allocators[ACCORD_CUF_IMPLICIT].allocate = new_implicit;
  // Inline code makes descriptors that name the first entry whatever their memory is.
  for (int space = ACCORD_CUF_HOST; space <= ACCORD_CUF_IMPLICIT; space++)
    flang_allocators[space].release = accord_cuf_release;
}

// flang's `main` calls this. There is nothing left to do by then, as a device opens at its first use.
void _FortranACUFInit(void) {}
