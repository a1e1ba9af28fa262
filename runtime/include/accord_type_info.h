// flang's description of a derived type (module __fortran_type_info). Its arrays are Fortran pointers.
#ifndef ACCORD_TYPE_INFO_H
#define ACCORD_TYPE_INFO_H

#include <stdbool.h>
#include <stdint.h>

typedef struct derived_type derived_type;
#define POINTER_TO(type, rank, addendum_words)                                                               \
  struct {                                                                                                   \
    const type *base;                                                                                        \
    int64_t bytes, codes;                                                                                    \
    int64_t words[3 * (rank) + (addendum_words)];                                                            \
  }
#define COUNT_OF(pointer) ((pointer).base ? (pointer).words[1] : 0)
typedef struct type_value {
  uint8_t genre;
  int64_t value;
} type_value;
enum genre { GENRE_DATA = 1, GENRE_POINTER, GENRE_ALLOCATABLE, GENRE_AUTOMATIC, GENRE_DEVICE_POINTER };
typedef struct component {
  int64_t name[3];
  uint8_t genre, category, kind, rank;
  int64_t offset;
  type_value length;
  POINTER_TO(derived_type, 0, 2) derived;
  POINTER_TO(type_value, 1, 2) length_values;
  POINTER_TO(type_value, 2, 2) bounds;
  const char *initial;
} component;
typedef struct procedure_component {
  int64_t name[3], offset;
  void *initial;
} procedure_component;
enum special_kind {
  SCALAR_ASSIGNMENT = 1,
  ELEMENTAL_ASSIGNMENT,
  ELEMENTAL_FINAL = 7,
  ANY_RANK_FINAL,
  SCALAR_FINAL
};
typedef struct special_binding {
  uint8_t which, takes_descriptor, type_bound, contiguous;
  void (*procedure)(void);
} special_binding;
struct derived_type {
  POINTER_TO(void, 1, 2) bindings;
  const char *name;
  int64_t name_length, name_codes, bytes;
  POINTER_TO(derived_type, 0, 2) uninstantiated;
  POINTER_TO(int64_t, 1, 0) kinds;
  POINTER_TO(int8_t, 1, 0) length_kinds;
  POINTER_TO(component, 1, 2) components;
  POINTER_TO(procedure_component, 1, 2) procedures;
  POINTER_TO(special_binding, 1, 2) specials;
  int32_t special_set;
  bool has_parent, no_initialization, no_destruction, no_finalization, no_defined_assignment;
};
_Static_assert(sizeof(derived_type) == 440, "flang 22's layout");

#define EACH_COMPONENT(c, type)                                                                              \
  for (const component *c = (type)->components.base, *end = c + COUNT_OF((type)->components); c != end; c++)

#endif
