// What the check device's library (device/, linked into the kernels) asks of the runtime.
#ifndef ACCORD_CHECK_SIMT_H
#define ACCORD_CHECK_SIMT_H

#include "accord_fiber.h"
#include <stddef.h>

// Who is running. One launch runs at a time, and one thread of it.
typedef struct accord_check_place {
  uint32_t gang[3], gangs[3], thread[3], threads[3];
  int32_t number, count; // of the thread in its gang; of the gang's threads
} accord_check_place;
extern accord_check_place accord_check_running;

void accord_check_grid_barrier(void);
void accord_check_lock_device(void);
void accord_check_unlock_device(void);
// What was written so far is ordered before whatever follows a later atomic operation.
void accord_check_fence(void);
// Orders all that has happened before what the gang does next.
void accord_check_gather(void);
void *accord_check_dynamic_shared(void);

void *accord_check_heap_allocate(size_t bytes);
void accord_check_heap_free(void *address);
// Storage of the arena, or NULL. A thread's goes back through accord_check_heap_free.
struct accord_site;
void *accord_check_take(const struct accord_site *site, size_t bytes, bool shared);
void accord_check_give_shared(void *address);
void accord_check_print(const char *lines);
_Noreturn void accord_check_stop(int status, const char *line);

#endif
