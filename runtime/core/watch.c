// Notices when mapped host memory is released. free() may be called anywhere, so this only moves the watch to
// its device's list, and the next directive deletes the mapping. No new one can be made before that.
#include "watch.h"
#include "ranges.h"

watch *accord_watches[WATCH_LISTS];
_Atomic size_t accord_quick_bytes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void enlist(watch *w, watch **list) {
  if ((w->next = *(w->link = list)))
    w->next->link = &w->next;
  __atomic_store_n(list, w, __ATOMIC_RELEASE);
}

static void delist(watch *w) {
  if (w->next)
    w->next->link = w->link;
  __atomic_store_n(w->link, w->next, __ATOMIC_RELEASE);
  w->link = NULL;
}

void accord_watch(watch *w, const char *address, watch **released) {
  pthread_mutex_lock(&lock);
  *w = (watch){.address = address, .released = released};
  enlist(w, &accord_watches[((uintptr_t)address >> WATCH_SHIFT) % WATCH_LISTS]);
  pthread_mutex_unlock(&lock);
}

void accord_unwatch(watch *w) {
  pthread_mutex_lock(&lock);
  if (w->link)
    delist(w);
  pthread_mutex_unlock(&lock);
}

void accord_note_release(range host) {
  uintptr_t first = (uintptr_t)host.start >> WATCH_SHIFT, last = ((uintptr_t)host.end - 1) >> WATCH_SHIFT;
  pthread_mutex_lock(&lock);
  for (uintptr_t n = first; n <= last && n - first < WATCH_LISTS; n++)
    for (watch *w = accord_watches[n % WATCH_LISTS], *next; w; w = next) {
      next = w->next;
      if (contains(host, bytes_at(w->address, 1))) {
        delist(w);
        enlist(w, w->released);
      }
    }
  pthread_mutex_unlock(&lock);
}
