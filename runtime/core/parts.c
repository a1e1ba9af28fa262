// Which elements are present. Parts may overlap, and the gaps between a part's runs are not present.
#include "parts.h"
#include "device.h"
#include "ranges.h"
#include "shape.h"

part *accord_add_part(entry *e, const accord_site *site, const shape *s) {
  part *p = accord_new(s->rank ? sizeof *p : offsetof(part, shape) + shape_bytes(s));
  p->entry = e;
  p->site = site;
  p->serial = ++e->owner->parts_made;
  memcpy(&p->shape, s, shape_bytes(s));
  p->next = e->parts;
  return e->parts = p;
}

// Of several, the one that `exit data` would mean: one that was entered, and then the oldest.
part *accord_part_holding(const entry *e, const shape *s) {
  part *best = NULL;
  for (part *p = e->parts; p; p = p->next)
    if ((!best || (!best->dynamic != !p->dynamic ? p->dynamic > 0 : p->serial < best->serial)) &&
        accord_shape_holds(&p->shape, s))
      best = p;
  return best;
}

entry *accord_entry_with(device *d, const void *host) {
  shape byte = shape_of(bytes_at(host, 1));
  entry *e = accord_ranges_find(&d->table, byte.hull);
  return e && accord_part_holding(e, &byte) ? e : NULL;
}

typedef struct search {
  const shape *shape;
  bool (*counts)(const part *);
  parts found;
} search;

static void search_entry(void *item, void *context) {
  search *s = context;
  for (part *p = ((entry *)item)->parts; p; p = p->next)
    if ((!s->counts || s->counts(p)) && accord_shapes_meet(&p->shape, s->shape))
      APPEND(s->found.items, s->found.count) = p;
}

parts accord_parts_meeting(device *d, const shape *s, bool (*counts)(const part *)) {
  search all = {s, counts, {NULL, 0}};
  accord_ranges_each(&d->table, s->hull, search_entry, &all);
  return all.found;
}

void accord_each_gap(const shape *s, parts others, void (*visit)(range, void *), void *context) {
  for (range r = accord_next_run(s, NULL); r.end; r = accord_next_run(s, r.end))
    for (char *at = r.start; at < r.end;) {
      range first = {r.end, r.end};
      for (size_t n = 0; n < others.count && first.start > at; n++) {
        range run = accord_next_run(&others.items[n]->shape, at);
        first = run.end && run.start < first.start ? run : first;
      }
      if (first.start > at)
        visit((range){at, first.start}, context);
      at = first.end;
    }
}

static void note_gap(range gap, void *found) {
  (void)gap;
  *(coverage *)found = COVERS_SOME;
}

coverage accord_coverage(device *d, const shape *s) {
  parts others = accord_parts_meeting(d, s, NULL);
  coverage found = others.count ? COVERS_ALL : COVERS_NONE;
  if (others.count)
    accord_each_gap(s, others, note_gap, &found);
  free(others.items);
  return found;
}
