// From descriptors and sections to bytes, and from bytes back to Fortran subscripts.
#include "shape.h"
#include "ranges.h"
#include "report.h"
#include <stdio.h>

size_t accord_descriptor_bytes(const accord_descriptor *descriptor) {
  return sizeof *descriptor + descriptor->rank * sizeof(accord_dim) + (descriptor->extra & 1 ? 16 : 0);
}

void accord_shape(shape *s, const accord_descriptor *variable, const int64_t *section) {
  s->hull = (range){NULL, NULL};
  s->open_ended = false;
  s->rank = 0;
  if (!variable || !variable->base || !variable->element_bytes)
    return;
  char *start = variable->base;
  size_t run = variable->element_bytes, reach = 0;
  for (int k = 0; k < variable->rank; k++) {
    int64_t count = variable->dim[k].extent, stride = variable->dim[k].stride;
    if (section) {
      int64_t first = section[3 * k], last = section[3 * k + 1], step = section[3 * k + 2];
      count = step == 1 || !step ? last - first + 1 : (last - first + step) / step;
      start += first * stride;
      stride *= step ? step : 1;
    } else if (count == -1 && k == variable->rank - 1) {
      s->open_ended = true;
      s->rank = 0;
      s->run = variable->element_bytes;
      s->hull = bytes_at(variable->base, s->run);
      return;
    }
    if (count <= 0) {
      s->rank = 0;
      return;
    }
    if (stride < 0) {
      start += (count - 1) * stride;
      stride = -stride;
    }
    if (count == 1 || !stride)
      continue;
    reach += (size_t)(count - 1) * stride;
    if (!s->rank && (size_t)stride == run) {
      run *= count;
    } else if (s->rank && (size_t)stride == s->dim[s->rank - 1].count * s->dim[s->rank - 1].stride) {
      s->dim[s->rank - 1].count *= count;
    } else {
      s->dim[s->rank].count = count;
      s->dim[s->rank++].stride = stride;
    }
  }
  s->run = run;
  s->hull = bytes_at(start, reach + variable->element_bytes);
}

range accord_next_run(const shape *s, const char *address) {
  if (address >= s->hull.end)
    return (range){NULL, NULL};
  char *start = s->hull.start;
  size_t reach = s->hull.end - start;
  // The address lies before the end of the slice at `start`, so it does so for one of that slice's slices
  // too.
  for (int k = s->rank - 1; k >= 0 && address > start; k--) {
    reach -= (s->dim[k].count - 1) * s->dim[k].stride;
    if (address >= start + reach)
      start += ((address - start - reach) / s->dim[k].stride + 1) * s->dim[k].stride;
  }
  return bytes_at(start, s->run);
}

bool accord_shape_holds(const shape *outer, const shape *inner) {
  if (!contains(outer->hull, inner->hull))
    return false;
  if (!outer->rank || (outer->rank == inner->rank && outer->run == inner->run &&
                       !memcmp(outer->dim, inner->dim, outer->rank * sizeof *outer->dim)))
    return true;
  for (range r = accord_next_run(inner, NULL); r.end; r = accord_next_run(inner, r.end))
    if (!contains(accord_next_run(outer, r.start), r))
      return false;
  return true;
}

// Rows of one matrix, or members of one array, keep to their own stretch of each period.
static bool take_turns(const shape *a, const shape *b) {
  if (!a->rank || !b->rank || a->dim[a->rank - 1].stride != b->dim[b->rank - 1].stride)
    return false;
  int64_t period = a->dim[a->rank - 1].stride;
  int64_t a_bytes = a->hull.end - a->hull.start - (a->dim[a->rank - 1].count - 1) * period;
  int64_t b_bytes = b->hull.end - b->hull.start - (b->dim[b->rank - 1].count - 1) * period;
  int64_t lead = ((b->hull.start - a->hull.start) % period + period) % period;
  return a_bytes <= lead && lead + b_bytes <= period;
}

bool accord_shapes_meet(const shape *a, const shape *b) {
  if (take_turns(a, b))
    return false;
  for (range r = accord_next_run(a, b->hull.start); r.end;) {
    range other = accord_next_run(b, r.start);
    if (!other.end || other.start < r.end)
      return other.end;
    r = accord_next_run(a, other.start);
  }
  return false;
}

// The subscripts of the element that holds `address`. The last may be out of bounds.
static void subscripts(const accord_descriptor *variable, const char *address, int64_t *index) {
  int64_t offset = address - variable->base;
  for (int k = 0; k < variable->rank; k++) // count from the lowest address
    if (variable->dim[k].stride < 0)
      offset -= (variable->dim[k].extent - 1) * variable->dim[k].stride;
  for (int k = variable->rank - 1; k >= 0; k--) {
    const accord_dim *dim = &variable->dim[k];
    int64_t stride = llabs(dim->stride), steps = stride ? offset / stride - (offset % stride < 0) : 0;
    offset -= steps * stride;
    index[k] = dim->lower + (dim->stride < 0 ? dim->extent - 1 - steps : steps);
  }
}

int accord_length_without_subscripts(const char *name) {
  int length = strlen(name), depth = 0;
  for (int i = length - 1; i > 0 && (depth || name[i] == ')'); i--) {
    depth += (name[i] == ')') - (name[i] == '(');
    if (!depth)
      return i;
  }
  return length;
}

void accord_describe_range(char *text, size_t size, const char *name, const accord_descriptor *variable,
                           const char *host, size_t bytes) {
  if (!*name) {
    snprintf(text, size, "%zu bytes at %p", bytes, (const void *)host);
    return;
  }
  if (!variable || !variable->rank || !variable->base) {
    snprintf(text, size, "%s", name);
    return;
  }
  int64_t first[MAX_RANK], last[MAX_RANK];
  subscripts(variable, host, first);
  subscripts(variable, host + (bytes ? bytes - 1 : 0), last);
  size_t used = snprintf(text, size, "%.*s", accord_length_without_subscripts(name), name);
  for (int k = 0; k < variable->rank && used < size; k++) {
    long long low = MIN(first[k], last[k]), high = MAX(first[k], last[k]);
    used += snprintf(text + used, size - used, "%c%lld", k ? ',' : '(', low);
    if (high > low && used < size)
      used += snprintf(text + used, size - used, ":%lld", high);
  }
  if (used < size)
    snprintf(text + used, size - used, ")");
}
