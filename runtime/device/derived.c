// Default initialization, finalization, deep copies and type tests, driven by flang's type descriptors.
#include "fortran.h"

static bool is_allocatable(const component *c) {
  return c->genre == GENRE_ALLOCATABLE || c->genre > GENRE_DEVICE_POINTER;
}

static const derived_type *parent_of(const derived_type *type) {
  return type->has_parent ? type->components.base[0].derived.base : NULL;
}

// Makes `d` describe a component of an object or, for a pointer or an allocatable, its unset state.
OUTLINED static descriptor *describe(descriptor *d, const component *c, const char *object) {
  bool data = c->genre == GENRE_DATA;
  *d = (descriptor){.base = data ? (char *)object + c->offset : NULL,
                    .version = DESCRIPTOR_VERSION,
                    .rank = c->rank,
                    .attribute = data                ? PLAIN
                                 : is_allocatable(c) ? ALLOCATABLE
                                                     : POINTER,
                    .extra = c->category == DERIVED};
  if (c->category == DERIVED)
    set_derived_type(d, c->derived.base);
  else
    accord_dev_set_type(d, c->category, c->kind);
  if (c->category == CHARACTER)
    d->element_bytes *= c->length.value;
  for (int i = 0; i < c->rank; i++) {
    int64_t lower = data ? c->bounds.base[2 * i].value : 1,
            upper = data ? c->bounds.base[2 * i + 1].value : 0;
    d->dim[i] = (accord_dim){lower, upper < lower ? 0 : upper - lower + 1, 0};
  }
  accord_dev_pack_strides(d);
  return d;
}

OUTLINED void accord_dev_initialize(const descriptor *d) {
  const derived_type *type = type_of(d);
  if (!type || type->no_initialization)
    return;
  for (int64_t n = count_of(d); n-- > 0;) {
    char *object = accord_dev_element(d, n);
    EACH_COMPONENT(c, type) {
      any_descriptor room;
      bool data = c->genre == GENRE_DATA;
      descriptor *part = describe(data ? &room.d : (descriptor *)(object + c->offset), c, object);
      if (c->initial && !is_allocatable(c))
        accord_dev_move(object + c->offset, c->initial,
                        data ? count_of(part) * part->element_bytes : size_of(part));
      else if (data)
        accord_dev_initialize(part);
    }
    for (int64_t i = 0; i < COUNT_OF(type->procedures); i++)
      *(void **)(object + type->procedures.base[i].offset) = type->procedures.base[i].initial;
  }
}

static const special_binding *special(const derived_type *type, int which) {
  for (int64_t i = 0; accord_dev_uses_specials && i < COUNT_OF(type->specials); i++)
    if (type->specials.base[i].which == which)
      return &type->specials.base[i];
  return NULL;
}

// One object as the nth argument of a special binding.
static void *argument(any_descriptor *room, const special_binding *binding, int n, const char *object,
                      const derived_type *type) {
  if (!(binding->takes_descriptor >> n & 1))
    return (void *)object;
  room->d = (descriptor){.base = (char *)object, .version = DESCRIPTOR_VERSION, .extra = 1};
  set_derived_type(&room->d, type);
  return room;
}

static void call_final(const descriptor *d, const derived_type *type) {
  const special_binding *final = special(type, SCALAR_FINAL + d->rank);
  if (final || (final = special(type, ANY_RANK_FINAL))) {
    ((void (*)(const void *)) final->procedure)(final->takes_descriptor & 1 ? (const void *)d : d->base);
  } else if ((final = special(type, ELEMENTAL_FINAL))) {
    any_descriptor room;
    for (int64_t n = 0; n < count_of(d); n++)
      ((void (*)(void *)) final->procedure)(argument(&room, final, 0, accord_dev_element(d, n), type));
  }
}

static void release(descriptor *allocatable, bool finalize) {
  if (allocatable->base)
    accord_dev_destroy(allocatable, finalize);
  accord_dev_free(allocatable->base);
  allocatable->base = NULL;
}

// The order is the standard's: the type's own final subroutine, its components, then its parent.
OUTLINED void accord_dev_destroy(const descriptor *d, bool finalize) {
  const derived_type *type = type_of(d);
  if (!type || type->no_destruction || !d->base)
    return;
  if (finalize)
    call_final(d, type);
  any_descriptor room;
  for (int64_t n = 0; n < count_of(d); n++) {
    char *object = accord_dev_element(d, n);
    EACH_COMPONENT(c, type) {
      if (is_allocatable(c))
        release((descriptor *)(object + c->offset), finalize);
      else if (c->genre == GENRE_DATA && c->category == DERIVED &&
               !(type->has_parent && c == type->components.base))
        accord_dev_destroy(describe(&room.d, c, object), finalize);
    }
  }
  if (type->has_parent) {
    accord_dev_move(&room, d, size_of(d));
    set_derived_type(&room.d, parent_of(type));
    accord_dev_destroy(&room.d, finalize);
  }
}

