// The arena of the check device. A team's piece is a block of its own, so that its bounds, unset elements and
// races are seen. A thread's comes from the heap, which is not checked.
#include "check/internal.h"

size_t accord_check_arena_limit;

void *accord_check_take(const accord_site *site, size_t bytes, bool shared) {
  if (bytes > accord_check_arena_limit)
    return NULL;
  if (!shared)
    return accord_check_heap_allocate(MAX(bytes, 1));
  block *b = accord_check_allocate(SHARED_MEMORY, MAX(bytes, 1));
  if (!b)
    return NULL;
  b->site = site;
  return b->start;
}

void accord_check_give_shared(void *address) { accord_check_release(block_near(address)); }
