// The fiber scheduler. A stack runs one thread after another until one of them waits; that thread keeps the
// stack, and a fresh stack takes over the threads that have not started.
#include "accord_fiber.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
  MAX = ACCORD_FIBER_MAX_THREADS,
  WARP = ACCORD_FIBER_WARP,
  // Address space only. The odd sizes keep the stacks' tops out of each other's cache and TLB sets.
  STACK_BYTES = (16 << 20) + (64 << 10),
  SMALL_STACK_BYTES = (512 << 10) + (64 << 10), // under `ulimit -v`; a GPU's thread has no more
  GUARD_BYTES = 64 << 10,
  // Each guard takes two of the 65,530 mappings that Linux allows a process. The threads run the same code,
  // so the first few stand for all.
  GUARDED_STACKS = 32,
  FRAME_WORDS = 8, // of switch.S
  RETURN_WORD = 6,
};

void accord_fiber_switch(void **from, void *to);

typedef struct meeting {
  int32_t first, count;
  uint32_t mask;   // the lanes of a warp's meeting; 0 when the whole range meets
  int32_t missing; // threads still to come
  int32_t holders; // threads that wait here or may still read the result
  struct meeting *next;
  bool present[MAX];
  uint64_t values[MAX];
} meeting;

typedef struct fiber {
  void *top; // the stack pointer while it does not run
  meeting *meeting;
  int16_t stack;
  bool waits, ended;
} fiber;

typedef struct scheduler {
  const accord_fiber_job *job;
  int32_t current, started, stack;
  void *caller;
  meeting *open, *spare;
  uint32_t head, tail; // of `ready`
  char *stacks;
  size_t stack_bytes;
  int32_t stacks_made, stacks_free;
  int16_t ready[MAX], free_stacks[MAX];
  fiber fibers[MAX];
} scheduler;

static _Thread_local scheduler *local;
static pthread_key_t cleanup;

static void destroy(void *state) {
  scheduler *s = state;
  for (meeting *m; (m = s->spare); free(m))
    s->spare = m->next;
  munmap(s->stacks, MAX * s->stack_bytes);
  free(s);
  local = NULL;
}

static void make_key(void) { pthread_key_create(&cleanup, destroy); }

