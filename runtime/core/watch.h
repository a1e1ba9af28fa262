// Host memory whose release must be noticed.
#ifndef ACCORD_CORE_WATCH_H
#define ACCORD_CORE_WATCH_H

#include "ranges.h"

typedef struct watch {
  struct watch *next, **link;
  const char *address;
  struct watch **released; // the list that it then moves to
} watch;
enum { WATCH_SHIFT = 10, WATCH_LISTS = 1 << 16 };
extern watch *accord_watches[WATCH_LISTS];
static inline bool is_near_watch(const void *address) {
  return __atomic_load_n(&accord_watches[((uintptr_t)address >> WATCH_SHIFT) % WATCH_LISTS],
                         __ATOMIC_RELAXED);
}
// False if nothing in the range is watched.
static inline bool may_be_watched(const char *start, size_t bytes) {
  uintptr_t first = (uintptr_t)start >> WATCH_SHIFT, last = ((uintptr_t)start + bytes - 1) >> WATCH_SHIFT;
  for (uintptr_t n = first; n <= last && n - first < WATCH_LISTS; n++)
    if (__atomic_load_n(&accord_watches[n % WATCH_LISTS], __ATOMIC_RELAXED))
      return true;
  return false;
}
void accord_watch(watch *w, const char *address, watch **released);
void accord_unwatch(watch *w);
// Takes no lock but its own, so any code may call it.
void accord_note_release(range host);
// Of a block below this size, free() only asks whether its ends are near a watch. 0 when it must always look
// closer.
extern _Atomic size_t accord_quick_bytes;

#endif
