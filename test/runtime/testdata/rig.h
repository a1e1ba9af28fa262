// What the runtime's test programs share: a device to run on, and the records that a compiler would emit.
#include "accord_core.h"
#include "openacc.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                    \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))

// Registers two devices whose memory is malloc's, filled with ones, and whose streams do nothing until they
// are waited for. So whatever the core frees too early, AddressSanitizer sees used. Kernels are `cpu`
// functions.
void use_lazy_devices(const accord_observer *observer);
extern _Atomic long live_blocks;
extern _Thread_local accord_grid last_grid;
extern _Thread_local int selected_device; // for other libraries
extern int max_threads;
extern bool skip_kernels;
extern long twin_of_type[4], device_global[4]; // the device's symbols "type" and "global"

accord_site *new_site(const char *name, uint32_t kind, uint32_t flags);
// A contiguous array of ints. `bounds` holds the lower and upper bound of each dimension.
accord_descriptor *new_array(int *base, int rank, const int *bounds);
#define ARRAY(base, ...) new_array(base, sizeof((int[]){__VA_ARGS__}) / sizeof(int) / 2, (int[]){__VA_ARGS__})
#define SECTION(...) ((int64_t[]){__VA_ARGS__})
#define CLAUSE(kind, flags, ...) {new_site("a", ACCORD_##kind, flags), __VA_ARGS__}
#define REGION(queue, ...)                                                                                   \
  (&(accord_region){new_site("", ACCORD_DATA, 0), 1, queue,                                                  \
                    sizeof((accord_clause[]){__VA_ARGS__}) / sizeof(accord_clause),                          \
                    (accord_clause[]){__VA_ARGS__}})
enum { SYNC = ACCORD_ASYNC_SYNC };
