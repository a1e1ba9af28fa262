// Under -gpu=managed, what flang's runtime allocates for the members of a copy is managed too. Its other
// allocations are temporaries, for which managed memory is far too slow.
#include "cudafor.h"
#include "flang.h"

static _Thread_local int64_t copying;

void accord_cuf_manage(int64_t change) { copying += change; }

static void *allocate(size_t bytes) {
  return copying ? flang_allocators[ACCORD_CUF_IMPLICIT].allocate(bytes) : malloc(bytes);
}

__attribute__((constructor(101))) static void install(void) {
  flang_allocators[ACCORD_CUF_HOST].allocate = allocate;
}
