// Runs the threads of a gang (a CUDA block) on one OS thread, in a fixed order. A thread runs until it ends
// or waits, and only a thread that waits keeps a stack of its own. All state is local to the OS thread, so
// several may each run a gang at once. Internal.
#ifndef ACCORD_FIBER_H
#define ACCORD_FIBER_H

#include <stdbool.h>
#include <stdint.h>

enum { ACCORD_FIBER_MAX_THREADS = 1024, ACCORD_FIBER_WARP = 32 };

typedef struct accord_fiber_job {
  int32_t threads;
  // Runs one thread. Threads start in the order of their numbers.
  void (*run)(void *context, int32_t thread);
  // Optional. The thread goes on after other threads have run.
  void (*resume)(void *context, int32_t thread);
  // Optional. A meeting among the threads [first, first + count) is complete, and nobody has left it yet.
  void (*met)(void *context, int32_t first, int32_t count);
  // Optional. The threads wait for each other at meetings that cannot complete. If this returns, they are
  // all let go.
  void (*stuck)(void *context);
  void *context;
} accord_fiber_job;

// Returns when every thread has ended; false if there was no memory for stacks.
bool accord_fiber_run(const accord_fiber_job *job);
// The running thread's number, or -1 outside a job.
int32_t accord_fiber_thread(void);

// What a meeting leaves behind. It stays valid until the thread next waits or ends.
typedef struct accord_fiber_meeting {
  const uint64_t *values; // what each thread brought, counted from the meeting's first thread
  const bool *present;    // who came; the values of the others are 0
} accord_fiber_meeting;

// Waits for the threads [first, first + count), which include the caller. Those that have ended count as
// arrived. A barrier is accord_fiber_meet(0, threads, 0).
accord_fiber_meeting accord_fiber_meet(int32_t first, int32_t count, uint64_t value);
// Waits for the lanes of the caller's warp that are in `mask`; the result has 32 entries. When no thread can
// run any more, the meeting takes place without the missing lanes, as in a diverged warp.
accord_fiber_meeting accord_fiber_meet_warp(uint32_t mask, uint64_t value);
// Lets the other threads run first. For a thread that polls memory.
void accord_fiber_yield(void);

// Whether the thread is waiting at a meeting. For `met` and `stuck`.
bool accord_fiber_waits(int32_t thread);
// Whether the address lies in a stack of the calling OS thread's job.
bool accord_fiber_owns(const void *address);

#endif
