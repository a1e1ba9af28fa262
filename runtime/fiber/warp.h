// What CUDA's warp functions make of a meeting of a warp's fibers.
#ifndef ACCORD_FIBER_WARP_H
#define ACCORD_FIBER_WARP_H

#include "accord_device_cuda.h"
#include "accord_fiber.h"

// The lanes that came with `wanted`.
static inline uint32_t accord_lanes_with(accord_fiber_meeting m, uint64_t wanted) {
  uint32_t lanes = 0;
  for (int n = 0; n < ACCORD_FIBER_WARP; n++)
    lanes |= (uint32_t)(m.present[n] && m.values[n] == wanted) << n;
  return lanes;
}

static inline bool accord_all_lanes_with(accord_fiber_meeting m, uint64_t wanted) {
  for (int n = 0; n < ACCORD_FIBER_WARP; n++)
    if (m.present[n] && m.values[n] != wanted)
      return false;
  return true;
}

// The lane whose value a shuffle gives to the lane `self`.
static inline int32_t accord_shuffle_source(int32_t mode, int32_t self, int32_t lane, int32_t width) {
  int32_t first = self & -width, step = lane & (ACCORD_FIBER_WARP - 1);
  int32_t source = mode == ACCORD_SHUFFLE_INDEX  ? first + (lane & (width - 1))
                   : mode == ACCORD_SHUFFLE_UP   ? self - step
                   : mode == ACCORD_SHUFFLE_DOWN ? self + step
                                                 : self ^ step;
  // A butterfly may read earlier groups, but not later ones.
  bool inside =
      source < first + width && source < ACCORD_FIBER_WARP && (source >= first || mode == ACCORD_SHUFFLE_XOR);
  return inside ? source : self;
}

#endif
