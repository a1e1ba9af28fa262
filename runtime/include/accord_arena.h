// The arena of a GPU, as the runtime hands it to device code. Libraries that users keep depend on this
// layout.
#ifndef ACCORD_ARENA_H
#define ACCORD_ARENA_H

#include <stdint.h>

// The arena is made of units, and each word of `taken` has a bit for each unit of one row.
enum { ACCORD_ARENA_UNIT = 2048, ACCORD_ARENA_ROW = 64 * ACCORD_ARENA_UNIT };

// The runtime stores this in the image's global ACCORD_ARENA_SYMBOL.
#define ACCORD_ARENA_SYMBOL "accord_dev_arena"
typedef struct accord_arena {
  char *start;
  uint64_t *taken; // zero at first. One more word follows, which says who has the reserve.
  uint64_t rows;
} accord_arena;

#endif
