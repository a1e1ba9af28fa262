// The threads of the running kernel, and the order among them.
#ifndef ACCORD_CHECK_THREADS_H
#define ACCORD_CHECK_THREADS_H

#include "check/memory.h"
#include "check/report.h"
#include "check/simt.h"

void accord_check_start_threads(const accord_grid *grid, bool cuda);
void accord_check_switch_gang(uint64_t number);
void accord_check_switch_thread(int32_t thread);
// The gang's threads have met: all of them, or those of some warps.
void accord_check_all_met(void);
void accord_check_warps_met(int32_t first, int32_t count);

words accord_check_thread_name(int32_t thread);
// Whether nothing orders an earlier access of this launch before the running thread.
bool accord_check_is_concurrent(stamp earlier);
words accord_check_who(stamp when);
bool accord_check_in_cuda_kernel(void);
// Whether the address is the running kernel's own: its arguments or a thread's stack.
bool accord_check_is_private(const void *address);
// An atomic or volatile access, which may be polling for another thread or taking over from it.
void accord_check_synchronize(const char *address, size_t bytes, bool always_yield);

#endif
