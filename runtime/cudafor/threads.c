// The threads of a CUDA block on the CPU, for kernels that cannot be loops: each runs on a fiber until it has
// to wait for others. accord_cpu_NAME is accord_dev_NAME of accord_device_cuda.h.
#include "accord_device_cuda.h"
#include "accord_fiber.h"
#include "core/device.h"
#include "core/host.h"
#include "cudafor.h"
#include "fiber/warp.h"

enum { WARP = ACCORD_FIBER_WARP, MAX_COOPERATIVE_BLOCKS = 1024 };
enum { PATIENCE = 16 }; // polls of a thread before it lets the others run

// The blocks of a cooperative launch, each on an OS thread of its own.
typedef struct crowd {
  pthread_mutex_t lock;
  pthread_cond_t released;
  int64_t running, waiting, round;
} crowd;

// What stands in for a kernel's words, so that a block finds its threads' code.
typedef struct closure {
  const accord_grid *grid;
  crowd *crowd;
  bool on_fibers;
  accord_device *device;
} closure;

typedef struct shared_variable {
  struct shared_variable *next;
  const void *key;
  _Alignas(16) char data[];
} shared_variable;

static _Thread_local const closure *running;
static _Thread_local shared_variable *shared_variables;

static int32_t block_size(void) {
  const uint32_t *size = running->grid->threads;
  return size[0] * size[1] * size[2];
}

static void run_thread(void *context, int32_t thread) {
  (void)thread;
  const accord_grid *grid = context;
  grid->cpu(grid->words);
}

static void run_fibers(void *words) {
  running = words;
  accord_fiber_job job = {.threads = block_size(), .run = run_thread, .context = (void *)running->grid};
  if (!accord_fiber_run(&job))
    accord_fail(running->grid->kernel, "no memory for the stacks of a block's threads");
  running = NULL;
  for (shared_variable *v; (v = shared_variables); free(v))
    shared_variables = v->next;
}

static void run_block(void *words) {
  const closure *c = words;
  if (c->on_fibers ? accord_cuf_overruns(run_fibers, words)
                   : accord_cuf_overruns(c->grid->cpu, c->grid->words)) {
    device_of(c->device)->last_kernel = c->grid->kernel;
    c->device->fault = ACCORD_ILLEGAL_ADDRESS;
  }
}

// Counts a block as arrived, or as ended. The last one lets the others go.
static void arrive(crowd *c, bool ends) {
  pthread_mutex_lock(&c->lock);
  int64_t round = c->round;
  c->running -= ends, c->waiting += !ends;
  if (c->waiting == c->running) {
    c->waiting = 0, c->round++;
    pthread_cond_broadcast(&c->released);
  }
  while (!ends && round == c->round)
    pthread_cond_wait(&c->released, &c->lock);
  pthread_mutex_unlock(&c->lock);
}

typedef struct member {
  pthread_t thread;
  const accord_grid *grid;
  int64_t number;
} member;

static void *run_member(void *context) {
  const member *m = context;
  accord_run_gangs(m->grid, m->number, m->number + 1);
  arrive(((const closure *)m->grid->words)->crowd, true);
  return NULL;
}

accord_status accord_cuf_run_blocks(accord_device *d, const accord_grid *grid, bool on_fibers,
                                    accord_stream stream) {
  int64_t blocks = accord_host_gangs(grid);
  crowd c = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .running = blocks};
  closure words = {grid, &c, on_fibers, d};
  accord_grid by_block = *grid;
  by_block.cpu = run_block, by_block.words = (int64_t *)&words, by_block.word_count = sizeof words / 8;
  if (!on_fibers || !grid->cooperative || blocks < 2)
    return accord_launch_grid(d, &by_block, stream);
  if (blocks > MAX_COOPERATIVE_BLOCKS)
    return CUF_COOPERATIVE_TOO_LARGE;
  member members[blocks];
  for (int64_t i = 0; i < blocks; i++) {
    members[i] = (member){.grid = &by_block, .number = i};
    if (pthread_create(&members[i].thread, NULL, run_member, &members[i]))
      accord_fail(grid->kernel, "cannot start a thread for each block of the cooperative launch");
  }
  for (int64_t i = 0; i < blocks; i++)
    pthread_join(members[i].thread, NULL);
  return ACCORD_OK;
}

