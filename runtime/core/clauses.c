// What data clauses do (OpenACC 3.3, section 2.7). The clauses of a directive may name the same memory, so
// each step is taken for all of them before the next: find, create, fill, attach; and on the way out detach,
// count down, copy back, delete.
#include "internal.h"

// What a clause keeps from entry to exit, in its `state`.
typedef struct __attribute__((may_alias)) held {
  entry *entry; // or NULL
  union {
    char *start;    // of contiguous data, or of a firstprivate copy on the device
    shape *strided; // kept only for data that may be copied back
  };
  uint64_t bytes : 61, is_strided : 1, attached : 1, missing : 1;
} held;
_Static_assert(sizeof(held) == sizeof((accord_clause *)0)->state, "a clause's state is three words");

static held *held_by(accord_clause *c) { return (held *)c->state; }
static char *host_base(const accord_clause *c) { return c->variable ? c->variable->base : NULL; }
static bool is_empty(const shape *s) { return s->hull.start == s->hull.end; }
static bool copies_in(const accord_site *s) { return s->kind == ACCORD_COPY || s->kind == ACCORD_COPYIN; }
static bool copies_out(const accord_site *s) { return s->kind == ACCORD_COPY || s->kind == ACCORD_COPYOUT; }
static bool creates(const accord_site *s) {
  return (s->kind >= ACCORD_COPY && s->kind <= ACCORD_CREATE) || s->kind == ACCORD_DEVICE_RESIDENT;
}
// These need only some of the variable to be present, as they ask for its address and move nothing.
static bool takes_any_part(const accord_site *s) {
  return s->kind == ACCORD_ATTACH || s->kind == ACCORD_USE_DEVICE || s->kind == ACCORD_LOOKUP;
}
static bool is_unused(const entry *e) { return !e->structured && !e->dynamic && !e->mapping.permanent; }

#define EACH_CLAUSE(c, region)                                                                               \
  for (accord_clause *c = (region)->clauses, *end_ = c + (region)->count; c != end_; c++)

// The device that a directive acts on, or NULL if it has no memory of its own.
static device *separate_device(accord_region *region) {
  device *d =
      region->active && !accord_gang_in_progress ? device_of(accord_current_device(region->site)) : NULL;
  region->state[0] = d;
  if (d && !d->base.plugin->shares_memory)
    return d;
  EACH_CLAUSE(c, region) { c->device = c->site->kind == ACCORD_LOOKUP ? NULL : host_base(c); }
  return NULL;
}

static operation begin(device *d, accord_region *region) {
  return accord_begin(d, region->site, accord_queue(d, region->site, region->async));
}

// Whether `e` is the only mapping within `hull`.
static bool is_only_part(device *d, const entry *e, range hull) {
  return !accord_ranges_find(&d->table, (range){hull.start, e->range.start}) &&
         !accord_ranges_find(&d->table, (range){e->range.end, hull.end});
}

typedef enum presence { FOUND, ABSENT, PARTIAL } presence;

// Looks up a clause's data, and sets its device address if it is there. Data that needs no mapping is FOUND
// with no entry. PARTIAL has been reported.
static presence find(device *d, accord_clause *c, const shape *s, entry **found) {
  *found = NULL;
  c->device = host_base(c);
  if (is_empty(s)) {
    // An empty section of a present array still gives the array's address.
    entry *e = c->device ? accord_ranges_find(&d->table, bytes_at(c->device, 1)) : NULL;
    if (e)
      c->device = on_device(e, c->device);
    return FOUND;
  }
  entry *e = accord_lookup(d, c->site, s->hull);
  if (!e)
    return accord_is_device_memory(s->hull.start) ? FOUND : ABSENT;
  if (!contains(e->range, s->hull)) {
    if (takes_any_part(c->site)) {
      for (entry *lower; (lower = accord_ranges_find(&d->table, (range){s->hull.start, e->range.start}));)
        e = lower;
    } else if (!(c->site->flags & ACCORD_IMPLICIT) || !is_only_part(d, e, s->hull)) {
      accord_report_absent(d, c->site, c->variable, s->hull, e);
      return PARTIAL;
    }
  }
  *found = e;
  c->device = on_device(e, c->device);
  return FOUND;
}

