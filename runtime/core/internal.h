// What the files of the core share.
#ifndef ACCORD_INTERNAL_H
#define ACCORD_INTERNAL_H

#include "accord_core.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// ranges.c: an ordered map of disjoint address ranges. Its items start with their range.
typedef struct range {
  char *start, *end;
} range;
typedef struct range_map {
  void *root;
} range_map;
static inline bool contains(range outer, range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}
static inline range bytes_at(const void *start, size_t bytes) {
  return (range){(char *)start, (char *)start + bytes};
}
void accord_ranges_insert(range_map *map, range *item);
void accord_ranges_remove(range_map *map, range *item);
// Any item that overlaps `within`, or NULL.
void *accord_ranges_find(const range_map *map, range within);
// Visits the items that overlap `within`, in order. A visit may remove its own item.
void accord_ranges_each(const range_map *map, range within, void (*visit)(void *item, void *context),
                        void *context);
#define EVERYWHERE ((range){NULL, (char *)UINTPTR_MAX})

// shape.c: the bytes that a clause names, as runs of `run` bytes along `rank` ascending strides.
typedef struct shape {
  range hull;      // empty if the clause names nothing
  bool open_ended; // an assumed-size array, of which the hull is the first element
  int rank;        // 0 if it is contiguous
  size_t run;
  struct {
    size_t count, stride;
  } dim[MAX_RANK];
} shape;
void accord_shape(shape *s, const accord_descriptor *variable, const int64_t *section);
static inline shape shape_of(range r) { return (shape){.hull = r, .run = r.end - r.start}; }
// A shape may be kept without the dimensions that it does not use.
static inline size_t shape_bytes(const shape *s) { return offsetof(shape, dim) + s->rank * sizeof *s->dim; }
// The first run that ends after `address`, or an empty range.
range accord_next_run(const shape *s, const char *address);
bool accord_shape_holds(const shape *outer, const shape *inner);
bool accord_shapes_meet(const shape *a, const shape *b);
// Describes plain bytes as a scalar.
static inline accord_descriptor describe_bytes(const void *start, size_t bytes) {
  return (accord_descriptor){.base = (char *)start, .element_bytes = bytes};
}
enum { MAX_DESCRIPTOR_BYTES = sizeof(accord_descriptor) + MAX_RANK * sizeof(accord_dim) + 16 };

// watch.c: host memory whose release must be noticed.
typedef struct watch {
  struct watch *next, **link;
  const char *address;
  struct watch **released; // the list that it then moves to
} watch;
enum { WATCH_SHIFT = 8, WATCH_LISTS = 1 << 16 };
extern watch *accord_watches[WATCH_LISTS];
// False if nothing in the range is watched. Every free() asks, so small ranges take two loads.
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
extern _Atomic bool accord_watching; // something has been watched

// The elements that one clause mapped, with its reference counts. An element is present while a part has it.
typedef struct part {
  struct table_entry *entry; // NULL once its host memory is released
  struct part *next;
  int64_t structured, dynamic;
  uint64_t serial;
  bool fresh; // made by the directive that is being entered
  const accord_site *site;
  shape shape;
} part;

// An entry of the present table: one block of device memory, laid out as the host range is, for parts whose
// hulls overlap or that one address must reach. Entries are recycled but never freed, and keep their owner,
// so that a site's cached pointer is always safe to test. A dead entry has an empty range.
typedef struct table_entry {
  range range;
  struct device *owner;
  part *parts;
  uint64_t queues; // the bits of the queues that have used it
  bool declared;   // a global, as against the other permanent mappings
  bool pooled;     // its device memory is released with it
  bool attached;   // a device pointer was attached to it
  bool exposed;    // the program was given its device address, so it cannot move
  struct table_entry *next_free;
  accord_mapping mapping;
  watch watch;
} entry;

// Host memory with a place of its own in the device code, outside the present table.
typedef struct twin {
  range host;
  char *address;
} twin;

// An image's own copy of a module variable or a type descriptor. The original is the one that the tables
// know.
typedef struct mirror {
  const accord_image *image;
  void *original, *copy;
  size_t bytes; // 0 for a type descriptor, which does not change
  struct mirror *next;
} mirror;

// An activity queue. Each device also has one for synchronous work, on the NULL stream.
typedef struct queue {
  range key; // the async value, as a range of one
  accord_stream stream;
  uint64_t bit; // shared by every 64th queue; 0 for the synchronous one
  accord_event mark;
  void *scratch; // for reductions
  size_t scratch_bytes;
  struct queue *next;
} queue;

