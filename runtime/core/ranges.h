// An ordered map of disjoint address ranges. Its items start with their range.
#ifndef ACCORD_CORE_RANGES_H
#define ACCORD_CORE_RANGES_H

#include "report.h"

typedef struct range {
  char *start, *end;
} range;
typedef struct range_map {
  void *root;
} range_map;
static inline bool contains(range outer, range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}
static inline range bytes_at(const void *start, size_t bytes) {
  return (range){(char *)start, (char *)start + bytes};
}
void accord_ranges_insert(range_map *map, range *item);
void accord_ranges_remove(range_map *map, range *item);
// Any item that overlaps `within`, or NULL.
void *accord_ranges_find(const range_map *map, range within);
// Visits the items that overlap `within`, in order. A visit may remove its own item.
void accord_ranges_each(const range_map *map, range within, void (*visit)(void *item, void *context),
                        void *context);
#define EVERYWHERE ((range){NULL, (char *)UINTPTR_MAX})

#endif
