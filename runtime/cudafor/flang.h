// What the CUDA Fortran library uses of flang's runtime.
#ifndef ACCORD_CUDAFOR_FLANG_H
#define ACCORD_CUDAFOR_FLANG_H

#include "accord_cuf.h"
#include <stddef.h>

enum {
  POINTER_ATTRIBUTE = 1, // CFI_attribute_pointer
  STAT_NO_MEMORY = 19    // CFI_ERROR_MEM_ALLOCATION
};

typedef int flang_statement(accord_descriptor *, bool has_stat, const accord_descriptor *errmsg,
                            const char *file, int line);
flang_statement _FortranAAllocatableDeallocate, _FortranAPointerDeallocate;
// These two take an optional memcpy last.
int _FortranAAllocatableAllocate(accord_descriptor *, int64_t *async, bool has_stat,
                                 const accord_descriptor *errmsg, const char *file, int line, void *copy);
int _FortranAPointerAllocate(accord_descriptor *, bool has_stat, const accord_descriptor *errmsg,
                             const char *file, int line, void *copy);
void _FortranAInitialize(const accord_descriptor *, const char *file, int line);

// The C++ functions behind assignment and SOURCE=, which let the caller choose how bytes are moved.
typedef struct flang_place {
  const char *file;
  int line;
} flang_place;
typedef void *flang_mover(void *to, const void *from, size_t bytes);
enum { MAY_REALLOCATE = 1, FINALIZES = 2, USES_DEFINED_ASSIGNMENTS = 8, TAKES_TYPE = 32 };
void flang_assign(
    accord_descriptor *to, const accord_descriptor *from, flang_place *, int flags,
    flang_mover
        *) __asm__("_ZN7Fortran7runtime6AssignERNS0_10DescriptorERKS1_RNS0_10TerminatorEiPFPvS7_PKvmE");
void flang_assign_source(accord_descriptor *to, const accord_descriptor *from, flang_place *,
                         flang_mover *) __asm__("_ZN7Fortran7runtime18DoFromSourceAssignERNS0_"
                                                "10DescriptorERKS1_RNS0_10TerminatorEPFPvS7_PKvmE");

// It allocates and frees a descriptor's data through the entry that the descriptor names: in assignments that
// reallocate, in MOVE_ALLOC, and for the components of a derived type.
extern struct flang_allocator {
  void *(*allocate)(size_t bytes);
  void (*release)(void *address);
} flang_allocators[] __asm__("_ZN7Fortran7runtime17allocatorRegistryE");

#endif
