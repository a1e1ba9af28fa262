// ALLOCATE and DEALLOCATE of CUDA variables, and the cudaMalloc family.
#include "cudafor.h"
#include "flang.h"

void accord_cuf_prefer(accord_descriptor *variable, int64_t space) {
  if (space_of(variable) == ACCORD_CUF_HOST)
    set_space(variable, space);
}

static int allocate_by_flang(const accord_site *site, accord_descriptor *variable, int64_t space,
                             bool has_stat, const accord_descriptor *errmsg) {
  set_space(variable, space);
  const char *file = accord_site_file(site);
  if (variable->attribute == POINTER_ATTRIBUTE)
    return _FortranAPointerAllocate(variable, has_stat, errmsg, file, site->line, NULL);
  return _FortranAAllocatableAllocate(variable, NULL, has_stat, errmsg, file, site->line, NULL);
}

// flang writes a derived type's default values in place, so they are made on the host and then sent.
static int allocate_derived(const accord_site *site, accord_descriptor *variable, bool has_stat,
                            const accord_descriptor *errmsg) {
  int stat = allocate_by_flang(site, variable, ACCORD_CUF_HOST, has_stat, errmsg);
  if (stat)
    return stat;
  any_descriptor room;
  accord_descriptor *initial = copy_descriptor(&room, variable);
  set_space(variable, ACCORD_CUF_DEVICE);
  variable->base = NULL;
  accord_status status =
      accord_cuf_obtain(ACCORD_CUF_DEVICE, pack_strides(variable), (void **)&variable->base);
  if (!status)
    accord_cuf_assign(site, variable, initial, ACCORD_CUF_TO_DEVICE);
  free(initial->base);
  if (!has_stat)
    accord_require(accord_current_device(site), site, status, "allocate device memory");
  return status ? STAT_NO_MEMORY : 0;
}

int32_t accord_cuf_allocate(const accord_site *site, accord_descriptor *variable, int64_t space,
                            int64_t flags, const accord_descriptor *source, const accord_descriptor *pinned,
                            const accord_descriptor *errmsg) {
  accord_current_device(site);
  bool has_stat = flags & ACCORD_CUF_HAS_STAT, on_device = space == ACCORD_CUF_DEVICE;
  int stat = on_device && derived_type_of(variable)
                 ? allocate_derived(site, variable, has_stat, errmsg)
                 : allocate_by_flang(site, variable, space, has_stat, errmsg);
  if (pinned) {
    memset(pinned->base, 0, pinned->element_bytes);
    *pinned->base = !stat && accord_cuf_owns(variable->base);
  }
  int64_t sides =
      (on_device ? ACCORD_CUF_TO_DEVICE : 0) | (flags & ACCORD_CUF_ON_DEVICE ? ACCORD_CUF_FROM_DEVICE : 0);
  if (source && !stat && sides)
    accord_cuf_assign(site, variable, source, sides);
  else if (source && !stat)
    accord_cuf_Assign(variable, source, accord_site_file(site), site->line);
  return stat;
}

int32_t accord_cuf_deallocate(const accord_site *site, accord_descriptor *variable, int64_t flags,
                              const accord_descriptor *errmsg) {
  if (variable->base && accord_cuf_owns(variable->base)) {
    // The host cannot visit the components of device data. flang looks for a mark after a pointer's plain
    // memory, and a pointer may have lost its allocator on the way here.
    if (flags & ACCORD_CUF_ON_DEVICE) {
      accord_cuf_release(variable->base);
      variable->base = NULL;
      return 0;
    }
    accord_cuf_prefer(variable, ACCORD_CUF_MANAGED);
  }
  flang_statement *deallocate =
      variable->attribute == POINTER_ATTRIBUTE ? _FortranAPointerDeallocate : _FortranAAllocatableDeallocate;
  return deallocate(variable, flags & ACCORD_CUF_HAS_STAT, errmsg, accord_site_file(site), site->line);
}

static int obtain_bytes(int64_t space, int64_t bytes, void **address) {
  return accord_cuf_note(bytes < 0 ? ACCORD_INVALID_VALUE : accord_cuf_obtain(space, bytes, address));
}

static int obtain_vector(int64_t space, accord_descriptor *vector, int64_t count) {
  TRY(obtain_bytes(space, count * (int64_t)vector->element_bytes, (void **)&vector->base));
  vector->dim[0] = (accord_dim){1, count, vector->element_bytes};
  set_space(vector, space);
  accord_cuf_publish();
  return ACCORD_OK;
}