static scheduler *create(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  scheduler *s = calloc(1, sizeof *s);
  if (!s)
    return NULL;
  struct rlimit space;
  s->stack_bytes =
      !getrlimit(RLIMIT_AS, &space) && space.rlim_cur != RLIM_INFINITY ? SMALL_STACK_BYTES : STACK_BYTES;
  s->stacks = mmap(NULL, MAX * s->stack_bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (s->stacks == MAP_FAILED) {
    free(s);
    return NULL;
  }
  madvise(s->stacks, MAX * s->stack_bytes, MADV_NOHUGEPAGE);
  pthread_once(&once, make_key);
  pthread_setspecific(cleanup, s);
  return s;
}

static bool invited(const meeting *m, int32_t thread) {
  uint32_t n = thread - m->first;
  return n < (uint32_t)m->count && (!m->mask || (m->mask >> n & 1));
}

// Closes the meeting that `link` points at, and makes its threads ready.
static void complete(scheduler *s, meeting **link) {
  meeting *m = *link;
  *link = m->next;
  if (s->job->met)
    s->job->met(s->job->context, m->first, m->count);
  for (int32_t n = 0; n < m->count; n++)
    if (m->present[n]) {
      s->fibers[m->first + n].waits = false;
      s->ready[s->tail++ % MAX] = m->first + n;
    }
}

static void drop_result(scheduler *s, fiber *f) {
  meeting *m = f->meeting;
  f->meeting = NULL;
  if (m && --m->holders == 0) {
    m->next = s->spare;
    s->spare = m;
  }
}

// With no thread left to run, a diverged warp goes on without its other lanes. Any other wait is a deadlock.
static void unblock(scheduler *s) {
  meeting **link = &s->open;
  while (*link && !(*link)->mask)
    link = &(*link)->next;
  if (*link) {
    complete(s, link);
    return;
  }
  if (s->job->stuck)
    s->job->stuck(s->job->context);
  while (s->open)
    complete(s, &s->open);
}

static _Noreturn void carry(void);

static void *fresh_stack(scheduler *s) {
  if (s->stacks_free) {
    s->stack = s->free_stacks[--s->stacks_free];
  } else {
    s->stack = s->stacks_made++;
    if (s->stack < GUARDED_STACKS)
      mprotect(s->stacks + s->stack * s->stack_bytes, GUARD_BYTES, PROT_NONE);
  }
  size_t stagger = s->stack * 4416 % (64 << 10);
  void **frame = (void **)(s->stacks + (s->stack + 1) * s->stack_bytes - stagger) - FRAME_WORDS;
  memset(frame, 0, FRAME_WORDS * sizeof *frame);
  frame[RETURN_WORD] = (void *)carry;
  return frame;
}

// Leaves this stack for a ready thread, else a new one, else the job's caller.
static void dispatch(scheduler *s, void **from, bool start_first) {
  if (s->started < s->job->threads && (start_first || s->head == s->tail)) {
    accord_fiber_switch(from, fresh_stack(s));
    return;
  }
  if (s->head == s->tail && s->open)
    unblock(s);
  if (s->head == s->tail) {
    accord_fiber_switch(from, s->caller);
    return;
  }
  s->current = s->ready[s->head++ % MAX];
  fiber *next = &s->fibers[s->current];
  s->stack = next->stack;
  if (from != &next->top)
    accord_fiber_switch(from, next->top);
}

static void end_thread(scheduler *s) {
  fiber *f = &s->fibers[s->current];
  f->ended = true;
  drop_result(s, f);
  for (meeting **link = &s->open; *link;)
    if (invited(*link, s->current) && --(*link)->missing == 0)
      complete(s, link);
    else
      link = &(*link)->next;
}

static _Noreturn void carry(void) {
  scheduler *s = local;
  do {
    s->current = s->started++;
    s->job->run(s->job->context, s->current);
    end_thread(s);
  } while (s->head == s->tail && s->started < s->job->threads);
  void *unused;
  s->free_stacks[s->stacks_free++] = s->stack;
  dispatch(s, &unused, false);
  __builtin_unreachable();
}

static void suspend(scheduler *s, bool start_first) {
  fiber *f = &s->fibers[s->current];
  f->stack = s->stack;
  dispatch(s, &f->top, start_first);
  if (s->job->resume)
    s->job->resume(s->job->context, s->current);
}

static meeting *open_meeting(scheduler *s, int32_t first, int32_t count, uint32_t mask) {
  meeting *m = s->spare;
  if (m)
    s->spare = m->next;
  else if (!(m = malloc(sizeof *m)))
    abort();
  m->first = first, m->count = count, m->mask = mask, m->missing = m->holders = 0;
  memset(m->present, 0, mask ? WARP : count);
  memset(m->values, 0, (mask ? WARP : count) * sizeof *m->values);
  for (int32_t thread = first; thread < first + count; thread++)
    m->missing += invited(m, thread) && !s->fibers[thread].ended;
  m->next = s->open;
  return s->open = m;
}

static accord_fiber_meeting meet(scheduler *s, int32_t first, int32_t count, uint32_t mask, uint64_t value) {
  fiber *f = &s->fibers[s->current];
  drop_result(s, f);
  if (count > s->job->threads - first)
    count = s->job->threads - first;
  meeting **link = &s->open;
  while (*link && ((*link)->first != first || (*link)->count != count || (*link)->mask != mask))
    link = &(*link)->next;
  if (!*link) {
    open_meeting(s, first, count, mask);
    link = &s->open;
  }
  meeting *m = *link;
  m->present[s->current - first] = true;
  m->values[s->current - first] = value;
  m->holders++;
  f->meeting = m;
  f->waits = true;
  if (--m->missing == 0)
    complete(s, link);
  suspend(s, false);
  return (accord_fiber_meeting){m->values, m->present};
}

bool accord_fiber_run(const accord_fiber_job *job) {
  if (!local && !(local = create()))
    return false;
  scheduler *s = local;
  s->job = job;
  s->started = 0;
  memset(s->fibers, 0, job->threads * sizeof *s->fibers);
  dispatch(s, &s->caller, true);
  s->job = NULL;
  return true;
}

int32_t accord_fiber_thread(void) { return local && local->job ? local->current : -1; }

accord_fiber_meeting accord_fiber_meet(int32_t first, int32_t count, uint64_t value) {
  return meet(local, first, count, 0, value);
}

accord_fiber_meeting accord_fiber_meet_warp(uint32_t mask, uint64_t value) {
  scheduler *s = local;
  return meet(s, s->current / WARP * WARP, WARP, mask | 1u << s->current % WARP, value);
}

void accord_fiber_yield(void) {
  scheduler *s = local;
  s->ready[s->tail++ % MAX] = s->current;
  suspend(s, true);
}

bool accord_fiber_waits(int32_t thread) { return local->fibers[thread].waits; }

bool accord_fiber_owns(const void *address) {
  return local && (uintptr_t)address - (uintptr_t)local->stacks < MAX * local->stack_bytes;
}
