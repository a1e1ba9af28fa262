#include "rig.h"
#include "core/host.h"
#include <pthread.h>

_Atomic long live_blocks;
_Thread_local accord_grid last_grid;
_Thread_local int selected_device;
int max_threads = 1024;
bool skip_kernels;
long twin_of_type[4], device_global[4];

accord_site *new_site(const char *name, uint32_t kind, uint32_t flags) {
  static const char place[] = "work\0test.f90";
  accord_site *site = calloc(1, sizeof *site + strlen(name) + 1 + sizeof place);
  *site = (accord_site){7, 3, kind, flags};
  memcpy(stpcpy(site->text, name) + 1, place, sizeof place);
  return site;
}

accord_descriptor *new_array(int *base, int rank, const int *bounds) {
  accord_descriptor *d = calloc(1, sizeof *d + rank * sizeof(accord_dim));
  *d = (accord_descriptor){(char *)base, sizeof *base, .rank = rank};
  for (int64_t k = 0, stride = sizeof *base; k < rank; stride *= d->dim[k++].extent)
    d->dim[k] = (accord_dim){bounds[2 * k], bounds[2 * k + 1] - bounds[2 * k] + 1, stride};
  return d;
}

typedef struct point { // in a stream: after this many of its tasks
  struct stream *stream;
  long count;
} point;

typedef struct task {
  struct task *next;
  accord_copy copy;
  point awaited;
  accord_grid grid;
  unsigned char fill;
  int64_t words[];
} task;

typedef struct stream {
  task *first, *last;
  long queued, done;
  struct stream *next;
} stream;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stream default_streams[2], *streams;

static stream *stream_of(accord_device *d, accord_stream s) { return s ? s : &default_streams[d->number]; }

static void run_to(point p) {
  while (p.stream && p.stream->done < p.count) {
    task *t = p.stream->first;
    run_to(t->awaited);
    if (t->copy.from)
      accord_host_copy(NULL, &t->copy, NULL);
    else if (t->copy.to)
      memset(t->copy.to, t->fill, t->copy.bytes);
    if (t->grid.cpu)
      accord_run_gangs(&t->grid, 0, accord_host_gangs(&t->grid));
    p.stream->first = t->next;
    p.stream->done++;
    free(t);
  }
}

static accord_status enqueue(stream *s, task model) {
  task *t = malloc(sizeof *t + 8 * model.grid.word_count);
  *t = model;
  if (model.grid.word_count)
    t->grid.words = memcpy(t->words, model.grid.words, 8 * model.grid.word_count);
  pthread_mutex_lock(&lock);
  *(s->first ? &s->last->next : &s->first) = t;
  s->last = t;
  s->queued++;
  pthread_mutex_unlock(&lock);
  return ACCORD_OK;
}

static point end_of(stream *s) {
  pthread_mutex_lock(&lock);
  point p = {s, s->queued};
  pthread_mutex_unlock(&lock);
  return p;
}

static accord_status finish(point p, bool block) {
  pthread_mutex_lock(&lock);
  if (block)
    run_to(p);
  bool ready = p.stream->done >= p.count;
  pthread_mutex_unlock(&lock);
  return ready ? ACCORD_OK : ACCORD_NOT_READY;
}

static int count(const char **why) { return 2; }

static accord_status describe(int number, accord_properties *p) {
  *p = (accord_properties){"lazy", .memory = 1 << 30, .processors = 4, .processor_threads = 2048,
                           .max_threads = 1024};
  return ACCORD_OK;
}

static accord_status select_device(accord_device *d) {
  selected_device = d->number;
  return ACCORD_OK;
}

static accord_status global(accord_device *d, const accord_image *image, const char *symbol, void **address,
                            size_t *bytes) {
  *address = !strcmp(symbol, "type") ? twin_of_type : !strcmp(symbol, "global") ? device_global : NULL;
  *bytes = sizeof device_global;
  return *address && !d->number ? ACCORD_OK : ACCORD_NOT_FOUND;
}

