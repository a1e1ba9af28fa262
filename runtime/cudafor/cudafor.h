// What the files of the CUDA Fortran library share. The functions named accord_cudaXxx are the procedures of
// modules/cudafor, where an argument that is a descriptor here takes any type or kind.
#ifndef ACCORD_CUDAFOR_H
#define ACCORD_CUDAFOR_H

#include "accord_core.h"
#include "accord_cuf.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  CUF_INVALID_PITCH = 12,
  CUF_INVALID_FUNCTION = 98,
  CUF_NO_PEER_ACCESS = 217,
  CUF_PEER_NOT_ENABLED = 705,
  CUF_COOPERATIVE_TOO_LARGE = 720,
};

// errors.c. Keeps a failure for cudaGetLastError, and returns the status.
accord_status accord_cuf_note(accord_status status);

// Opens a library routine: declares `d` as the current device, or returns why there is none.
#define WITH_DEVICE(d)                                                                                       \
  accord_device *d;                                                                                          \
  TRY(accord_try_current_device(&d))
#define TRY(call)                                                                                            \
  do {                                                                                                       \
    accord_status failure = (call);                                                                          \
    if (failure)                                                                                             \
      return accord_cuf_note(failure);                                                                       \
  } while (0)

// The value of an integer of any kind.
static inline int64_t integer_in(const accord_descriptor *scalar) {
  const void *p = scalar->base;
  switch (scalar->element_bytes) {
  case 1:
    return *(const int8_t *)p;
  case 2:
    return *(const int16_t *)p;
  case 4:
    return *(const int32_t *)p;
  default:
    return *(const int64_t *)p;
  }
}

static inline int64_t elements_of(const accord_descriptor *variable) {
  int64_t count = 1;
  for (int k = 0; k < variable->rank; k++)
    count *= variable->dim[k].extent > 0 ? variable->dim[k].extent : 0;
  return count;
}

// Gives the dimensions the strides of contiguous storage, and returns its size.
static inline size_t pack_strides(accord_descriptor *variable) {
  size_t bytes = variable->element_bytes;
  for (int k = 0; k < variable->rank; k++) {
    variable->dim[k].stride = bytes;
    bytes *= variable->dim[k].extent > 0 ? variable->dim[k].extent : 0;
  }
  return bytes;
}

// The type descriptor of a derived type, or NULL.
static inline const char *derived_type_of(const accord_descriptor *variable) {
  return variable->extra & 1 ? *(const char *const *)&variable->dim[variable->rank] : NULL;
}

// A descriptor's accord_cuf_space, which is the index of its allocator.
static inline int64_t space_of(const accord_descriptor *variable) { return variable->extra >> 1 & 7; }
static inline void set_space(accord_descriptor *variable, int64_t space) {
  variable->extra = (variable->extra & ~0xe) | space << 1;
}

// Room for a copy of any descriptor.
typedef union any_descriptor {
  accord_descriptor d;
  char room[sizeof(accord_descriptor) + 15 * sizeof(accord_dim) + 16];
} any_descriptor;

static inline accord_descriptor *copy_descriptor(any_descriptor *to, const accord_descriptor *from) {
  return memcpy(to, from, accord_descriptor_bytes(from));
}

// memory.c. Allocates in a space other than ACCORD_CUF_HOST.
accord_status accord_cuf_obtain(int64_t space, size_t bytes, void **address);
// Whether accord_cuf_obtain gave this address.
bool accord_cuf_owns(const void *address);
// The stream that cudaforSetDefaultStream tied to the variable that holds `address`, or ACCORD_UNSET.
int64_t accord_cuf_stream_of(const void *address);
void accord_cuf_tie_stream(void *address, size_t bytes, int64_t stream);
void accord_cuf_untie_stream(int64_t stream);

// assign.c. Starts a copy between two arrays of one element size, wherever they are.
void accord_cuf_copy_sections(const accord_descriptor *to, const accord_descriptor *from,
                              accord_stream stream);

// streams.c. A stream as a program names it, where ACCORD_UNSET is the thread's default one.
accord_stream accord_cuf_stream(int64_t stream);

// globals.c. Makes the managed globals and the descriptors' twins ready for a kernel on this device.
void accord_cuf_prepare(accord_device *device);

// devices.c. A CUdevice_attribute of a device of the current kind.
accord_status accord_cuf_attribute(int number, int attribute, int *value);
enum {
  CUF_SHARED_PER_BLOCK = 8,
  CUF_SHARED_PER_PROCESSOR = 81,
  CUF_REGISTERS_PER_PROCESSOR = 82,
  CUF_SHARED_OPT_IN = 97,
  CUF_BLOCKS_PER_PROCESSOR = 106,
  CUF_SHARED_RESERVED = 111,
};

// threads.c. Runs a grid whose `cpu` is one thread's code, on a device that shares the host's memory.
accord_status accord_cuf_run_threads(accord_device *device, const accord_grid *grid, accord_stream stream);

#endif
