// Chooses the size of an OpenACC launch, and starts it.
#include "accord_device.h"
#include "cpu.h"
#include "device.h"
#include "devices.h"
#include "profile.h"
#include "queues.h"
#include "report.h"

enum {
  WARP = 32,
  USUAL_THREADS = 128,
  FILLING_THREADS = 64,         // the smallest gang with which a processor can hold all its threads
  MAX_WAVES = 8,                // beyond this many devicefuls of gangs, gangs loop instead
  SMALL_WORK = 16384,           // operations that take one core about as long as waking a team does
  MAX_GANGS = INT32_MAX / 1024, // kernels number their threads in 32 bits
  MAX_OUTER_GANGS = 65535,      // CUDA's limit in the second and third dimensions
  MIN_SCRATCH_BYTES = 65536     // enough for most kernels, so that it seldom grows
};

static int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

// Each warp of a gang pays for a reduction in a vector loop. When there are gangs enough to fill the device,
// they are as small as still fills it.
static int usual_vector(const accord_properties *p, const accord_launch *launch) {
  if (p->usual_threads)
    return p->usual_threads;
  bool inner_reduction = launch->reductions && !(launch->kernel->flags & ACCORD_TRIPS_OVER_VECTOR);
  bool many_gangs = launch->gangs[0] <= 0 &&
                    launch->trips * FILLING_THREADS >= (int64_t)p->processors * p->processor_threads;
  return inner_reduction && many_gangs ? FILLING_THREADS : USUAL_THREADS;
}

// Sizes a block within the rules of accord_launch.
static void choose_threads(const accord_launch *launch, int usual, int max_threads, uint32_t *threads) {
  uint32_t uses = launch->kernel->flags;
  int64_t limit = MAX(max_threads / WARP, 1) * WARP;
  int64_t vector = uses & ACCORD_USES_VECTOR ? launch->vector : 1;
  int64_t workers = uses & ACCORD_USES_WORKER ? launch->workers : 1;
  if (workers <= 0)
    workers = vector > WARP ? 1 : vector == 1 ? USUAL_THREADS : USUAL_THREADS / WARP;
  if (vector <= 0)
    vector = usual;
  if (vector > 1) {
    vector = workers > 1 ? WARP : divide_up(MIN(vector, limit), WARP) * WARP;
    workers = MIN(workers, MIN(limit / vector, WARP));
  } else if (workers > 1) { // what a worker's lanes share has room for 32 workers
    workers = uses & ACCORD_USES_VECTOR ? WARP : divide_up(MIN(workers, limit), WARP) * WARP;
  }
  threads[0] = vector;
  threads[1] = workers;
  threads[2] = 1;
}

static int64_t usual_simt_gangs(const accord_properties *p, const accord_launch *launch,
                                const uint32_t *threads) {
  uint32_t uses = launch->kernel->flags;
  int64_t wave = (int64_t)MAX(p->processors, 1) *
                 MAX(p->processor_threads / MAX(threads[0] * threads[1], FILLING_THREADS), 1);
  // One gang combines the others' reductions, so more of them than can run at once only add to its work.
  int64_t most = uses & ACCORD_HEAVY                       ? MAX(p->processors, 1)
                 : launch->reductions || launch->trips < 0 ? wave
                                                           : wave * MAX_WAVES;
  if (launch->trips < 0)
    return most;
  int64_t each =
      (uses & ACCORD_TRIPS_OVER_VECTOR ? threads[0] : 1) * (uses & ACCORD_TRIPS_OVER_WORKER ? threads[1] : 1);
  if (p->thread_iterations && each > 1 && !(uses & ACCORD_HEAVY))
    most = MAX(divide_up(launch->trips, each * p->thread_iterations), p->processors) | 1;
  return MIN(divide_up(launch->trips, each), most);
}

