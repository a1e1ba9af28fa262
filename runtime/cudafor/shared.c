// Dynamic shared memory on the CPU. Each OS thread has far more than a launch may ask for, away from the
// host's data, so a block that asked for too little harms nothing. A fence behind what it asked for shows
// that it did.
#include "cudafor.h"
#include <sys/mman.h>

enum {
  ROOM = 16 << 20, // address space only
  GUARD = 64 << 10,
  UNIT = 4096, // sizes are rounded up to this, as a launch that asks for a little too little often works on a
               // GPU
  FENCE_BYTES = 256,
  FENCE = 0xa5,
};

static _Thread_local struct {
  char *room, *fence;
} mine;
static pthread_key_t cleanup;

static void unmap(void *room) { munmap((char *)room - GUARD, ROOM + 2 * GUARD); }
static void make_key(void) { pthread_key_create(&cleanup, unmap); }

static char *new_room(const accord_site *kernel) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  char *all = mmap(NULL, ROOM + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (all == MAP_FAILED || mprotect(all + GUARD, ROOM, PROT_READ | PROT_WRITE))
    accord_fail(kernel, "no memory for a block's shared variables");
  madvise(all, ROOM + 2 * GUARD, MADV_NOHUGEPAGE);
  pthread_once(&once, make_key);
  pthread_setspecific(cleanup, all + GUARD);
  return all + GUARD;
}

void *accord_cpu_dynamic_shared(void) {
  const accord_gang *gang = mine.fence ? NULL : accord_current_gang();
  if (gang) {
    mine.room = mine.room ?: new_room(gang->grid->kernel);
    mine.fence = memset(mine.room + (gang->grid->shared_bytes + UNIT - 1) / UNIT * UNIT, FENCE, FENCE_BYTES);
  }
  return mine.room;
}

bool accord_cuf_overruns(void (*block)(void *words), void *words) {
  mine.fence = NULL;
  block(words);
  return mine.fence && (*mine.fence != (char)FENCE || memcmp(mine.fence, mine.fence + 1, FENCE_BYTES - 1));
}
