// The host memory that matters to the device: views in the order of their addresses, and spans. A table of
// pages lets all other host accesses pass at once.
#include "check/clocks.h"
#include "check/views.h"
#include <string.h>
#include <sys/param.h>

enum { MAX_POISONED_SPANS = 64 };

uint32_t accord_check_watched[WATCH_ENTRIES];
static view **views;
static span *spans;
static size_t view_count, span_count;

static void watch(const char *start, size_t bytes, int change) {
  uintptr_t first = (uintptr_t)start >> WATCH_SHIFT, last = ((uintptr_t)start + bytes - 1) >> WATCH_SHIFT;
  for (uintptr_t page = first; page <= last && page < first + WATCH_ENTRIES; page++)
    __atomic_store_n(&accord_check_watched[page % WATCH_ENTRIES],
                     accord_check_watched[page % WATCH_ENTRIES] + change, __ATOMIC_RELAXED);
}

// The index of the first view that ends after `address`.
static size_t position(const char *address) {
  size_t low = 0, high = view_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (views[middle]->host + views[middle]->bytes <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void accord_check_add_view(view *v) {
  size_t n = position(v->host);
  APPEND(views, view_count) = NULL;
  memmove(views + n + 1, views + n, (view_count - 1 - n) * sizeof *views);
  views[n] = v;
  watch(v->host, v->bytes, 1);
}

void accord_check_remove_view(view *v) {
  size_t n = position(v->host);
  if (n == view_count || views[n] != v)
    return;
  memmove(views + n, views + n + 1, (--view_count - n) * sizeof *views);
  watch(v->host, v->bytes, -1);
}

view *accord_check_find_view(const char *start, const char *end) {
  size_t n = position(start);
  return n < view_count && views[n]->host < end && start < end ? views[n] : NULL;
}

static size_t extent(const span *s) { return (s->rows - 1) * s->pitch + s->bytes; }

static void remove_span(size_t n) {
  watch(spans[n].start, extent(&spans[n]), -1);
  memmove(spans + n, spans + n + 1, (--span_count - n) * sizeof *spans);
}

// A copy that repeats an earlier one on its queue takes that one's place, so a time loop adds nothing.
void accord_check_add_span(span s) {
  for (size_t n = 0; n < span_count; n++) {
    span *old = &spans[n];
    if (old->start == s.start && old->bytes == s.bytes && old->rows == s.rows && old->pitch == s.pitch &&
        old->copy.stream == s.copy.stream && old->copy.site == s.copy.site) {
      s.changed |= old->changed && !accord_check_host_has_seen(&old->copy);
      *old = s;
      return;
    }
  }
  APPEND(spans, span_count) = s;
  watch(s.start, extent(&s), 1);
}

bool accord_check_find_span(char *start, char *end, bool (*visit)(const span *, char *, void *),
                            void *context) {
  for (size_t n = span_count; n--;) {
    const span *s = &spans[n];
    char *first = MAX(start, s->start);
    size_t into_row = s->rows > 1 ? (first - s->start) % s->pitch : 0;
    if (into_row >= s->bytes)
      first += s->pitch - into_row;
    if (first < end && first < s->start + extent(s) && visit(s, first, context))
      return true;
  }
  return false;
}

void accord_check_forget_spans(const char *start, const char *end) {
  for (size_t n = span_count; n--;)
    if (spans[n].start < end && start < spans[n].start + extent(&spans[n]))
      remove_span(n);
}

void accord_check_retire_spans(void) {
  size_t kept = 0, poisoned = 0;
  for (size_t n = 0; n < span_count; n++)
    poisoned += spans[n].poisoned;
  for (span *s = spans; s < spans + span_count; s++) {
    bool keep = s->poisoned && poisoned-- <= MAX_POISONED_SPANS;
    if (keep || !accord_check_host_has_seen(&s->copy))
      spans[kept++] = *s;
    else
      watch(s->start, extent(s), -1);
  }
  span_count = kept;
}
