// Choosing a device, and asking about it. A device that is no GPU answers as a plain one would.
#include "cudafor.h"

enum { CUDA_VERSION = 12000 }; // the runtime interface that cudafor follows

static accord_status describe(int number, const accord_plugin **plugin, accord_properties *properties) {
  int current, count = accord_current_kind(plugin, &current);
  if (!count)
    return ACCORD_NO_DEVICE;
  if (number < 0 || number >= count)
    return ACCORD_INVALID_DEVICE;
  return (*plugin)->describe(number, properties);
}

static int attribute_of(const accord_plugin *plugin, int number, const accord_properties *p, int attribute) {
  int value;
  if (plugin->attribute && plugin->attribute(number, attribute, &value) == ACCORD_OK)
    return value;
  int shared = p->shared_bytes;
  // By CUdevice_attribute. What is missing is 0: absent or unknown.
  const int values[] = {[1] = p->max_threads,
                        [2] = 1024,
                        [3] = 1024,
                        [4] = 64,
                        [5] = INT32_MAX,
                        [6] = 65535,
                        [7] = 65535,
                        [CUF_SHARED_PER_BLOCK] = shared,
                        [9] = 65536,
                        [10] = 32,
                        [11] = INT32_MAX,
                        [12] = 65536,
                        [16] = p->processors,
                        [18] = plugin->shares_memory,
                        [19] = 1,
                        [39] = p->processor_threads,
                        [41] = 1,
                        [75] = p->major,
                        [76] = p->minor,
                        [CUF_SHARED_PER_PROCESSOR] = 2 * shared,
                        [CUF_REGISTERS_PER_PROCESSOR] = 65536,
                        [83] = 1,
                        [87] = 2,
                        [88] = plugin->shares_memory,
                        [89] = 1,
                        [95] = 1,
                        [CUF_SHARED_OPT_IN] = 2 * shared,
                        [CUF_BLOCKS_PER_PROCESSOR] = 16};
  return attribute < (int)(sizeof values / sizeof *values) ? values[attribute] : 0;
}

accord_status accord_cuf_attribute(int number, int attribute, int *value) {
  const accord_plugin *plugin;
  accord_properties properties;
  TRY(attribute > 0 ? describe(number, &plugin, &properties) : ACCORD_INVALID_VALUE);
  *value = attribute_of(plugin, number, &properties, attribute);
  return ACCORD_OK;
}

int accord_cudaDeviceGetAttribute(int *value, int64_t attribute, int64_t number) {
  return accord_cuf_attribute(number, attribute, value);
}

// The attributes behind the components of cudaDeviceProp, in its order.
static const uint8_t size_attributes[] = {8, 9, 11, 81, 97};
static const uint8_t int_attributes[] = {1,  2,  3,  4,  5,  6,  7,  10, 12, 13, 15,  16, 17, 18,
                                         19, 20, 31, 32, 33, 34, 35, 36, 37, 38, 39,  40, 41, 50,
                                         75, 76, 78, 82, 83, 84, 87, 88, 89, 95, 106, 120};

typedef struct device_prop {
  char name[256];
  int64_t memory, sizes[sizeof size_attributes];
  int32_t ints[sizeof int_attributes];
} device_prop;

int accord_cudaGetDeviceProperties(device_prop *prop, int64_t number) {
  const accord_plugin *plugin;
  accord_properties p;
  TRY(describe(number, &plugin, &p));
  memset(prop->name, ' ', sizeof prop->name);
  memcpy(prop->name, p.name, strnlen(p.name, sizeof prop->name));
  prop->memory = p.memory;
  for (size_t i = 0; i < sizeof size_attributes; i++)
    prop->sizes[i] = attribute_of(plugin, number, &p, size_attributes[i]);
  for (size_t i = 0; i < sizeof int_attributes; i++)
    prop->ints[i] = attribute_of(plugin, number, &p, int_attributes[i]);
  return ACCORD_OK;
}

int accord_cudaGetDeviceCount(int *count) {
  const accord_plugin *plugin;
  int current;
  *count = accord_current_kind(&plugin, &current);
  return accord_cuf_note(*count ? ACCORD_OK : ACCORD_NO_DEVICE);
}

int accord_cudaGetDevice(int *number) {
  const accord_plugin *plugin;
  return accord_cuf_note(accord_current_kind(&plugin, number) ? ACCORD_OK : ACCORD_NO_DEVICE);
}

int accord_cudaSetDevice(int64_t number) { return accord_cuf_note(accord_choose_device(number)); }

int accord_cudaDeviceSynchronize(void) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->finish_device(d));
}

int accord_cudaThreadSynchronize(void) { return accord_cudaDeviceSynchronize(); }

// Variables keep their memory, so that the end of their scope can still free it.
int accord_cudaDeviceReset(void) { return accord_cudaDeviceSynchronize(); }

int accord_cudaRuntimeGetVersion(int *version) {
  *version = CUDA_VERSION;
  return ACCORD_OK;
}

int accord_cudaDriverGetVersion(int *version) {
  const accord_plugin *plugin;
  accord_properties p;
  *version = 0;
  if (describe(0, &plugin, &p) == ACCORD_OK && plugin->type == ACCORD_DEVICE_NVIDIA) {
    char *minor;
    *version = 1000 * strtol(p.driver + strcspn(p.driver, "0123456789"), &minor, 10);
    *version += *minor == '.' ? 10 * atoi(minor + 1) : 0;
  }
  return ACCORD_OK;
}

// Copies between devices work, but a kernel reaches only its own device's memory.
int accord_cudaDeviceCanAccessPeer(int *can, int64_t number, int64_t peer) {
  const accord_plugin *plugin;
  accord_properties p;
  *can = 0;
  TRY(describe(number, &plugin, &p));
  return accord_cuf_note(describe(peer, &plugin, &p));
}

int accord_cudaDeviceEnablePeerAccess(void) { return accord_cuf_note(CUF_NO_PEER_ACCESS); }
int accord_cudaDeviceDisablePeerAccess(void) { return accord_cuf_note(CUF_PEER_NOT_ENABLED); }

// These are hints about speed, and have no effect.
int accord_cudaSetDeviceFlags(void) { return ACCORD_OK; }
int accord_cudaDeviceSetCacheConfig(void) { return ACCORD_OK; }
int accord_cudaDeviceSetSharedMemConfig(void) { return ACCORD_OK; }
int accord_cudaFuncSetCacheConfig(void) { return ACCORD_OK; }
int accord_cudaProfilerStart(void) { return ACCORD_OK; }
int accord_cudaProfilerStop(void) { return ACCORD_OK; }

// The runtime has sized the limits by what the program's device code needs, so they only rise.
int accord_cudaDeviceSetLimit(int64_t limit, int64_t bytes) {
  enum { HEAP = 2 };
  WITH_DEVICE(d);
  if (bytes < 0)
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  if (limit > HEAP)
    return ACCORD_OK;
  if (d->plugin->raise_limit)
    TRY(d->plugin->raise_limit(d, limit, bytes));
  if (limit == HEAP && (size_t)bytes > accord_heap_asked)
    accord_heap_asked = bytes;
  return ACCORD_OK;
}
