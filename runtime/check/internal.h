// The check device: a GPU emulated on the host, which watches every access for offload bugs.
//
// Work runs when it is queued, one thread at a time, so every run is the same. Each stretch of a thread and
// each copy takes the next stamp from a clock. A cell beside each element holds the stamps of its last write
// and of one read, and two accesses race when nothing orders their stamps (order.c, launch.c).
//
// Code that was not instrumented writes memory unseen, so a cell's state is only ever a suspicion: before
// anything is reported, the values must bear it out.
#ifndef ACCORD_CHECK_INTERNAL_H
#define ACCORD_CHECK_INTERNAL_H

#include "accord_check.h"
#include "accord_core.h"
#include "check/simt.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Stamps are even, and 0 is before everything. A cell adds ATOMIC_STAMP for an atomic access.
typedef uint32_t stamp;
enum { ATOMIC_STAMP = 1 };

// Which copy of an element is newer. `snapshot` is a digest of the older copy's value when that was decided.
typedef enum cell_state {
  UNSET,            // nothing was seen to write the device's copy
  LOST,             // both have a value that an earlier mapping changed and dropped
  SAME,             // both copies were equal
  DEVICE_NEWER,     // for memory with no host copy: just set
  HOST_NEWER,       //
  DEVICE_NEWER_YET, // unless unseen code wrote the host's old value again
  HOST_NEWER_YET,   // and the reverse
  ATTACHED,         // a pointer that differs between the two on purpose
} cell_state;

enum { SITE_BITS = 14 };
typedef struct cell {
  stamp writer, reader;
  uint32_t snapshot;
  uint32_t writer_site : SITE_BITS, state : 3;
  uint32_t displaced : 1; // an earlier reader, on another queue, is among the block's `displaced`
  uint32_t reader_site : SITE_BITS;
} cell;

// Beside accord_memory's kinds.
enum { GLOBAL_MEMORY = ACCORD_MEMORY_PINNED + 1, SHARED_MEMORY, HEAP_MEMORY };
enum { MAX_DISPLACED = 4 };

// One allocation. It has an address range to itself that is far larger than it is, so that an access out of
// bounds still leads to it.
typedef struct block {
  char *start;
  size_t bytes;   // 0 once it is freed
  cell *cells;    // one for each 1 << shift bytes; NULL until first needed
  char *host;     // the host's copy of the whole block, or NULL
  uint32_t shift; // only ever falls, to the smallest access
  size_t
      quick[2]; // the number of cells, for accesses of 4 and of 8 bytes that may take the fast path; else 0
  size_t sound[2];    // the same, while the running kernel may read any cell of an input unchecked
  size_t first_reads; // of inputs' cells, in the launch that began at `counted_in`
  stamp counted_in;
  int kind, slot_class;
  size_t slot;
  struct view *views;
  const accord_site *site, *freed_at; // either may be NULL
  struct {
    stamp reader;
    char *start, *end;
  } displaced[MAX_DISPLACED];
  bool escaped;          // code that is not instrumented was given its address
  char *doubted;         // from here on, HOST_NEWER has become HOST_NEWER_YET; or NULL
  uint64_t gang;         // of shared memory: the gang that it was last cleared for
  struct block *sibling; // of shared memory: the next gang's, in a cooperative launch
} block;

// Host memory with a copy in a block. After unmapping it lives on with no block, if writes were lost.
typedef struct view {
  char *host, *device;
  size_t bytes;
  block *block;
  struct view *next; // of the block
  const accord_site *site, *unmapped_at;
  accord_descriptor *variable; // or NULL
  bool declared;               // by `declare` in a module
  uint64_t serial;
  char *doubted; // from here on, DEVICE_NEWER had become DEVICE_NEWER_YET at `doubted_at`
  stamp doubted_at;
  cell *lost; // in place of the block's cells
  uint32_t lost_shift;
  struct view *earlier; // the view with lost writes that this one replaced, until it is filled
  bool scalar;          // it stands for a firstprivate copy
} view;

// An access by the program, as far as a message needs it.
typedef struct element_access {
  accord_site *site;
  int64_t subscripts[3];
  const accord_descriptor *array; // or NULL
} element_access;

