// The heap, output and STOP on NVIDIA GPUs, over the functions that the driver supplies.
#include "accord_device_services.h"
#include "accord_image.h"
#include "nvptx.h"

void *malloc(uint64_t bytes);
void free(void *address);
int vprintf(const char *format, __builtin_va_list arguments);

void *accord_dev_heap_allocate(uint64_t bytes) { return malloc(bytes); }

// A temporary that the link moved off the heap may still come here, by way of a descriptor.
void accord_dev_heap_free(void *address) {
  if (accord_dev_in_arena(address))
    accord_dev_give(address);
  else if (!__nvvm_isspacep_local(address))
    free(address);
}

void accord_dev_write(const char *lines) { vprintf("%s", (__builtin_va_list)&lines); }

// Set by the runtime. The device link defines it, so that it stays visible.
extern accord_stop_record *accord_dev_stop_record;
static int32_t stopping;

__attribute__((noinline, cold, minsize)) void accord_dev_stop(int32_t status, const char *line) {
  volatile accord_stop_record *record = accord_dev_stop_record;
  if (record && __nvvm_atom_cas_gen_i(&stopping, 0, 1) == 0) {
    for (unsigned i = 0; line[i] && i < sizeof record->text - 1; i++)
      record->text[i] = line[i];
    record->status = status;
    record->stopped = 1;
    __nvvm_membar_sys();
    __nvvm_atom_xchg_gen_i(&stopping, 2);
  }
  // A trap would end the first thread too, before its record is whole.
  while (*(volatile int32_t *)&stopping == 1) {
  }
  __builtin_trap();
}
