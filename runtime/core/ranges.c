// An ordered map of disjoint address ranges, over the C library's balanced tree. Ranges that overlap compare
// as equal, which is what makes a search find them.
#include "ranges.h"
#include <search.h>

static int compare(const void *left, const void *right) {
  const range *a = left, *b = right;
  return a->end <= b->start ? -1 : a->start >= b->end;
}

void accord_ranges_insert(range_map *map, range *item) {
  if (!tsearch(item, &map->root, compare))
    accord_fail(NULL, "out of host memory");
}

void accord_ranges_remove(range_map *map, range *item) { tdelete(item, &map->root, compare); }

void *accord_ranges_find(const range_map *map, range within) {
  if (within.start >= within.end)
    return NULL;
  void **node = tfind(&within, &map->root, compare);
  return node ? *node : NULL;
}

// A search finds the overlapping item nearest the root, so the recursion is as shallow as the tree.
void accord_ranges_each(const range_map *map, range within, void (*visit)(void *, void *), void *context) {
  for (range *item; (item = accord_ranges_find(map, within));) {
    accord_ranges_each(map, (range){within.start, item->start}, visit, context);
    within.start = item->end;
    visit(item, context);
  }
}