// A launch or a copy that the host has not waited for.
typedef struct operation {
  stamp first, last;
  struct stream *stream;
  uint64_t number; // on its stream, from 1
  const accord_site *site;
  bool kernel;
} operation;

// report.c

typedef enum problem {
  HOST_ADDRESS_ON_DEVICE,
  DEVICE_ADDRESS_ON_HOST,
  STALE_ON_DEVICE,
  STALE_ON_HOST,
  UNINITIALIZED_ON_DEVICE,
  OUT_OF_BOUNDS,
  NOT_PRESENT,
  PARTIALLY_PRESENT,
  ASYNC_RACE,
  RACE,
  BARRIER_DIVERGENCE,
  FREED_WHILE_MAPPED,
  LOST_DEVICE_WRITE, // the first of the warnings
  REDUNDANT_TRANSFER,
  LEAK,
  PROBLEMS
} problem;

// Short text, passed by value so that it can be an argument of a message.
typedef struct words {
  char text[320];
} words;
#define PRINTF_LIKE(n) __attribute__((format(printf, n, n + 1)))
words accord_check_words(const char *format, ...) PRINTF_LIKE(1);

extern bool accord_check_on;
void accord_check_configure(void);
bool accord_check_is_same_line(const accord_site *a, const accord_site *b);
// Whether this problem is wanted, and new at this site.
bool accord_check_is_new(problem kind, const accord_site *site);
// A report is one message, its notes, and accord_check_done, which may end the program.
void accord_check_report(problem kind, const accord_site *site, const char *format, ...) PRINTF_LIKE(3);
void accord_check_note(const accord_site *site, const char *format, ...) PRINTF_LIKE(2);
void accord_check_help(const char *format, ...) PRINTF_LIKE(1);
void accord_check_done(void);
// Ends a report, and holds it back until accord_check_release_held: a race on `subject` may explain it.
void accord_check_hold(const void *subject);
void accord_check_drop_held(const void *subject);
void accord_check_release_held(void);
_Noreturn void accord_check_exit(void);

// names.c

// A small number for a site, which fits a cell. 0 when there are too many.
uint32_t accord_check_access_number(accord_site *site);
uint32_t accord_check_clause_number(const accord_site *site);
const accord_site *accord_check_numbered(uint32_t number);
bool accord_check_wrote_padding(uint32_t number);
// The element at `address`, on either side, as the access names it. `v` may be NULL.
words accord_check_element(const element_access *a, const view *v, const char *address);
// A site's variable without its last subscripts, as a clause would name it.
words accord_check_variable(const accord_site *site);
// The mapped elements at a host address, under the name that they were mapped by.
words accord_check_mapped(const view *v, const char *host, size_t bytes);
// A note on where the data came from.
void accord_check_note_mapping(const view *v);
// Calls `visit` on each contiguous run of an array.
void accord_check_each_run(const element_access *a, void (*visit)(const element_access *, char *, size_t));

// memory.c

enum { SLOT_SHIFT = 24, SLOTS = 1 << 21 };
// A NaN as real(4) and as real(8), and as an integer a subscript that stays near its array.
#define POISON 0xfffa5a5afffa5a5aull

typedef struct arena {
  char *start;
  size_t bytes, used; // reserved; allocated
  block *slots[SLOTS];
} arena;
extern arena accord_check_arena;

static inline bool in_arena(const void *address) {
  return (uintptr_t)address - (uintptr_t)accord_check_arena.start < accord_check_arena.bytes;
}
// The block whose range of addresses holds `address`, which may lie outside its bytes; or NULL.
static inline block *block_near(const void *address) {
  size_t slot = ((uintptr_t)address - (uintptr_t)accord_check_arena.start) >> SLOT_SHIFT;
  return slot < SLOTS ? accord_check_arena.slots[slot] : NULL;
}
static inline bool block_holds(const block *b, const char *address, size_t bytes) {
  return b && (size_t)(address - b->start) < b->bytes && bytes <= (size_t)(b->start + b->bytes - address);
}
static inline view *view_at(const block *b, const char *address) {
  view *v = b->views;
  while (v && (size_t)(address - v->device) >= v->bytes)
    v = v->next;
  return v;
}
static inline char *host_twin(const view *v, const char *device) { return v->host + (device - v->device); }
static inline char *device_twin(const view *v, const char *host) { return v->device + (host - v->host); }