static void hold(operation *op, accord_clause *c, const shape *s, entry *e, bool structured) {
  held *h = held_by(c);
  h->entry = e;
  if (!e || takes_any_part(c->site))
    return;
  ++*(structured ? &e->structured : &e->dynamic);
  e->queues |= op->queue->bit;
  bool whole = contains(e->range, s->hull);
  if (whole && (e->fresh ? copies_in(c->site) : c->site->flags & ACCORD_ALWAYS_IN))
    accord_transfer(op, c->site, e, s, ACCORD_TO_DEVICE);
  if (!structured || !copies_out(c->site))
    return;
  if (s->rank && whole) {
    h->is_strided = true;
    h->strided = memcpy(accord_new(sizeof *s), s, sizeof *s);
  } else if (!s->rank) {
    h->start = MAX(s->hull.start, e->range.start);
    h->bytes = MIN(s->hull.end, e->range.end) - h->start;
  }
}

typedef struct request {
  range hull;
  accord_clause *clause;
} request;

static int by_start_then_size(const void *left, const void *right) {
  const range *a = left, *b = right;
  return a->start != b->start ? (a->start < b->start ? -1 : 1) : (a->end < b->end) - (a->end > b->end);
}

// Makes one mapping for each group of missing clauses that overlap.
static void create_missing(operation *op, accord_region *region, size_t missing) {
  request *requests = accord_new(missing * sizeof *requests), *end = requests;
  EACH_CLAUSE(c, region) {
    if (!held_by(c)->missing || !creates(c->site))
      continue;
    shape s;
    accord_shape(&s, c->variable, c->section);
    if (!s.open_ended)
      *end++ = (request){s.hull, c};
  }
  qsort(requests, end - requests, sizeof *requests, by_start_then_size);
  for (request *first = requests, *next; first != end; first = next) {
    range all = first->hull;
    bool zero = false;
    for (next = first; next != end && next->hull.start < all.end; next++) {
      all.end = MAX(all.end, next->hull.end);
      zero |= next->clause->site->flags & ACCORD_ZERO;
    }
    entry *e = accord_map(op, first->clause->site, all, first->clause->variable, NULL);
    e->fresh = true;
    if (zero)
      accord_op_zero(op, e->mapping.device, e->mapping.bytes);
  }
  free(requests);
}

static void copy_privately(operation *op, accord_clause *c, const shape *s) {
  c->device = host_base(c);
  if (is_empty(s))
    return;
  size_t bytes = s->hull.end - s->hull.start;
  char *object = accord_send_object(op, c->site, c->variable, s);
  char *twin = held_by(c)->start = object ? object : accord_borrow(base_of(op->device), c->site, bytes);
  c->device = (char *)((uintptr_t)twin + (c->device - s->hull.start));
  if (object)
    return;
  accord_copy copy = {twin, s->hull.start, bytes, 1, 0, 0, ACCORD_TO_DEVICE};
  if (accord_is_device_memory(s->hull.start))
    copy.direction = ACCORD_BY_ADDRESS;
  else
    OBSERVE(op->device, transfer, NULL, c->site, &copy, op->stream);
  if (op->synchronous || copy.direction == ACCORD_BY_ADDRESS)
    accord_op_copy(op, c->site, &copy);
  else // the value is the one at the directive, whatever the host does next
    accord_op_send(op, twin, s->hull.start, bytes);
}

// What nearly every clause of a running program is: a whole contiguous variable, where it was the last time.
static bool hold_as_before(operation *op, accord_clause *c) {
  const accord_descriptor *v = c->variable;
  if (!v || c->section || c->site->kind > ACCORD_NO_CREATE || c->site->flags & ACCORD_ALWAYS_IN)
    return false;
  int64_t bytes = v->element_bytes;
  for (int k = 0; k < v->rank && bytes > 0; k++)
    bytes = v->dim[k].stride == bytes ? bytes * v->dim[k].extent : 0;
  entry *e = bytes > 0 && v->base ? cached_entry(op->device, c->site, bytes_at(v->base, bytes)) : NULL;
  if (!e)
    return false;
  e->structured++;
  e->queues |= op->queue->bit;
  c->device = on_device(e, v->base);
  *held_by(c) = (held){e, .start = v->base, .bytes = bytes};
  return true;
}