void *accord_cpu_shared(const void *key, int64_t bytes) {
  shared_variable *v = shared_variables;
  while (v && v->key != key)
    v = v->next;
  if (!v) {
    v = accord_new(sizeof *v + bytes);
    v->next = shared_variables, v->key = key;
    shared_variables = v;
  }
  return v->data;
}

// A device procedure that an OpenACC region calls is the only thread of its block.
static int32_t my_number(void) { return running ? accord_fiber_thread() : 0; }

int32_t accord_cpu_thread(int32_t dim) {
  if (!running)
    return 0;
  const uint32_t *size = running->grid->threads, n = my_number();
  return dim == 0 ? n % size[0] : dim == 1 ? n / size[0] % size[1] : n / size[0] / size[1];
}

int32_t accord_cpu_lane(void) { return my_number() % WARP; }

int32_t accord_cpu_barrier_count(int32_t predicate) {
  if (!running)
    return predicate != 0;
  accord_fiber_meeting m = accord_fiber_meet(0, block_size(), predicate != 0);
  int32_t count = 0;
  for (int32_t i = 0, size = block_size(); i < size; i++)
    count += m.values[i];
  return count;
}

void accord_cpu_barrier(int32_t team) {
  (void)team;
  if (running)
    accord_fiber_meet(0, block_size(), 0);
}

void accord_cpu_yield(void) {
  if (running)
    accord_fiber_yield();
}

// A loop of compare-and-swap ends at once if it keeps its turn, and would starve if it always gave it up.
void accord_cpu_poll(void) {
  static _Thread_local int32_t thread, polls;
  polls = thread == my_number() ? polls + 1 : 0;
  thread = my_number();
  if (polls >= PATIENCE)
    accord_cpu_yield();
}

int32_t accord_cpu_barrier_or(int32_t predicate) { return accord_cpu_barrier_count(predicate) != 0; }
int32_t accord_cpu_barrier_and(int32_t predicate) { return accord_cpu_barrier_count(!predicate) == 0; }

void accord_cpu_barrier_grid(void) {
  if (!running)
    return;
  accord_fiber_meeting m = accord_fiber_meet(0, block_size(), 0);
  int32_t first = 0;
  while (!m.present[first])
    first++;
  if (first == my_number())
    arrive(running->crowd, false);
  accord_cpu_barrier(ACCORD_TEAM_GANG);
}

static accord_fiber_meeting meet_warp(uint32_t mask, uint64_t value) {
  static _Thread_local uint64_t alone[WARP];
  static const bool only_first[WARP] = {true};
  if (running)
    return accord_fiber_meet_warp(mask, value);
  alone[0] = value;
  return (accord_fiber_meeting){alone, only_first};
}

uint32_t accord_cpu_match_any(uint32_t mask, int64_t value) {
  return accord_lanes_with(meet_warp(mask, value), value);
}
uint32_t accord_cpu_match_all(uint32_t mask, int64_t value) {
  return accord_all_lanes_with(meet_warp(mask, value), value) ? mask : 0;
}
uint32_t accord_cpu_ballot(uint32_t mask, int32_t predicate) {
  return accord_lanes_with(meet_warp(mask, predicate != 0), 1);
}
uint32_t accord_cpu_active_mask(void) { return accord_cpu_ballot(UINT32_MAX, 1); }
void accord_cpu_warp_sync(uint32_t mask) { meet_warp(mask, 0); }
int32_t accord_cpu_vote_any(uint32_t mask, int32_t predicate) {
  return accord_cpu_ballot(mask, predicate) != 0;
}
int32_t accord_cpu_vote_all(uint32_t mask, int32_t predicate) {
  return accord_cpu_ballot(mask, !predicate) == 0;
}

int64_t accord_cpu_shuffle_i64(int32_t mode, uint32_t mask, int64_t value, int32_t lane, int32_t width) {
  accord_fiber_meeting m = meet_warp(mask, value);
  int32_t source = accord_shuffle_source(mode, accord_cpu_lane(), lane, width);
  return m.present[source] ? (int64_t)m.values[source] : value;
}

int32_t accord_cpu_shuffle_i32(int32_t mode, uint32_t mask, int32_t value, int32_t lane, int32_t width) {
  return accord_cpu_shuffle_i64(mode, mask, value, lane, width);
}

// A block is one OS thread, so only other blocks need the processor's fence.
void accord_cpu_fence(int32_t scope) {
  if (scope != ACCORD_SCOPE_BLOCK)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

int64_t accord_cpu_clock(void) { return accord_now(); }
int64_t accord_cpu_nanoseconds(void) { return accord_now(); }