static inline uint64_t value_at(const char *address, size_t bytes) {
  uint64_t wide;
  uint32_t narrow;
  if (bytes == 8)
    return __builtin_memcpy(&wide, address, 8), wide;
  if (bytes == 4)
    return __builtin_memcpy(&narrow, address, 4), narrow;
  return (uint8_t)address[0] | (bytes == 2 ? (uint8_t)address[1] << 8 : 0);
}
static inline uint32_t digest(uint64_t value) { return value + (value >> 32) * 0x9e3779b1u; }

bool accord_check_open_arena(void);
block *accord_check_allocate(int kind, size_t bytes);
void accord_check_release(block *b);
// Makes the whole block as new.
void accord_check_unset(block *b);
bool accord_check_is_poison(const char *address, size_t bytes);
// The first cell of a range within the block, after making the cells small enough to cover it exactly.
cell *accord_check_cells(block *b, const char *address, size_t bytes);
// After the block's cells or views have changed.
void accord_check_review(block *b);
void accord_check_clear_stamps(void);
bool accord_check_is_constant(const void *address);

// order.c

// What the access now being checked is ordered after.
typedef struct moment {
  stamp now;
  stamp settled; // all before this is ordered before the operation
  stamp phase;   // the start of the operation, or its last grid barrier
  stamp gang;    // the start of the gang
  stamp barrier; // when all its threads last met
  stamp recent;  // the last time that the thread met others
  // For the fast paths: `settled`, `now`, and the stamps from `gang` to `barrier`. Nothing matches these
  // while they are closed.
  stamp quick_settled, quick_now, quick_span;
  stamp quick_reader; // a reader from here on stands for the running thread as well
  bool waited_for;    // the host does nothing else until the launch has ended
  bool locked;        // the thread holds the device's lock
} moment;
extern moment accord_check_moment;

static inline void open_fast_paths(bool open) {
  moment *m = &accord_check_moment;
  open = open && !m->locked;
  m->quick_settled = open ? m->settled : 0;
  m->quick_now = open ? m->now : ~0u;
  m->quick_reader = m->recent == m->gang ? m->phase : m->recent;
  m->quick_span = open ? m->barrier - m->gang : 0;
}

// One recursive lock covers the device. Instrumented device code runs with it held.
void accord_check_lock(void);
void accord_check_unlock(void);
// For a thread that only ever runs while the holder waits for it.
void accord_check_borrow_lock(void);

void accord_check_begin(accord_stream on, const accord_site *site, bool kernel);
void accord_check_end(void);
static inline stamp next_stamp(void) { return accord_check_moment.now += 2; }
const operation *accord_check_operation(void);
// The earlier operation with this stamp, if the current operation (or the host) is not ordered after it.
const operation *accord_check_unordered(stamp earlier, bool for_host);
bool accord_check_host_has_seen(const operation *op);
bool accord_check_is_after(const operation *op);
// Reports the current operation's or the host's `action` on `name` as racing with `other`.
void accord_check_async_race(const accord_site *site, const char *name, const char *action,
                             const operation *other, bool other_writes, bool for_host);
void accord_check_name_queue(accord_device *device, accord_stream on, int64_t async);
accord_status accord_check_create_stream(accord_device *device, bool blocking, accord_stream *created);
accord_status accord_check_finish_stream(accord_device *device, accord_stream on, bool wait);
accord_status accord_check_finish_device(accord_device *device);
accord_status accord_check_create_event(accord_device *device, bool timed, accord_event *created);
accord_status accord_check_destroy_event(accord_device *device, accord_event event);
accord_status accord_check_record_event(accord_device *device, accord_event event, accord_stream on);
accord_status accord_check_await_event(accord_device *device, accord_stream on, accord_event event);
accord_status accord_check_finish_event(accord_device *device, accord_event event, bool wait);
accord_status accord_check_elapsed(accord_device *device, accord_event start, accord_event end, float *time);

// launch.c

accord_status accord_check_launch(void (*kernel)(void *), const accord_grid *grid, accord_stream on,
                                  const accord_site *directive, size_t arena_bytes);