// Notes the private data of a gang, and returns how many gangs the arena holds without making one wait.
static int64_t fitting_gangs(const accord_properties *p, const accord_launch *launch, accord_grid *grid) {
  if (!(launch->kernel->flags & ACCORD_SIZED))
    return MAX_GANGS;
  size_t thread = MIN((size_t)launch->thread_bytes, p->memory),
         team = MIN((size_t)launch->team_bytes, p->memory);
  grid->private_bytes = (thread * grid->threads[0] + team) * grid->threads[1];
  bool asked;
  size_t fit = accord_arena_bytes(p, grid->private_bytes, &asked) / 2 / MAX(grid->private_bytes, 1);
  // Gangs that wait for a processor hold nothing.
  return fit * grid->threads[0] * grid->threads[1] < (size_t)p->processors * p->processor_threads
             ? MAX(fit, 1)
             : MAX_GANGS;
}

// Returns the number of gangs in all.
static int64_t choose_gangs(const accord_launch *launch, int64_t usual, uint32_t *gangs) {
  int64_t first = launch->gangs[0] > 0                       ? launch->gangs[0]
                  : launch->kernel->flags & ACCORD_USES_GANG ? usual
                                                             : 1;
  gangs[0] = MIN(MAX(first, 1), MAX_GANGS);
  for (int k = 1; k < 3; k++)
    gangs[k] = MIN(MAX(launch->gangs[k], 1), MAX_OUTER_GANGS);
  return (int64_t)gangs[0] * gangs[1] * gangs[2];
}

static accord_grid grid_of(accord_launch *launch) {
  launch->words[0] = 0;
  return (accord_grid){launch->kernel,     launch->cpu,        launch->words,
                       launch->word_count, .gangs = {1, 1, 1}, .threads = {1, 1, 1}};
}

static bool is_small(const accord_launch *launch) {
  int64_t work;
  return launch->trips >= 0 && launch->cost > 0 &&
         !__builtin_mul_overflow(launch->trips, launch->cost, &work) && work < SMALL_WORK;
}

// Runs one gang on the calling thread, in a few instructions: a small loop itself takes under 100 ns.
static void run_alone(accord_launch *launch) {
  static const accord_grid grid = {.gangs = {1, 1, 1}, .threads = {1, 1, 1}};
  static const accord_gang gang = {.grid = &grid};
  const accord_gang *outer = accord_gang_in_progress;
  accord_gang_in_progress = &gang;
  launch->words[0] = 0;
  launch->cpu(launch->words);
  accord_gang_in_progress = outer;
}

static bool may_run_alone(const device *d, const accord_launch *launch) {
  return is_small(launch) && (launch->gangs[0] | launch->gangs[1] | launch->gangs[2]) == 0 &&
         !accord_profile.notify && !accord_profile.timed && !d->mirrors;
}

static void run_on_cpu(device *d, accord_launch *launch) {
  accord_grid grid = grid_of(launch);
  int64_t team = 1;
  grid.small = is_small(launch);
  if (!grid.small && launch->kernel->flags & ACCORD_USES_GANG)
    team = d->base.plugin->team_size();
  int64_t gangs = choose_gangs(launch, launch->trips >= 0 ? MIN(team, launch->trips) : team, grid.gangs);
  _Alignas(64) char nearby[4096];
  char *scratch = NULL;
  if (launch->reductions && gangs > 1) {
    size_t bytes = ACCORD_SCRATCH_BYTES(gangs, launch->reductions);
    scratch = bytes > sizeof nearby ? accord_new(bytes) : memset(nearby, 0, 4 * launch->reductions);
    launch->words[0] = (intptr_t)scratch;
  }
  accord_require(base_of(d), launch->kernel, accord_launch_grid(base_of(d), &grid, NULL), "run the kernel");
  if (scratch != nearby)
    free(scratch);
}

