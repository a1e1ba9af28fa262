// Copies of objects that have device components. flang's runtime walks the type and allocates; the bytes go
// through the device where they have to.
#include "cudafor.h"
#include "flang.h"

static void *move_anywhere(void *to, const void *from, size_t bytes) {
  if (accord_memory_kind(to) != ACCORD_MEMORY_DEVICE && accord_memory_kind(from) != ACCORD_MEMORY_DEVICE)
    return memmove(to, from, bytes);
  accord_device *d = accord_current_device(NULL);
  accord_stream stream = accord_cuf_stream(ACCORD_UNSET);
  accord_copy copy = {.to = to, .from = from, .bytes = bytes, .rows = 1, .direction = ACCORD_BY_ADDRESS};
  accord_status status = bytes && to != from ? accord_copy_bytes(d, NULL, &copy, stream) : ACCORD_OK;
  accord_require(d, NULL, status ? status : d->plugin->finish_stream(d, stream, true),
                 "copy a device component");
  return to;
}

static flang_mover *mover_for(const accord_descriptor *from) {
  return derived_type_of(from) ? move_anywhere : memmove;
}

void accord_cuf_Assign(accord_descriptor *to, const accord_descriptor *from, const char *file, int line) {
  flang_assign(to, from, &(flang_place){file, line}, MAY_REALLOCATE | FINALIZES | USES_DEFINED_ASSIGNMENTS,
               mover_for(from));
}

void accord_cuf_AssignPolymorphic(accord_descriptor *to, const accord_descriptor *from, const char *file,
                                  int line) {
  flang_assign(to, from, &(flang_place){file, line},
               MAY_REALLOCATE | FINALIZES | USES_DEFINED_ASSIGNMENTS | TAKES_TYPE, mover_for(from));
}

// A structure constructor sets each component by one of these, so either side may itself be device data.
void accord_cuf_AssignTemporary(accord_descriptor *to, const accord_descriptor *from, const char *file,
                                int line) {
  if (to->base)
    _FortranAInitialize(to, file, line);
  bool on_device = space_of(to) == ACCORD_CUF_DEVICE || space_of(from) == ACCORD_CUF_DEVICE;
  flang_assign(to, from, &(flang_place){file, line}, MAY_REALLOCATE | TAKES_TYPE,
               on_device ? move_anywhere : mover_for(from));
}

int accord_cuf_AllocatableAllocateSource(accord_descriptor *variable, const accord_descriptor *source,
                                         bool has_stat, const accord_descriptor *errmsg, const char *file,
                                         int line) {
  int stat = _FortranAAllocatableAllocate(variable, NULL, has_stat, errmsg, file, line, NULL);
  if (!stat)
    flang_assign_source(variable, source, &(flang_place){file, line}, mover_for(source));
  return stat;
}

int accord_cuf_PointerAllocateSource(accord_descriptor *variable, const accord_descriptor *source,
                                     bool has_stat, const accord_descriptor *errmsg, const char *file,
                                     int line) {
  int stat = _FortranAPointerAllocate(variable, has_stat, errmsg, file, line, NULL);
  if (!stat)
    flang_assign_source(variable, source, &(flang_place){file, line}, mover_for(source));
  return stat;
}
