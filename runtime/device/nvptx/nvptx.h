// What the files of the NVPTX device library share.
#ifndef ACCORD_NVPTX_H
#define ACCORD_NVPTX_H

#include "accord_device_cuda.h"
#include <stdbool.h>

#define INLINE __attribute__((always_inline))
#define SHARED __attribute__((address_space(3), loader_uninitialized))
#define ALL_LANES 0xffffffffu
enum { WARP = 32 };

// Within an OpenACC gang, which has two dimensions.
static inline uint32_t thread_number(void) {
  return __nvvm_read_ptx_sreg_tid_y() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
}
static inline uint32_t thread_count(void) {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y();
}
static inline uint32_t gang_number(void) {
  return (__nvvm_read_ptx_sreg_ctaid_z() * __nvvm_read_ptx_sreg_nctaid_y() + __nvvm_read_ptx_sreg_ctaid_y()) *
             __nvvm_read_ptx_sreg_nctaid_x() +
         __nvvm_read_ptx_sreg_ctaid_x();
}
static inline uint32_t gang_count(void) {
  return __nvvm_read_ptx_sreg_nctaid_x() * __nvvm_read_ptx_sreg_nctaid_y() * __nvvm_read_ptx_sreg_nctaid_z();
}

// A worker is one thread, one warp, or, when it is larger than that, the only worker of its gang.
static inline bool is_whole_gang(int32_t team) {
  return team == ACCORD_TEAM_GANG || __nvvm_read_ptx_sreg_ntid_x() > WARP;
}

// Whether some gang waits for the whole grid.
bool accord_dev_at_grid_barrier(void);
bool accord_dev_in_arena(const void *address);

#endif