static void map_clauses(operation *op, accord_region *region, bool structured) {
  device *d = op->device;
  size_t missing = 0;
  bool holders = false, privates = false;
  shape s;
  entry *e;
  EACH_CLAUSE(c, region) {
    holders |= c->holder && !known_absent(d, c->site, c->holder);
    if (structured && hold_as_before(op, c))
      continue;
    *held_by(c) = (held){0};
    uint32_t kind = c->site->kind;
    if (kind == ACCORD_DEVICEPTR || kind == ACCORD_LINK) {
      c->device = host_base(c);
      continue;
    }
    if (kind == ACCORD_FIRSTPRIVATE) {
      privates = true;
      continue;
    }
    accord_shape(&s, c->variable, c->section);
    if (find(d, c, &s, &e) == ABSENT) {
      held_by(c)->missing = true;
      missing++;
    }
    hold(op, c, &s, e, structured);
  }
  if (missing) {
    create_missing(op, region, missing);
    EACH_CLAUSE(c, region) {
      if (!held_by(c)->missing)
        continue;
      accord_shape(&s, c->variable, c->section);
      presence p = find(d, c, &s, &e);
      held_by(c)->missing = p != FOUND;
      hold(op, c, &s, e, structured);
      if (p == ABSENT && c->site->kind == ACCORD_LOOKUP)
        c->device = NULL;
      else if (p == ABSENT && c->site->kind != ACCORD_NO_CREATE && c->site->kind != ACCORD_ATTACH &&
               !(c->site->flags & ACCORD_IF_PRESENT))
        accord_report_absent(d, c->site, c->variable, s.hull, NULL);
    }
    EACH_CLAUSE(c, region) {
      if (held_by(c)->entry)
        held_by(c)->entry->fresh = false;
    }
  }
  if (privates) { // last, as their pointers may lead to what the other clauses map
    EACH_CLAUSE(c, region) {
      if (c->site->kind == ACCORD_FIRSTPRIVATE) {
        accord_shape(&s, c->variable, c->section);
        copy_privately(op, c, &s);
      }
    }
  }
  if (!holders && !missing) // a new mapping may be a holder's
    return;
  EACH_CLAUSE(c, region) {
    held *h = held_by(c);
    uint32_t kind = c->site->kind;
    if (c->holder && c->device && !h->missing && kind != ACCORD_FIRSTPRIVATE && kind != ACCORD_LOOKUP &&
        kind != ACCORD_USE_DEVICE && kind != ACCORD_LINK)
      h->attached = !known_absent(d, c->site, c->holder) &&
                    accord_attach(op, c->site, c->holder, true, c->device, h->entry);
  }
}

static void copy_back(operation *op, const accord_site *site, entry *e, const shape *s) {
  if (!copies_out(site) || is_empty(s) || !(is_unused(e) || site->flags & ACCORD_ALWAYS_OUT))
    return;
  if (is_unused(e))
    accord_op_follow(op, e->queues);
  accord_transfer(op, site, e, s, ACCORD_TO_HOST);
  // A program need not keep alive what only the compiler maps, such as a local of a procedure that returns
  // before its queue is done. Waiting costs little: a GPU's copy to pageable memory waits anyway.
  if (site->flags & ACCORD_IMPLICIT && !op->device->base.plugin->immediate &&
      accord_memory_kind(s->hull.start) != ACCORD_MEMORY_PINNED)
    op->synchronous = true;
}

static void delete_unused(operation *op, accord_region *region) {
  EACH_CLAUSE(c, region) {
    entry *e = held_by(c)->entry;
    if (e && e->range.end && is_unused(e))
      accord_unmap(op, e, c->site);
  }
}

static void notify_region(accord_region *region, const char *data_event, const char *compute_event) {
  if (region->state[0])
    NOTIFY(NOTIFY_REGIONS, region->state[0], region->site,
           region->site->kind <= ACCORD_KERNELS ? compute_event : data_event, "%s", "");
}

void accord_region_enter(accord_region *region) {
  device *d = separate_device(region);
  notify_region(region, "Enter data construct", "Enter compute region");
  if (!d)
    return;
  operation op = begin(d, region);
  region->state[1] = op.queue;
  map_clauses(&op, region, true);
  OBSERVE(d, enter, region, op.stream);
  accord_end(&op);
}

void accord_region_exit(accord_region *region) {
  device *d = region->state[0];
  notify_region(region, "Leave data construct", "Leave compute region");
  if (!d || d->base.plugin->shares_memory)
    return;
  operation op = accord_begin(d, region->site, region->state[1]);
  OBSERVE(d, exit, region, op.stream);
  bool more = false;
  EACH_CLAUSE(c, region) {
    held *h = held_by(c);
    if (h->attached)
      accord_detach(&op, c->site, c->holder, false);
    if (c->site->kind == ACCORD_FIRSTPRIVATE && h->start)
      accord_op_release(&op, h->start);
    if (takes_any_part(c->site))
      h->entry = NULL;
    if (h->entry) {
      h->entry->structured--;
      more |= is_unused(h->entry) || h->is_strided || c->site->flags & ACCORD_ALWAYS_OUT;
    }
  }
  if (more) {
    EACH_CLAUSE(c, region) {
      held *h = held_by(c);
      if (h->is_strided) {
        copy_back(&op, c->site, h->entry, h->strided);
        free(h->strided);
      } else if (h->entry && h->bytes) {
        copy_back(&op, c->site, h->entry, &(shape){.hull = bytes_at(h->start, h->bytes), .run = h->bytes});
      }
    }
    delete_unused(&op, region);
  }
  accord_end(&op);
}

