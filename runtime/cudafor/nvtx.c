// The ranges of the nvtx module.
#include "core/device.h"
#include "core/host.h"
#include "core/timeline.h"
#include "cudafor.h"

typedef struct named_range {
  struct named_range *outer;
  int64_t start;
  char name[];
} named_range;

static _Thread_local named_range *innermost;

named_range *accord_cuf_begin_range(const accord_descriptor *name, int32_t nested) {
  accord_device *device;
  accord_try_current_device(&device); // the timeline starts with the runtime
  named_range *r = accord_new(sizeof *r + name->element_bytes + 1);
  memcpy(r->name, name->base, name->element_bytes);
  r->start = accord_now();
  if (nested)
    r->outer = innermost, innermost = r;
  return r;
}

void accord_cuf_end_range(named_range *r) {
  accord_trace_range(r->name, r->start);
  free(r);
}

void accord_cuf_end_nested_range(void) {
  named_range *r = innermost;
  if (!r)
    return;
  innermost = r->outer;
  accord_cuf_end_range(r);
}