// Memory that queued work still uses.
typedef struct garbage {
  struct garbage *next;
  void *device_memory; // or NULL
  accord_event done;   // on the first item of a batch
  char snapshot[];
} garbage;

typedef struct device {
  accord_device base;
  _Atomic uint64_t registered; // how much of the registry is loaded; 0 until the device is open
  pthread_mutex_t lock;        // recursive; guards everything below
  bool described, open;
  size_t images, types, globals, allocatables; // how many are loaded
  range_map table, attachments, queue_map;
  range_map twins, links; // of `twin`: type descriptors, and `declare link` globals
  uint64_t generation;    // changes whenever the table grows; no two devices share a value
  uint64_t parts_made;
  entry *free_entries;
  watch *released; // of entries whose host memory is gone
  struct followed **followed;
  size_t followed_count;
  mirror *_Atomic mirrors;
  const accord_image *typed_for; // whose type descriptors the attachments name
  queue synchronous, *_Atomic queues;
  size_t queue_count;
  garbage *retired, *last_retired;
  size_t retired_batches;
  accord_stream idle_stream;              // for timing
  const accord_site *_Atomic last_kernel; // for a fault that shows up later
} device;
static inline device *device_of(accord_device *base) { return (device *)base; }
static inline accord_device *base_of(device *d) { return &d->base; }

#define OBSERVE(d, hook, ...)                                                                                \
  do {                                                                                                       \
    const accord_observer *observer = (d)->base.plugin->observer;                                            \
    if (observer && observer->hook)                                                                          \
      observer->hook(&(d)->base, __VA_ARGS__);                                                               \
  } while (0)

// Defines `site`, the site of the library routine that it stands in.
#define ROUTINE_SITE(routine, clause_kind, clause_flags)                                                     \
  static union {                                                                                             \
    accord_site site;                                                                                        \
    struct {                                                                                                 \
      int32_t line, column;                                                                                  \
      uint32_t kind, flags;                                                                                  \
      void *cache[2];                                                                                        \
      char text[sizeof routine + 2];                                                                         \
    } storage;                                                                                               \
  } routine_site = {.storage = {.kind = clause_kind, .flags = clause_flags, .text = "\0" routine}};          \
  accord_site *site = &routine_site.site
#define SITE(routine) ROUTINE_SITE(routine, 0, 0)

// registry.c
typedef struct built_for {
  const accord_plugin *nvidia, *multicore;
  bool linked; // some image is registered
  bool host;   // one of them was built with -acc=host
} built_for;
built_for accord_built_for(void);
extern _Atomic uint64_t accord_registry_size; // starts at 1, and grows with each registration
void accord_load_registry(device *d);

// twins.c
void accord_add_mirror(device *d, const accord_image *image, void *original, void *copy, size_t bytes);
// accord_twin_type for the kernels of one image.
const void *accord_type_in(device *d, const accord_image *image, const void *host);

// mirrors.c
// Copies the globals that the kernel's image shares with an earlier one into it, or back.
accord_status accord_copy_mirrors(device *d, const accord_site *kernel, bool back, accord_stream stream);

// devices.c
extern const accord_plugin accord_host_plugin;
device *accord_host_device(void);
// The plugin that serves an accord_device_type, or NULL, and how many devices it has.
const accord_plugin *accord_plugin_of_type(int64_t type, int *count, const char **why);
// Ends the program if there is no such device. ACCORD_UNSET is the number in use.
device *accord_open_device(const accord_site *site, int64_t type, int64_t number);
// A device with its properties, which need not be open; NULL if there is no such device.
const accord_device *accord_described_device(int64_t type, int number);
// Which of a plugin's `count` devices this thread would use.
int64_t accord_number_in_use(const accord_plugin *plugin, int count);

// queues.c: the work of one directive on one queue, done with the device locked.
typedef struct operation {
  device *device;
  const accord_site *site;
  queue *queue;
  accord_stream stream;
  bool synchronous; // its end waits for the stream
  bool queued;      // it has put work on the stream
  garbage *garbage;
} operation;
queue *accord_queue(device *d, const accord_site *site, int64_t async);
operation accord_begin(device *d, const accord_site *site, queue *q);
void accord_end(operation *op);
void accord_op_copy(operation *op, const accord_site *site, const accord_copy *copy);
void accord_op_send(operation *op, void *to, const void *from, size_t bytes);
void accord_op_zero(operation *op, void *to, size_t bytes);
void accord_op_release(operation *op, void *device_memory);
// Puts the operation's later work after what the queues with these bits hold now.
void accord_op_follow(operation *op, uint64_t bits);
// Releases retired memory whose work is done; with `block`, all of it.
void accord_reap(device *d, bool block);
// Whether the queue, or every queue, is idle.
bool accord_queue_idle(device *d, const accord_site *site, int64_t async);
bool accord_queues_idle(device *d, const accord_site *site);
extern _Thread_local int64_t accord_default_async;

