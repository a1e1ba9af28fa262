// Where a present part cannot move, a kernel gets a copy of the whole variable: each element comes from where
// it is, and goes back there.
#include "device.h"
#include "parts.h"
#include "queues.h"
#include "ranges.h"
#include "report.h"
#include "shape.h"
#include "table.h"

struct stand_in {
  char *twin;
  shape shape;
};

typedef struct pass {
  operation *op;
  const accord_site *site;
  const stand_in *in;
  bool back;
} pass;

static void exchange(const pass *p, range host, char *home, accord_direction direction) {
  char *twin = p->in->twin + (host.start - p->in->shape.hull.start);
  accord_copy copy = {
      p->back ? home : twin, p->back ? twin : home, host.end - host.start, 1, 0, 0, direction};
  OBSERVE(p->op->device, transfer, NULL, p->site, &copy, p->op->stream);
  accord_op_copy(p->op, p->site, &copy);
}

static void exchange_gap(range gap, void *context) {
  const pass *p = context;
  exchange(p, gap, gap.start, p->back ? ACCORD_TO_HOST : ACCORD_TO_DEVICE);
}

static void exchange_all(pass p, bool with_host) {
  const shape *s = &p.in->shape;
  parts present = accord_parts_meeting(p.op->device, s, NULL);
  for (size_t n = 0; n < present.count; n++) {
    const part *own = present.items[n];
    accord_op_order(p.op, own->entry->queues);
    for (range r = accord_next_run(&own->shape, s->hull.start); r.end && r.start < s->hull.end;
         r = accord_next_run(&own->shape, r.end)) {
      range both = {MAX(r.start, s->hull.start), MIN(r.end, s->hull.end)};
      exchange(&p, both, on_device(own->entry, both.start), ACCORD_DEVICE_TO_DEVICE);
    }
  }
  if (with_host)
    accord_each_gap(s, present, exchange_gap, &p);
  free(present.items);
  p.op->synchronous = true;
}

stand_in *accord_gather(operation *op, const accord_site *site, const shape *s, bool fill, char **twin) {
  stand_in *in = accord_new(sizeof *in);
  memcpy(&in->shape, s, shape_bytes(s));
  *twin = in->twin = accord_borrow(base_of(op->device), site, s->hull.end - s->hull.start);
  exchange_all((pass){op, site, in, false}, fill);
  return in;
}

void accord_scatter(operation *op, const accord_site *site, stand_in *in, bool copy_back) {
  exchange_all((pass){op, site, in, true}, copy_back);
  accord_op_release(op, in->twin);
  free(in);
}
