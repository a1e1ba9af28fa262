// The first step of checking a kernel's read or write, which is inlined into the kernel. It is kept small, as
// every access gets a copy: it only lets through a read of what was read earlier in the launch, or of what
// the thread itself wrote. The site remembers the block that it last used.
#include "check/access.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// A thread strides through an array and its neighbours follow, which hardware prefetchers do not foresee.
static inline void prefetch(const block *b, size_t index, const char *address) {
  __builtin_prefetch((void *)((uintptr_t)b->cells + (index + 8) * sizeof(cell)), 1);
  __builtin_prefetch(address + 64);
}

static inline bool repeats_access(const cell *c) {
  const moment *m = &accord_check_moment;
  return c->writer < m->quick_settled ? c->reader >= m->quick_reader : c->writer == m->quick_now;
}

#define DEFINE_ACCESS(name, shift, passes)                                                                   \
  __attribute__((always_inline)) void name(accord_site *site, char *address, int64_t i, int64_t j,           \
                                           int64_t k) {                                                      \
    block *b = site->cache[0];                                                                               \
    if (LIKELY(b)) {                                                                                         \
      size_t index = cell_index(b, address, shift);                                                          \
      prefetch(b, index, address);                                                                           \
      if (LIKELY(index < b->quick[shift - 2]) && LIKELY(passes))                                             \
        return;                                                                                              \
    }                                                                                                        \
    if (accord_check_on)                                                                                     \
      accord_check_uncached(site, address, i, j, k);                                                         \
  }
#define DEFINE_ACCESSES(bytes, shift)                                                                        \
  DEFINE_ACCESS(accord_check_read##bytes, shift,                                                             \
                repeats_access(b->cells + index) || accord_check_quick_read##bytes(site, b, index))          \
  DEFINE_ACCESS(accord_check_write##bytes, shift, accord_check_quick_write##bytes(site, b, index))
#define DEFINE_INPUT(bytes, shift)                                                                           \
  __attribute__((noinline)) static void read_input##bytes(accord_site *site, char *address, int64_t i,       \
                                                          int64_t j, int64_t k) {                            \
    accord_check_read##bytes(site, address, i, j, k);                                                        \
  }                                                                                                          \
  __attribute__((always_inline)) void accord_check_input##bytes(accord_site *site, char *address, int64_t i, \
                                                                int64_t j, int64_t k) {                      \
    const block *b = site->cache[0];                                                                         \
    __builtin_prefetch(address + 64);                                                                        \
    if (!LIKELY(b && cell_index(b, address, shift) < b->sound[shift - 2]) && accord_check_on)                \
      read_input##bytes(site, address, i, j, k);                                                             \
  }
DEFINE_ACCESSES(4, 2)
DEFINE_ACCESSES(8, 3)
DEFINE_INPUT(4, 2)
DEFINE_INPUT(8, 3)

__attribute__((always_inline)) void accord_check_local(accord_site *site, char *address, int64_t i, int64_t j,
                                                       int64_t k, char *start, int64_t bytes,
                                                       int64_t checked) {
  bool outside = (uint64_t)(address - start) >= (uint64_t)bytes;
  if (__builtin_expect(outside || (checked && value_at(address, checked) == POISON >> (64 - 8 * checked)), 0))
    accord_check_report_local(site, outside, i, j, k);
}

void accord_check_poison(char *start, int64_t bytes) {
  for (int64_t n = 0; n < bytes; n += 4)
    __builtin_memcpy(start + n, &(uint32_t){(uint32_t)POISON}, 4);
}