static void unshare_allocatable(descriptor *allocatable) {
  if (!allocatable->base)
    return;
  const char *shared = allocatable->base;
  uint64_t bytes = count_of(allocatable) * allocatable->element_bytes;
  accord_dev_move(allocatable->base = accord_dev_malloc(bytes), shared, bytes);
  accord_dev_unshare(allocatable);
}

OUTLINED void accord_dev_unshare(const descriptor *d) {
  const derived_type *type = type_of(d);
  if (!type || type->no_destruction)
    return;
  for (int64_t n = count_of(d); n-- > 0;) {
    char *object = accord_dev_element(d, n);
    EACH_COMPONENT(c, type) {
      any_descriptor room;
      if (is_allocatable(c))
        unshare_allocatable((descriptor *)(object + c->offset));
      else if (c->genre == GENRE_DATA && c->category == DERIVED)
        accord_dev_unshare(describe(&room.d, c, object));
    }
  }
}

// Allocates the allocatable components of an initialized object where those of `mold` are allocated.
OUTLINED static void allocate_like(const descriptor *d, const char *mold) {
  const derived_type *type = type_of(d);
  if (!type || type->no_destruction)
    return;
  for (int64_t at = 0; at < count_of(d) * type->bytes; at += type->bytes) {
    EACH_COMPONENT(c, type) {
      any_descriptor room;
      descriptor *part = (descriptor *)(d->base + at + c->offset);
      const descriptor *like = (const descriptor *)(mold + at + c->offset);
      if (is_allocatable(c) && like->base) {
        accord_dev_move(part, like, size_of(like));
        part->base = accord_dev_malloc(count_of(part) * part->element_bytes);
        accord_dev_initialize(part);
        allocate_like(part, like->base);
      } else if (c->genre == GENRE_DATA && c->category == DERIVED) {
        allocate_like(describe(&room.d, c, d->base + at), (const char *)like);
      }
    }
  }
}

// Assigns the elements of a component, through their type's own assignment if it has one.
static void assign_part(const descriptor *to, const char *from) {
  const derived_type *type = type_of(to);
  const special_binding *defined = to->rank == 0 ? special(type, SCALAR_ASSIGNMENT) : NULL;
  defined = defined ? defined : special(type, ELEMENTAL_ASSIGNMENT);
  for (int64_t at = 0; at < count_of(to) * type->bytes; at += type->bytes) {
    any_descriptor left, right;
    if (defined)
      ((void (*)(void *, void *))defined->procedure)(argument(&left, defined, 0, to->base + at, type),
                                                     argument(&right, defined, 1, from + at, type));
    else
      accord_dev_assign_components(to->base + at, from + at, type);
  }
}

OUTLINED void accord_dev_assign_components(char *to, const char *from, const derived_type *type) {
  EACH_COMPONENT(c, type) {
    any_descriptor room;
    descriptor *part = (descriptor *)(to + c->offset);
    const descriptor *source = (const descriptor *)(from + c->offset);
    if (c->genre == GENRE_DATA) {
      part = describe(&room.d, c, to);
      if (type_of(part))
        assign_part(part, from + c->offset);
      else
        accord_dev_move(part->base, from + c->offset, count_of(part) * part->element_bytes);
      continue;
    }
    if (is_allocatable(c))
      release(part, true);
    accord_dev_move(part, source, size_of(describe(&room.d, c, to)));
    if (is_allocatable(c) && source->base && type_of(part)) {
      part->base = accord_dev_malloc(count_of(part) * part->element_bytes);
      accord_dev_initialize(part);
      assign_part(part, source->base);
    } else if (is_allocatable(c)) {
      unshare_allocatable(part);
    }
  }
  for (int64_t i = 0; i < COUNT_OF(type->procedures); i++)
    *(void **)(to + type->procedures.base[i].offset) =
        *(void *const *)(from + type->procedures.base[i].offset);
}

void RT(Initialize)(const descriptor *d, SOURCE) { accord_dev_initialize(d); }
// Both are contiguous.
void RT(InitializeClone)(const descriptor *d, const descriptor *mold, SOURCE) {
  allocate_like(d, mold->base);
}
void RT(Destroy)(const descriptor *d) { accord_dev_destroy(d, true); }
void RT(DestroyWithoutFinalization)(const descriptor *d) { accord_dev_destroy(d, false); }
// flang follows this with DestroyWithoutFinalization, which then finds nothing left.
void RT(Finalize)(const descriptor *d, SOURCE) { accord_dev_destroy(d, true); }

static bool extends(const derived_type *type, const derived_type *base) {
  while (type && type != base)
    type = parent_of(type);
  return type != NULL;
}

bool RT(ClassIs)(const descriptor *d, const derived_type *type) { return extends(type_of(d), type); }

bool RT(SameTypeAs)(const descriptor *a, const descriptor *b) {
  if (category_of(a) != DERIVED || category_of(b) != DERIVED)
    return a->type == b->type;
  return type_of(a) && type_of(a) == type_of(b);
}

// An unlimited polymorphic mold without a dynamic type is extended by everything.
bool RT(ExtendsTypeOf)(const descriptor *a, const descriptor *mold) {
  if (category_of(mold) != DERIVED)
    return a->type == mold->type;
  return !type_of(mold) || extends(type_of(a), type_of(mold));
}
