// What the two halves of a data clause share.
#ifndef ACCORD_CLAUSES_H
#define ACCORD_CLAUSES_H

#include "device.h"
#include "parts.h"
#include "queues.h"
#include "shape.h"
#include "table.h"

// What a clause keeps from entry to exit, in its `state`.
typedef struct __attribute__((may_alias)) held {
  part *part; // or NULL
  union {
    char *start;    // of contiguous data, or of a firstprivate copy on the device
    shape *strided; // kept only for data that may be copied back
    stand_in *stand_in;
  };
  uint64_t bytes : 58, is_strided : 1, stands_in : 1, attached : 1, missing : 1, narrowed : 1, counted : 1;
} held;
_Static_assert(sizeof(held) == sizeof((accord_clause *)0)->state, "a clause's state is three words");

static inline held *held_by(accord_clause *c) { return (held *)c->state; }
static inline char *host_base(const accord_clause *c) { return c->variable ? c->variable->base : NULL; }
static inline bool is_empty(const shape *s) { return s->hull.start == s->hull.end; }
static inline bool copies_in(const accord_site *s) {
  return s->kind == ACCORD_COPY || s->kind == ACCORD_COPYIN;
}
static inline bool copies_out(const accord_site *s) {
  return s->kind == ACCORD_COPY || s->kind == ACCORD_COPYOUT;
}

#define EACH_CLAUSE(c, region)                                                                               \
  for (accord_clause *c = (region)->clauses, *end_ = c + (region)->count; c != end_; c++)

// Does what the clauses of a directive do at its start, and gives each its device address.
void accord_map_clauses(operation *op, accord_region *region, bool structured);
// Reports a clause's data as absent or, if some of it is there, as partly present.
void accord_report_lack(device *d, const accord_clause *c, const shape *s);

#endif