void accord_enter_data(accord_region *region) {
  device *d = separate_device(region);
  notify_region(region, "Enter enter data construct", "Enter enter data construct");
  if (!d)
    return;
  operation op = begin(d, region);
  map_clauses(&op, region, false);
  accord_end(&op);
}

void accord_exit_data(accord_region *region) {
  device *d = separate_device(region);
  notify_region(region, "Enter exit data construct", "Enter exit data construct");
  if (!d)
    return;
  operation op = begin(d, region);
  shape s;
  EACH_CLAUSE(c, region) {
    held *h = held_by(c);
    *h = (held){0};
    bool finalize = c->site->flags & ACCORD_FINALIZE;
    if (c->site->kind != ACCORD_DETACH) {
      accord_shape(&s, c->variable, c->section);
      // Nothing is copied for `delete`, so any one part that is mapped will do.
      entry *part = copies_out(c->site) || is_empty(&s) ? NULL : accord_lookup(d, c->site, s.hull);
      if (part && is_only_part(d, part, s.hull))
        h->entry = part;
      else
        find(d, c, &s, &h->entry);
    }
    if (c->holder && (!h->entry || h->entry->dynamic))
      accord_detach(&op, c->site, c->holder, finalize);
    if (h->entry)
      h->entry->dynamic = finalize ? 0 : MAX(h->entry->dynamic - 1, 0);
  }
  EACH_CLAUSE(c, region) {
    entry *e = held_by(c)->entry;
    if (!e || !copies_out(c->site))
      continue;
    accord_shape(&s, c->variable, c->section);
    if (s.open_ended || !contains(e->range, s.hull))
      s = (shape){.hull = e->range, .run = e->mapping.bytes};
    copy_back(&op, c->site, e, &s);
  }
  delete_unused(&op, region);
  accord_end(&op);
}

void accord_update(accord_region *region) {
  device *d = separate_device(region);
  notify_region(region, "Enter update construct", "Enter update construct");
  if (!d)
    return;
  operation op = begin(d, region);
  EACH_CLAUSE(c, region) {
    shape s;
    entry *e;
    accord_shape(&s, c->variable, c->section);
    if (s.open_ended)
      accord_fail(c->site, "cannot update the assumed-size array '%s' as a whole: give its last upper bound",
                  c->site->text);
    if (find(d, c, &s, &e) == ABSENT && !(c->site->flags & ACCORD_IF_PRESENT))
      accord_report_absent(d, c->site, c->variable, s.hull, NULL);
    if (e && !contains(e->range, s.hull))
      accord_report_absent(d, c->site, c->variable, s.hull, e);
    else if (e)
      accord_transfer(&op, c->site, e, &s,
                      c->site->kind == ACCORD_UPDATE_DEVICE ? ACCORD_TO_DEVICE : ACCORD_TO_HOST);
    else if (!is_empty(&s) && accord_is_device_memory(s.hull.start))
      op.queued = true; // managed data: the host may read it next, so earlier kernels must be done
  }
  accord_end(&op);
}

void accord_use_device(accord_region *region) {
  device *d = separate_device(region);
  if (!d)
    return;
  // The addresses go to libraries, which use the thread's device. A new thread has none yet.
  accord_require(base_of(d), region->site, accord_select_for_libraries(d), "start the device");
  pthread_mutex_lock(&d->lock);
  EACH_CLAUSE(c, region) {
    shape s;
    entry *e;
    accord_shape(&s, c->variable, c->section);
    if (find(d, c, &s, &e) != ABSENT)
      continue;
    if (c->site->kind == ACCORD_LOOKUP)
      c->device = NULL;
    else if (!(c->site->flags & ACCORD_IF_PRESENT))
      accord_report_absent(d, c->site, c->variable, s.hull, NULL);
  }
  pthread_mutex_unlock(&d->lock);
}
