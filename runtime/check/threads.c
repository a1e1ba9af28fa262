// Which thread of the kernel is running, and the order among the threads.
#include "check/threads.h"
#include "check/clocks.h"
#include "check/memory.h"
#include "check/report.h"
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  MAX_THREADS = ACCORD_FIBER_MAX_THREADS,
  WARP = ACCORD_FIBER_WARP,
  PATIENCE = 16, // atomic operations that find the same value before others get a turn
};

accord_check_place accord_check_running;

static struct {
  const accord_grid *grid;
  bool cuda;
  uint16_t index[MAX_THREADS][3];
  stamp released; // the last fence
} launch;

static struct {
  uint64_t number; // in the launch
  stamp acquired;  // what came before this was handed over through an atomic
  stamp warp_met[MAX_THREADS / WARP];
  uint16_t *owners; // the thread of each stamp since the last barrier
  size_t owner_count, owner_capacity;
} gang;

void accord_check_start_threads(const accord_grid *grid, bool cuda) {
  const uint32_t *size = grid->threads;
  launch.grid = grid, launch.cuda = cuda, launch.released = 0;
  accord_check_running.count = size[0] * size[1] * size[2];
  memcpy(accord_check_running.gangs, grid->gangs, sizeof grid->gangs);
  memcpy(accord_check_running.threads, size, sizeof grid->threads);
  for (int32_t t = 0; t < accord_check_running.count; t++) {
    launch.index[t][0] = t % size[0];
    launch.index[t][1] = t / size[0] % size[1];
    launch.index[t][2] = t / size[0] / size[1];
  }
}

void accord_check_switch_gang(uint64_t number) {
  gang.number = number;
  for (int k = 0; k < 3; k++) {
    accord_check_running.gang[k] = number % launch.grid->gangs[k];
    number /= launch.grid->gangs[k];
  }
  accord_check_all_met();
  accord_check_moment.gang = accord_check_moment.barrier;
  gang.acquired = 0;
  memset(gang.warp_met, 0, sizeof gang.warp_met);
}

void accord_check_switch_thread(int32_t thread) {
  accord_check_running.number = thread;
  for (int k = 0; k < 3; k++)
    accord_check_running.thread[k] = launch.index[thread][k];
  if (gang.owner_count == gang.owner_capacity) {
    gang.owner_capacity = 2 * gang.owner_capacity + MAX_THREADS;
    if (!(gang.owners = realloc(gang.owners, gang.owner_capacity * sizeof *gang.owners)))
      accord_fail(NULL, "out of host memory");
  }
  gang.owners[gang.owner_count++] = thread;
  next_stamp();
  accord_check_moment.recent = MAX(accord_check_moment.barrier, gang.warp_met[thread / WARP]);
  open_fast_paths(true);
}

void accord_check_all_met(void) {
  accord_check_moment.barrier = accord_check_moment.now + 2;
  gang.owner_count = 0;
}

void accord_check_warps_met(int32_t first, int32_t count) {
  for (int32_t warp = first / WARP; warp <= (first + count - 1) / WARP; warp++)
    gang.warp_met[warp] = accord_check_moment.now + 2;
}

bool accord_check_is_concurrent(stamp earlier) {
  const moment *m = &accord_check_moment;
  earlier &= ~ATOMIC_STAMP;
  if (earlier < m->phase || earlier < gang.acquired)
    return false;
  if (earlier < m->barrier)
    return earlier < m->gang;
  int32_t owner = gang.owners[(earlier - m->barrier) / 2], self = accord_check_running.number;
  return owner != self && (owner / WARP != self / WARP || earlier >= m->recent);
}

words accord_check_thread_name(int32_t thread) {
  const uint16_t *t = launch.index[thread];
  const uint32_t *g = accord_check_running.gang, *size = accord_check_running.threads;
  if (launch.cuda)
    return accord_check_words("thread (%d,%d,%d) of block (%u,%u,%u)", t[0] + 1, t[1] + 1, t[2] + 1, g[0] + 1,
                              g[1] + 1, g[2] + 1);
  return accord_check_words("gang %llu%s%s", (unsigned long long)gang.number + 1,
                            size[1] > 1 ? accord_check_words(", worker %d", t[1] + 1).text : "",
                            size[0] > 1 ? accord_check_words(", lane %d", t[0] + 1).text : "");
}

words accord_check_who(stamp when) {
  if (when < accord_check_moment.barrier)
    return accord_check_words(launch.cuda ? "a thread of another block" : "another gang");
  return accord_check_thread_name(gang.owners[(when - accord_check_moment.barrier) / 2]);
}

bool accord_check_in_cuda_kernel(void) { return launch.cuda; }

bool accord_check_is_private(const void *address) {
  return accord_fiber_owns(address) ||
         (uintptr_t)address - (uintptr_t)launch.grid->words < launch.grid->word_count * sizeof(int64_t);
}

// The model is generous: an atomic takes over everything before the last fence, whichever location it uses.
void accord_check_fence(void) { launch.released = accord_check_moment.now + 2; }
void accord_check_gather(void) { gang.acquired = accord_check_moment.now; }

void accord_check_synchronize(const char *address, size_t bytes, bool always_yield) {
  static uint64_t last_value;
  static int repeats;
  uint64_t value = (uintptr_t)address + value_at(address, MIN(bytes & -bytes, 8));
  repeats = value == last_value ? repeats + 1 : 0;
  last_value = value;
  if (!accord_check_moment.locked && (always_yield || repeats > PATIENCE)) {
    repeats = 0;
    accord_fiber_yield();
  }
  gang.acquired = MAX(gang.acquired, launch.released);
}