static accord_status allocate(accord_device *d, accord_memory kind, size_t bytes, void **address) {
  if (bytes > d->properties.memory)
    return ACCORD_OUT_OF_MEMORY;
  *address = memset(malloc(bytes), 0xff, bytes);
  live_blocks++;
  return ACCORD_OK;
}

static accord_status release(accord_device *d, accord_memory kind, void *address) {
  free(address);
  live_blocks--;
  return ACCORD_OK;
}

static accord_status copy(accord_device *d, const accord_copy *c, accord_stream s) {
  return enqueue(stream_of(d, s), (task){.copy = *c});
}

static accord_status fill(accord_device *d, void *to, const void *value, size_t width, size_t n,
                          accord_stream s) {
  EXPECT(width == 1);
  return enqueue(stream_of(d, s), (task){.copy = {to, NULL, n}, .fill = *(const char *)value});
}

static accord_status create_stream(accord_device *d, bool blocking, accord_stream *created) {
  stream *s = *created = calloc(1, sizeof *s);
  pthread_mutex_lock(&lock);
  s->next = streams;
  streams = s;
  pthread_mutex_unlock(&lock);
  return ACCORD_OK;
}

static accord_status finish_stream(accord_device *d, accord_stream s, bool block) {
  return finish(end_of(stream_of(d, s)), block);
}

static accord_status finish_event(accord_device *d, accord_event e, bool block) {
  return finish(*(point *)e, block);
}

static accord_status finish_device(accord_device *d) {
  for (stream *s = streams; s; s = s->next)
    finish_stream(d, s, true);
  return finish_stream(d, NULL, true);
}

static accord_status create_event(accord_device *d, bool timed, accord_event *e) {
  *e = calloc(1, sizeof(point));
  return ACCORD_OK;
}

static accord_status record_event(accord_device *d, accord_event e, accord_stream s) {
  *(point *)e = end_of(stream_of(d, s));
  return ACCORD_OK;
}

static accord_status await_event(accord_device *d, accord_stream s, accord_event e) {
  return enqueue(stream_of(d, s), (task){.awaited = *(point *)e});
}

static accord_status elapsed(accord_device *d, accord_event start, accord_event end, float *milliseconds) {
  *milliseconds = ((point *)start)->stream == ((point *)end)->stream
                      ? ((point *)end)->count - ((point *)start)->count
                      : 0;
  return ACCORD_OK;
}

static accord_status kernel_info(accord_device *d, accord_site *kernel, accord_kernel_info *info) {
  *info = (accord_kernel_info){.max_threads = max_threads};
  return strcmp(kernel->text, "unlinked") ? ACCORD_OK : ACCORD_NOT_FOUND;
}

static accord_status launch(accord_device *d, const accord_grid *grid, accord_stream s) {
  last_grid = *grid;
  return skip_kernels ? ACCORD_OK : enqueue(stream_of(d, s), (task){.grid = *grid});
}

void use_lazy_devices(const accord_observer *observer) {
  static accord_plugin plugin = {"lazy",
                                 ACCORD_DEVICE_NVIDIA,
                                 .count = count,
                                 .describe = describe,
                                 .open = accord_host_idle,
                                 .select = select_device,
                                 .global = global,
                                 .allocate = allocate,
                                 .release = release,
                                 .free_memory = accord_host_free_memory,
                                 .copy = copy,
                                 .fill = fill,
                                 .create_stream = create_stream,
                                 .finish_stream = finish_stream,
                                 .finish_event = finish_event,
                                 .finish_device = finish_device,
                                 .create_event = create_event,
                                 .destroy_event = accord_host_destroy,
                                 .record_event = record_event,
                                 .await_event = await_event,
                                 .elapsed = elapsed,
                                 .kernel_info = kernel_info,
                                 .launch = launch};
  static const accord_image image = {ACCORD_IMAGE_VERSION, .gpu = &plugin,
                                     .multicore = &accord_multicore_plugin};
  plugin.observer = observer;
  accord_register_image(&image);
}