// Sizes a launch, and returns the bytes of scratch that it needs.
static size_t plan_simt(device *d, accord_launch *launch, accord_grid *grid) {
  accord_kernel_info info;
  accord_status status = d->base.plugin->kernel_info(base_of(d), launch->kernel, &info);
  if (status == ACCORD_NOT_FOUND)
    accord_fail(launch->kernel,
                "this kernel was left out of the device link: link the program or library that holds it with "
                "'accord -acc=%s'",
                d->base.plugin->name);
  accord_require(base_of(d), launch->kernel, status, "load the kernel");
  *grid = grid_of(launch);
  choose_threads(launch, usual_vector(&d->base.properties, launch), info.max_threads, grid->threads);
  int64_t usual = usual_simt_gangs(&d->base.properties, launch, grid->threads);
  int64_t fitting = fitting_gangs(&d->base.properties, launch, grid);
  int64_t gangs = choose_gangs(launch, MIN(usual, fitting), grid->gangs);
  return launch->reductions ? ACCORD_SCRATCH_BYTES(gangs, launch->reductions) : 0;
}

static void *new_scratch(operation *op, size_t bytes) {
  void *scratch = accord_borrow(base_of(op->device), NULL, bytes);
  accord_op_zero(op, scratch, ACCORD_SCRATCH_HEADER);
  return scratch;
}

// The kernels of a queue run one at a time and leave the counters zero, so they share one scratch.
static void *queue_scratch(operation *op, size_t bytes) {
  queue *q = op->queue;
  if (bytes > q->scratch_bytes) {
    if (q->scratch)
      accord_op_release(op, q->scratch);
    q->scratch_bytes = MAX(2 * bytes, MIN_SCRATCH_BYTES);
    q->scratch = new_scratch(op, q->scratch_bytes);
  }
  return q->scratch;
}

void (*accord_before_kernel)(accord_device *device);

// `region` is NULL for a CUDA stream, which is not the queue's unless it is the default one.
static void run_simt(device *d, accord_region *region, accord_launch *launch, queue *q,
                     accord_stream stream) {
  if (accord_before_kernel)
    accord_before_kernel(base_of(d));
  accord_grid grid;
  size_t scratch_bytes = plan_simt(d, launch, &grid);
  operation op = accord_begin(d, launch->kernel, q);
  op.synchronous = false;
  op.stream = region ? op.stream : stream;
  bool own_scratch = scratch_bytes && op.stream != q->stream;
  if (scratch_bytes)
    launch->words[0] = (intptr_t)(own_scratch ? new_scratch : queue_scratch)(&op, scratch_bytes);
  if (region)
    OBSERVE(d, launch, region, &grid, op.stream);
  accord_require(base_of(d), launch->kernel, accord_launch_grid(base_of(d), &grid, op.stream),
                 "launch the kernel");
  if (own_scratch)
    accord_op_release(&op, (void *)(intptr_t)launch->words[0]);
  accord_end(&op);
}

void accord_run(accord_region *region, accord_launch *launch) {
  device *d = region->state[0];
  if (accord_gang_in_progress || (d && d->base.plugin->shares_memory && may_run_alone(d, launch))) {
    run_alone(launch);
  } else if (!d || d->base.plugin->shares_memory) {
    run_on_cpu(d ? d : accord_host_device(), launch);
  } else {
    run_simt(d, region, launch, region->state[1], NULL);
    if (region->state[1] == &d->synchronous)
      accord_require(base_of(d), launch->kernel,
                     d->base.plugin->finish_stream(base_of(d), d->synchronous.stream, true),
                     "run the kernel");
  }
}

void accord_run_on_stream(accord_device *base, accord_launch *launch, accord_stream stream) {
  device *d = device_of(base);
  if (accord_gang_in_progress)
    run_alone(launch);
  else if (base->plugin->shares_memory)
    run_on_cpu(d, launch);
  else
    run_simt(d, NULL, launch, &d->synchronous, stream);
}

const void *accord_device_type(accord_region *region, const void *host) {
  accord_device *base = region ? region->state[0] : accord_current_device(NULL);
  if (!base || !device_of(base)->mirrors)
    return base ? accord_twin_type(base, host) : host;
  return accord_type_in(device_of(base), accord_image_at(__builtin_return_address(0)), host);
}
