// The arena: how large a device's is, and the one of the host and multicore devices.
#include "accord_device.h"
#include "report.h"

_Atomic size_t accord_heap_asked;

size_t accord_arena_bytes(const accord_properties *p, size_t gang_bytes, bool *asked) {
  static _Atomic int64_t setting = -1, heap;
  if (setting < 0) {
    // nvfortran keeps automatic arrays on the heap, so programs say there how much they need.
    heap = accord_number("ACCORD_CUDA_HEAPSIZE", accord_setting("CUDA_HEAPSIZE"), 0);
    setting = accord_number("ACCORD_CUDA_ARENASIZE", getenv("ACCORD_CUDA_ARENASIZE"), 0);
  }
  if ((*asked = setting))
    return setting;
  // A gang can count on a quarter, and rounding may double what it takes.
  return MAX(MAX(p->memory / 16, MAX((size_t)heap, accord_heap_asked)), MIN(gang_bytes, p->memory / 16) * 8);
}

// On the CPU each thread keeps the pieces that it gives back, as malloc would return large ones to the system
// and fault them in again at each call. Sizes are powers of two, of which only the used pages are ever
// touched.
enum { CLASSES = 27, LINE = 64, COLOURS = 64 };

typedef struct piece {
  struct piece *next;
  void *allocation;
  int class;
} piece;

static _Thread_local struct {
  piece *spare[CLASSES];
  unsigned made;
} mine;
static pthread_key_t cleanup;

static void free_spares(void *unused) {
  (void)unused;
  for (piece **list = mine.spare, *p; list < mine.spare + CLASSES; list++)
    for (; (p = *list); free(p->allocation))
      *list = p->next;
  mine.made = 0;
}

static void make_key(void) { pthread_key_create(&cleanup, free_spares); }

static piece *new_piece(const accord_site *site, uint64_t bytes, int class) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!mine.made) {
    pthread_once(&once, make_key);
    pthread_setspecific(cleanup, &mine);
  }
  // The offset keeps the arrays of a routine out of each other's cache sets.
  size_t offset = (mine.made++ * 5 % COLOURS + 1) * LINE;
  void *allocation;
  if (bytes > INT64_MAX ||
      posix_memalign(&allocation, LINE, offset + (class < CLASSES ? 1ull << class : bytes)))
    accord_fail(site, "out of memory for %s%s%s, which needs %llu bytes", *site->text ? "'" : "",
                *site->text ? site->text : "a temporary", *site->text ? "'" : "", (unsigned long long)bytes);
  piece *p = (piece *)((char *)allocation + offset) - 1;
  *p = (piece){NULL, allocation, class};
  return p;
}

void *accord_dev_take(const accord_site *site, uint64_t bytes) {
  int class = 64 - __builtin_clzll(MAX(bytes, LINE) - 1);
  piece *p = class < CLASSES ? mine.spare[class] : NULL;
  if (!p)
    return new_piece(site, bytes, class) + 1;
  mine.spare[class] = p->next;
  return p + 1;
}

void accord_dev_give(void *address) {
  piece *p = (piece *)address - 1;
  if (p->class >= CLASSES)
    return free(p->allocation);
  p->next = mine.spare[p->class];
  mine.spare[p->class] = p;
}
