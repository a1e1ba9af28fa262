// Asks Linux for huge pages under large arrays. Loops that stream through memory then miss the TLB less, and
// many distributions give such pages only to those who ask. The link routes the program's malloc here.
#include "core/host.h"
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *__real_malloc(size_t bytes);

static __attribute__((noinline)) void *allocate_large(size_t bytes) {
  void *memory = __real_malloc(bytes);
  if (memory && accord_number("ACCORD_HUGE_PAGES", getenv("ACCORD_HUGE_PAGES"), 1)) {
    uintptr_t start = ((uintptr_t)memory + HUGE_PAGE - 1) & -(uintptr_t)HUGE_PAGE;
    madvise((void *)start, ((uintptr_t)memory + bytes - start) & -(uintptr_t)HUGE_PAGE,
            MADV_HUGEPAGE); // only advice
  }
  return memory;
}

__attribute__((visibility("hidden"))) void *__wrap_malloc(size_t bytes) {
  return bytes < 2 * HUGE_PAGE ? __real_malloc(bytes) : allocate_large(bytes);
}