// Whether nothing orders an earlier access of this launch before the running thread.
bool accord_check_is_concurrent(stamp earlier);
words accord_check_who(stamp when);
bool accord_check_in_cuda_kernel(void);
// The running gang's copy of shared memory, which starts unset.
void *accord_check_gang_copy(block *shared);
// Whether the address is the running kernel's own: its arguments or a thread's stack.
bool accord_check_is_private(const void *address);
// An atomic or volatile access, which may be polling for another thread or taking over from it.
void accord_check_synchronize(const char *address, size_t bytes, bool always_yield);

// storage.c

// The size that a GPU's arena would have in the running launch.
extern size_t accord_check_arena_limit;

// kernel_access.c

void accord_check_scalar(accord_site *site, char *address, int64_t i, int64_t j, int64_t k);
void accord_check_report_local(accord_site *site, bool outside, int64_t i, int64_t j, int64_t k);
// Judges the last write, if that depends on the value that it stored.
void accord_check_settle(void);
// The operation on another queue that reading or writing a cell would race with, or NULL.
const operation *accord_check_rival(const block *b, const cell *c, const char *address, bool writing,
                                    bool for_host, bool *rival_writes);
void accord_check_record_reader(block *b, cell *c, char *address, stamp reader, uint32_t site);

// quick_access.c

// An offset that is not aligned becomes an index that is too large.
static inline size_t cell_index(const block *b, const char *address, int shift) {
  return __builtin_rotateright64(address - b->start, shift);
}
// These check and record an access to a cell, unless they return false.
bool accord_check_quick_read4(const accord_site *site, block *b, size_t index);
bool accord_check_quick_read8(const accord_site *site, block *b, size_t index);
bool accord_check_quick_write4(const accord_site *site, block *b, size_t index);
bool accord_check_quick_write8(const accord_site *site, block *b, size_t index);
// Ends the exemption of inputs, with their launch.
void accord_check_forget_inputs(void);
// Checks any plain access of 4 or 8 bytes, and leaves its block in the site's cache.
void accord_check_uncached(accord_site *site, char *address, int64_t i, int64_t j, int64_t k);

// host_access.c

// Host memory is about to be given back.
void accord_check_host_freed(char *start, size_t bytes);

// watch.c

enum { WATCH_SHIFT = 12, WATCH_ENTRIES = 1 << 16 };
// How many views and spans touch each page, by the page's low bits.
extern uint32_t accord_check_watched[WATCH_ENTRIES];

// Host memory that a copy has touched.
typedef struct span {
  char *start;
  size_t bytes, rows, pitch;
  operation copy;
  bool changed;  // the copy stored other values there
  bool poisoned; // some of them were never set on the device
} span;

void accord_check_add_view(view *v);
void accord_check_remove_view(view *v);
// The first view that overlaps the host range, or NULL.
view *accord_check_find_view(const char *start, const char *end);
void accord_check_add_span(span s);
// Visits the spans that overlap a host range, with the first address of the overlap, until `visit` is true.
bool accord_check_find_span(char *start, char *end, bool (*visit)(const span *, char *, void *),
                            void *context);
void accord_check_forget_spans(const char *start, const char *end);
// Drops the spans of copies that the host has now waited for.
void accord_check_retire_spans(void);

// mappings.c

extern const accord_observer accord_check_observer;
// The directive that the next launch comes from, once; NULL for a CUDA launch.
const accord_site *accord_check_take_directive(void);
// Forgets a view that has no block any more.
void accord_check_drop_view(view *v);
void accord_check_detach_view(view *v);
void accord_check_report_leaks(void);
// The cell of a view with no block, if the host still has the value from before the device's write; or NULL.
const cell *accord_check_lost_write(const view *v, const char *host);
// `side` is where the outdated value is read.
void accord_check_report_lost(const element_access *a, const view *v, const char *address, const cell *c,
                              const char *side);

// copies.c

void accord_check_announce_copy(accord_device *device, accord_mapping *mapping, const accord_site *site,
                                const accord_copy *copy, accord_stream on);
accord_status accord_check_copy(accord_device *device, const accord_copy *copy, accord_stream on);
accord_status accord_check_fill(accord_device *device, void *to, const void *value, size_t width,
                                size_t count, accord_stream on);
void accord_check_report_waste(void);

#endif
