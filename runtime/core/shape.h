// The bytes that a clause names, as runs of `run` bytes along `rank` ascending strides.
#ifndef ACCORD_CORE_SHAPE_H
#define ACCORD_CORE_SHAPE_H

#include "ranges.h"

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

#endif
