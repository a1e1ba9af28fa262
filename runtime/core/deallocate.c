// The link sends every free() of the program and of flang's runtime here. The runtime's own go to
// accord_free.
#undef free
#include "internal.h"
#include <malloc.h>

void (*accord_before_free)(void *address, size_t bytes);

void accord_observe_frees(void (*observe)(void *address, size_t bytes)) {
  accord_before_free = observe;
  accord_watching = true;
}

void __real_free(void *address) __attribute__((weak));
void accord_free(void *address) { (__real_free ? __real_free : free)(address); }

static inline void deallocate(void *address, void (*plainly)(void *)) {
  enum { DEVICE_ALIGNMENT = 256 };
  // MOVE_ALLOC and argument association bring managed and pinned memory to code that knows nothing of it.
  if (!((uintptr_t)address % DEVICE_ALIGNMENT) &&
      (!address || accord_release(address) != ACCORD_INVALID_VALUE))
    return;
  if (atomic_load_explicit(&accord_watching, memory_order_relaxed)) {
    size_t bytes = malloc_usable_size(address);
    if (accord_before_free)
      accord_before_free(address, bytes);
    if (atomic_load_explicit(&accord_program_pins, memory_order_relaxed))
      accord_unpin_within(bytes_at(address, bytes));
    if (may_be_watched(address, bytes))
      accord_note_release(bytes_at(address, bytes));
  }
  plainly(address);
}

void accord_deallocate(void *address) { deallocate(address, accord_free); }

__attribute__((visibility("hidden"))) void __wrap_free(void *address) { deallocate(address, __real_free); }
