// What the files of the portable device library share. They stand in for flang's runtime (the _FortranA
// functions) on the GPU and on the check device, and work on descriptors of any type and rank.
#ifndef ACCORD_FORTRAN_H
#define ACCORD_FORTRAN_H

#include "accord_abi.h"
#include "accord_device_services.h"
#include "accord_type_info.h"
#include <stdbool.h>
#include <stddef.h>

// Entry points repeat flang's parameters, and ignore many.
#pragma clang diagnostic ignored "-Wunused-parameter"

#define RT(name) _FortranA##name
#define SOURCE const char *file, int line
// For large functions. The GPU's optimizer would unroll their loops and copy them into every caller.
#define OUTLINED __attribute__((noinline, minsize))

typedef accord_descriptor descriptor;
enum { MAX_RANK = 15, DESCRIPTOR_VERSION = 20240719 };
enum attribute { PLAIN = 0, POINTER = 1, ALLOCATABLE = 2 };
// In flang's order.
enum category { INTEGER, UNSIGNED, REAL, COMPLEX, CHARACTER, LOGICAL, DERIVED };

// A descriptor's type is a code of ISO_Fortran_binding.h.
enum { TYPE_FLOAT = 27, TYPE_DOUBLE = 28, TYPE_CHAR = 40, TYPE_STRUCT = 42, TYPE_OTHER = -1 };

// Room for a descriptor of any rank.
typedef union any_descriptor {
  descriptor d;
  char room[sizeof(descriptor) + MAX_RANK * sizeof(accord_dim) + 16];
} any_descriptor;

// Constants that the device link defines: whether the program's device code has any type descriptor, and any
// final subroutine or type-bound assignment. Without them, the recursion and the indirect calls fold away.
extern const bool accord_dev_uses_types, accord_dev_uses_specials;

// stop.c. `file` may be NULL.
_Noreturn void accord_dev_fail(SOURCE, const char *text);
// Writes a number's digits so that they end before `end`, and returns their start.
char *accord_dev_decimal(char *end, int64_t number);

// memory.c. Running out of heap ends the program, but for accord_dev_try_malloc.
void *accord_dev_try_malloc(uint64_t bytes);
void *accord_dev_malloc(uint64_t bytes);
void accord_dev_free(void *address);
// The ranges may overlap.
void accord_dev_move(void *to, const void *from, uint64_t bytes);

// descriptor.c
// The element that comes nth in array element order, from zero. A scalar is all of its elements.
char *accord_dev_element(const descriptor *d, int64_t n);
bool accord_dev_is_contiguous(const descriptor *d, int dimensions);
// Sets the strides from the extents, and returns the size in bytes.
int64_t accord_dev_pack_strides(descriptor *d);
// Gives `to` the type and length of `from`.
void accord_dev_copy_type(descriptor *to, const descriptor *from);
void accord_dev_set_type(descriptor *d, enum category category, int kind);
// Allocates a result whose type and extents are set, with lower bounds of 1.
void accord_dev_allocate_result(descriptor *result);

// derived.c. These do nothing for an intrinsic type.
void accord_dev_initialize(const descriptor *d);
void accord_dev_destroy(const descriptor *d, bool finalize);
// After elements were copied bit by bit, gives each its own copy of its allocatable components.
void accord_dev_unshare(const descriptor *d);
// Intrinsic assignment of one object whose components have type-bound assignments.
void accord_dev_assign_components(char *to, const char *from, const derived_type *type);

// assign.c
// Copies bits from element to element, or from a scalar to each. Characters are cut or padded.
void accord_dev_copy_elements(const descriptor *to, const descriptor *from);
// Makes `to` describe a new contiguous array with the bounds of `from`, and copies the bits there.
void accord_dev_duplicate(descriptor *to, const descriptor *from);

static inline int64_t count_of(const descriptor *d) {
  int64_t count = 1;
  for (int i = 0; i < d->rank; i++)
    count *= d->dim[i].extent;
  return count;
}

static inline enum category category_of(const descriptor *d) {
  int type = d->type;
  return type == 39 || (type >= 12 && type <= 15)        ? LOGICAL
         : type >= 1 && type <= 24                       ? INTEGER
         : type >= 25 && type <= 31                      ? REAL
         : type >= 32 && type <= 38                      ? COMPLEX
         : type == TYPE_CHAR || type == 43 || type == 44 ? CHARACTER
         : type >= 45                                    ? UNSIGNED
                                                         : DERIVED;
}

static inline bool has_addendum(const descriptor *d) { return d->extra & 1; }
static inline const derived_type **addendum_of(const descriptor *d) {
  return (const derived_type **)&d->dim[d->rank];
}
static inline uint64_t size_of(const descriptor *d) {
  return sizeof *d + d->rank * sizeof d->dim[0] + (has_addendum(d) ? 16 : 0);
}
// NULL for an intrinsic type.
static inline const derived_type *type_of(const descriptor *d) {
  return accord_dev_uses_types && has_addendum(d) && category_of(d) == DERIVED ? *addendum_of(d) : NULL;
}

static inline void set_derived_type(descriptor *d, const derived_type *type) {
  d->type = type ? TYPE_STRUCT : TYPE_OTHER;
  d->element_bytes = type ? type->bytes : 0;
  if (has_addendum(d))
    *addendum_of(d) = type;
}

// The elements of an array that differ only in one subscript, by their numbers in array element order.
typedef struct line {
  int64_t first, step, count;
} array_line;
// The nth line along a dimension, which counts from 1.
array_line accord_dev_line(const descriptor *d, int dim, int64_t n);
// Ends the program unless the array has this dimension.
void accord_dev_require_dim(const descriptor *d, int dim, SOURCE);

// character.c: negative, zero or positive.
int RT(CharacterCompareScalar1)(const char *x, const char *y, size_t x_length, size_t y_length);

// Integers and logicals of any kind up to 8.
static inline int64_t load_integer(const void *at, uint64_t bytes) {
  return bytes == 4   ? *(int32_t *)at
         : bytes >= 8 ? *(int64_t *)at
         : bytes == 2 ? *(int16_t *)at
                      : *(int8_t *)at;
}
static inline void store_integer(void *at, uint64_t bytes, int64_t value) {
  if (bytes == 4)
    *(int32_t *)at = (int32_t)value;
  else if (bytes == 2)
    *(int16_t *)at = (int16_t)value;
  else if (bytes == 1)
    *(int8_t *)at = (int8_t)value;
  else
    *(int64_t *)at = value;
  if (bytes == 16)
    ((int64_t *)at)[1] = value >> 63;
}
static inline int64_t integer_at(const descriptor *d, int64_t n) {
  return load_integer(accord_dev_element(d, n), d->element_bytes);
}
// Whether an optional mask lets the nth element through.
static inline bool selected(const descriptor *mask, int64_t n) { return !mask || integer_at(mask, n); }

#endif