int accord_cuf_malloc_bytes(void **address, const accord_descriptor *count) {
  return obtain_bytes(ACCORD_CUF_DEVICE, integer_in(count), address);
}

int accord_cuf_malloc_managed_bytes(void **address, const accord_descriptor *count) {
  return obtain_bytes(ACCORD_CUF_MANAGED, integer_in(count), address);
}

int accord_cuf_free_bytes(void **address) {
  if (*address && !accord_cuf_owns(*address))
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  accord_cuf_release(*address);
  return ACCORD_OK;
}

static int free_vector(accord_descriptor *vector) {
  TRY(accord_cuf_free_bytes((void **)&vector->base));
  vector->base = NULL;
  accord_cuf_publish();
  return ACCORD_OK;
}

// The stream-ordered routines are the plain ones, which wait for more.
int accord_cuf_malloc_async_bytes(void **address, const accord_descriptor *count) {
  return accord_cuf_malloc_bytes(address, count);
}

int accord_cuf_free_async_bytes(void **address) { return accord_cuf_free_bytes(address); }

int accord_cudaMallocPitch(void **address, int64_t *pitch, int64_t width, int64_t height) {
  enum { ROW_ALIGNMENT = 256 };
  *pitch = (width + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
  return obtain_bytes(ACCORD_CUF_DEVICE, width < 0 ? -1 : *pitch * height, address);
}

// Pinned memory has one address for host and device. cudaHostRegister pins nothing.
int accord_cudaHostGetDevicePointer(void **address, void *host) {
  WITH_DEVICE(d);
  TRY(d->plugin->shares_memory || accord_memory_kind(host) == ACCORD_MEMORY_PINNED ? ACCORD_OK
                                                                                   : ACCORD_INVALID_VALUE);
  *address = host;
  return ACCORD_OK;
}

int accord_cudaGetSymbolAddress(void **address, const accord_descriptor *symbol) {
  *address = symbol->base;
  return ACCORD_OK;
}

// The flags of managed memory are hints, and are not passed on.
#define VECTOR_ROUTINES(type)                                                                                \
  int accord_cuf_malloc_##type(accord_descriptor *vector, const accord_descriptor *count) {                  \
    return obtain_vector(ACCORD_CUF_DEVICE, vector, integer_in(count));                                      \
  }                                                                                                          \
  int accord_cuf_malloc_managed_##type(accord_descriptor *vector, const accord_descriptor *count) {          \
    return obtain_vector(ACCORD_CUF_MANAGED, vector, integer_in(count));                                     \
  }                                                                                                          \
  int accord_cuf_malloc_async_##type(accord_descriptor *vector, const accord_descriptor *count) {            \
    return accord_cuf_malloc_##type(vector, count);                                                          \
  }                                                                                                          \
  int accord_cuf_free_async_##type(accord_descriptor *vector) { return free_vector(vector); }                \
  int accord_cuf_free_##type(accord_descriptor *vector) { return free_vector(vector); }                      \
  int accord_cuf_free_managed_##type(accord_descriptor *vector) { return free_vector(vector); }
VECTOR_ROUTINES(i1)
VECTOR_ROUTINES(i2)
VECTOR_ROUTINES(i4)
VECTOR_ROUTINES(i8)
VECTOR_ROUTINES(l4)
VECTOR_ROUTINES(r4)
VECTOR_ROUTINES(r8)
VECTOR_ROUTINES(c4)
VECTOR_ROUTINES(c8)

int accord_cudaMallocHost(void **address, int64_t bytes) {
  return obtain_bytes(ACCORD_CUF_PINNED, bytes, address);
}

// Pinned memory is always portable and mapped.
int accord_cudaHostAlloc(void **address, int64_t bytes) { return accord_cudaMallocHost(address, bytes); }

int accord_cudaFreeHost(void **address) { return accord_cuf_free_bytes(address); }

int accord_cudaMemGetInfo(size_t *free_bytes, size_t *total) {
  WITH_DEVICE(d);
  *total = d->properties.memory;
  return accord_cuf_note(d->plugin->free_memory(d, free_bytes));
}

// These only tune how fast memory is reached, and have no effect.
int accord_cudaMemPrefetchAsync(void) { return ACCORD_OK; }
int accord_cudaMemAdvise(void) { return ACCORD_OK; }
int accord_cudaHostRegister(void) { return ACCORD_OK; }
int accord_cudaHostUnregister(void) { return ACCORD_OK; }