// table.c. The device is locked.
// The entry that the site found last, if it holds all of `wanted`.
static inline entry *cached_entry(const device *d, accord_site *site, range wanted) {
  entry *e = __atomic_load_n((entry **)&site->cache[0], __ATOMIC_ACQUIRE);
  return e && e->owner == d && contains(e->range, wanted) ? e : NULL;
}
// The entry that holds all of `wanted`; else any that overlaps it; else NULL.
entry *accord_lookup(device *d, accord_site *site, range wanted);
// Makes an entry with no part. Allocates the device memory unless it is given.
entry *accord_map(operation *op, const accord_site *site, range host, const accord_descriptor *variable,
                  void *device_memory);
// Takes an entry out of the table, and then ends it.
void accord_unlist(device *d, entry *e);
void accord_retire(operation *op, entry *e, const accord_site *site);
void accord_unmap(operation *op, entry *e, const accord_site *site);
// Deletes the parts within `host` that nothing holds, and the entries that are left with none.
void accord_drop_unused(operation *op, range host, const accord_site *site);
void accord_unmap_dead(device *d, range host);
void accord_unmap_all(device *d, const accord_site *site);
// Deletes the mappings of host memory that has been released.
void accord_unmap_released(device *d);
static inline char *on_device(const entry *e, const void *host) {
  return (char *)((uintptr_t)e->mapping.device + ((uintptr_t)host - (uintptr_t)e->range.start));
}
// Reports that a clause's data is absent, or only partly in `overlap`. Returns only if an observer goes on.
void accord_report_absent(device *d, const accord_site *site, const accord_descriptor *variable, range wanted,
                          const entry *overlap);

// parts.c. The device is locked.
part *accord_add_part(entry *e, const accord_site *site, const shape *s);
static inline bool is_unused(const part *p) {
  return !p->structured && !p->dynamic && !p->entry->mapping.permanent;
}
// The part of `e` that has all of a shape, or NULL.
part *accord_part_holding(const entry *e, const shape *s);
// The entry in which the byte at `host` is present, or NULL.
entry *accord_entry_with(device *d, const void *host);
typedef struct parts {
  part **items; // for the caller to free
  size_t count;
} parts;
// The parts that have some of a shape, and that `counts` accepts unless it is NULL.
parts accord_parts_meeting(device *d, const shape *s, bool (*counts)(const part *));
// Visits the ranges of a shape that none of the parts has.
void accord_each_gap(const shape *s, parts others, void (*visit)(range, void *), void *context);
typedef enum coverage { COVERS_NONE, COVERS_SOME, COVERS_ALL } coverage;
coverage accord_coverage(device *d, const shape *s);

// unite.c: the entry that holds `host`, which it makes of those that overlap it. NULL if one of them cannot
// move.
entry *accord_unite(operation *op, const accord_site *site, range host, const accord_descriptor *variable);

// stand_in.c: a copy outside the table, for one kernel, of a variable whose present parts cannot move.
typedef struct stand_in stand_in;
stand_in *accord_gather(operation *op, const accord_site *site, const shape *s, bool fill, char **twin);
void accord_scatter(operation *op, const accord_site *site, stand_in *in, bool copy_back);

// follow.c: brings the table up to date with what the host has allocated and released.
void accord_follow(device *d, accord_site *site, accord_descriptor *allocatable);
void accord_catch_up(device *d); // with the device locked

// memory.c: whether the device reaches the address as it is.
bool accord_is_device_memory(const void *address);
// Whether the program allocated it as device or managed memory. Only -gpu=unified makes the two differ.
bool accord_is_device_allocation(const void *address);
// Host memory that is released must not stay registered: copies from its address would read the old pages.
extern _Atomic bool accord_program_pins;
void accord_unpin_within(range host);

// transfer.c
void accord_transfer(operation *op, const accord_site *site, entry *e, const shape *s,
                     accord_direction direction);
// Moves the elements that lie in no part that `spares` accepts, whatever entries they are in.
void accord_transfer_except(operation *op, const accord_site *site, const shape *s,
                            bool (*spares)(const part *), accord_direction direction);

// objects.c: borrows device memory for a derived type's value, and sends it there with its members. Returns
// the twin of the hull's start, or NULL if the bytes alone will do.
char *accord_send_object(operation *op, const accord_site *site, const accord_descriptor *variable,
                         const shape *s);

// attach.c
// Most holders are local variables, and are not present. A site remembers that in one word, which mixes the
// holder's address with the state of the table.
static inline void *absence_of(const device *d, const void *holder) {
  return (void *)((uintptr_t)holder + d->generation * 0x9e3779b97f4a7c15u);
}
static inline bool known_absent(const device *d, accord_site *site, const void *holder) {
  return __atomic_load_n(&site->cache[1], __ATOMIC_RELAXED) == absence_of(d, holder);
}
// `holder` is a descriptor, or with `is_descriptor` false a C pointer.
bool accord_attach(operation *op, accord_site *site, void *holder, bool is_descriptor, char *device_base,
                   entry *target);
void accord_detach(operation *op, const accord_site *site, void *holder, bool finalize);
void accord_forget_attachments(device *d, range within);
// The entry that a holder is attached to, or NULL.
entry *accord_attached_to(device *d, const void *holder);
void accord_retype_attachments(operation *op, const accord_image *image);
// Makes the attachments to one entry lead to the other, which has taken its place.
void accord_reattach(operation *op, const accord_site *site, const entry *from, entry *to);

// api_data.c: a data routine of the library is a directive with one clause, of the site's kind.
void *accord_data_routine(accord_site *site, const accord_descriptor *variable, int64_t async);
bool accord_is_present(const accord_descriptor *variable);
void accord_attach_routine(void *holder, bool is_descriptor, int64_t async);
void accord_detach_routine(void *holder, bool finalize, int64_t async);
// X(routine, clause kind, clause flags)
#define DATA_ENTRY_ROUTINES(X) X(copyin, ACCORD_COPYIN, 0) X(create, ACCORD_CREATE, 0)
#define OTHER_DATA_ROUTINES(X)                                                                               \
  X(copyout, ACCORD_COPYOUT, 0)                                                                              \
  X(copyout_finalize, ACCORD_COPYOUT, ACCORD_FINALIZE)                                                       \
  X(delete, ACCORD_DELETE, 0)                                                                                \
  X(delete_finalize, ACCORD_DELETE, ACCORD_FINALIZE)                                                         \
  X(update_device, ACCORD_UPDATE_DEVICE, 0)                                                                  \
  X(update_self, ACCORD_UPDATE_SELF, 0)

// cpu.c
enum { MAX_DYNAMIC_SHARED_BYTES = 227 << 10 }; // as on the largest GPUs
extern _Thread_local const accord_gang *accord_gang_in_progress;

// profile.c
enum {
  NOTIFY_LAUNCHES = 1,
  NOTIFY_TRANSFERS = 2,
  NOTIFY_REGIONS = 4,
  NOTIFY_WAITS = 8,
  NOTIFY_ALLOCATIONS = 16,
};
typedef struct profile_settings {
  int notify;
  bool timed, synchronous;
} profile_settings;
extern profile_settings accord_profile; // set before the first device opens
void accord_read_profile_settings(void);
void accord_notify(const device *d, const accord_site *site, const char *event, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define NOTIFY(what, ...) (accord_profile.notify & (what) ? accord_notify(__VA_ARGS__) : (void)0)

// timeline.c
typedef enum activity { KERNEL, UPLOAD, DOWNLOAD, DEVICE_COPY, WAIT } activity;
typedef struct span span;
// Returns whether a summary or a trace was asked for.
bool accord_start_timeline(void);
span *accord_begin_span(device *d, const accord_site *site, activity what, size_t bytes,
                        accord_stream stream);
void accord_end_span(span *s);
// Adds a range that the program named, from the time `start` until now, to the trace.
void accord_trace_range(const char *name, int64_t start);
// The async value that a stream serves, or ACCORD_ASYNC_SYNC.
int64_t accord_async_of(device *d, accord_stream stream);

// report.c
void accord_warn(const accord_site *site, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void accord_fail_with_note(const accord_site *site, const char *text, const accord_site *note_site,
                                     const char *note);

#endif
