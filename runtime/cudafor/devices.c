// Choosing a device, and asking about it. A device that is no GPU answers as a plain one would.
#include "cudafor.h"

enum { CUDA_VERSION = 12000 }; // the runtime interface that cudafor follows
enum { LAST_ATTRIBUTE = 129 }; // of that release

static accord_status describe(int64_t number, const accord_plugin **plugin, accord_properties *properties) {
  int current, count = accord_current_kind(plugin, &current);
  if (!count)
    return ACCORD_NO_DEVICE;
  if (number < 0 || number >= count)
    return ACCORD_INVALID_DEVICE;
  return (*plugin)->describe(number, properties);
}

static int attribute_of(const accord_plugin *plugin, int number, const accord_properties *p, int attribute) {
  int value;
  if (plugin->card) // an old driver does not know what its cards lack
    return plugin->card->attribute(number, attribute, &value) ? 0 : value;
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
                        [82] = 65536,
                        [83] = 1,
                        [87] = 2,
                        [88] = plugin->shares_memory || accord_unified,
                        [89] = 1,
                        [95] = 1,
                        [CUF_SHARED_OPT_IN] = 2 * shared,
                        [99] = 1,
                        [CUF_BLOCKS_PER_PROCESSOR] = 16};
  return attribute < (int)(sizeof values / sizeof *values) ? values[attribute] : 0;
}

accord_status accord_cuf_attribute(int number, int attribute, int *value) {
  const accord_plugin *plugin;
  accord_properties properties;
  TRY(attribute > 0 ? describe(number, &plugin, &properties) : ACCORD_INVALID_VALUE);
  if (plugin->card)
    return accord_cuf_note(plugin->card->attribute(number, attribute, value));
  TRY(attribute <= LAST_ATTRIBUTE ? ACCORD_OK : ACCORD_INVALID_VALUE);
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

// By device, a bit for each peer whose memory it may reach.
static _Atomic uint64_t peers[64];

static accord_status access_peer(int64_t number, bool enable) {
  WITH_DEVICE(d);
  accord_device *peer;
  TRY(accord_numbered_device(number, &peer));
  TRY(peer == d ? ACCORD_INVALID_DEVICE : ON_CARD(d, ACCORD_INVALID_DEVICE, access_peer, peer, enable));
  if (enable)
    peers[d->number] |= 1ull << number;
  else
    peers[d->number] &= ~(1ull << number);
  return ACCORD_OK;
}

int accord_cudaDeviceEnablePeerAccess(int64_t peer, int64_t flags) {
  return flags ? accord_cuf_note(ACCORD_INVALID_VALUE) : access_peer(peer, true);
}

int accord_cudaDeviceDisablePeerAccess(int64_t peer) { return access_peer(peer, false); }

int accord_cudaDeviceCanAccessPeer(int *can, int64_t number, int64_t peer) {
  const accord_plugin *plugin;
  accord_properties p;
  *can = 0;
  TRY(describe(number, &plugin, &p));
  TRY(describe(peer, &plugin, &p));
  return number == peer || !plugin->card ? ACCORD_OK
                                         : accord_cuf_note(plugin->card->can_access_peer(number, peer, can));
}

// The context stays, with the program's code and its variables that are not allocatable.
int accord_cudaDeviceReset(void) {
  WITH_DEVICE(d);
  TRY(d->plugin->finish_device(d));
  while (peers[d->number])
    TRY(access_peer(__builtin_ctzll(peers[d->number]), false));
  accord_shutdown(NULL, d->plugin->type, d->number);
  return accord_cuf_note(accord_reset_memory(d));
}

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

enum { SCHEDULE = 7, MAP_HOST = 8, DEVICE_FLAGS = 0x1f };
static _Atomic unsigned plain_flags;

// These two do not start the device, as programs set the flags first.
int accord_cudaSetDeviceFlags(int64_t flags) {
  const accord_plugin *plugin;
  int number, schedule = flags & SCHEDULE;
  TRY(accord_current_kind(&plugin, &number) ? ACCORD_OK : ACCORD_NO_DEVICE);
  TRY(flags & ~DEVICE_FLAGS || schedule & (schedule - 1) ? ACCORD_INVALID_VALUE : ACCORD_OK);
  if (plugin->card) // host memory is always mapped
    return accord_cuf_note(plugin->card->set_flags(number, flags & ~MAP_HOST));
  plain_flags = flags;
  return ACCORD_OK;
}

int accord_cudaGetDeviceFlags(unsigned *flags) {
  const accord_plugin *plugin;
  int number;
  TRY(accord_current_kind(&plugin, &number) ? ACCORD_OK : ACCORD_NO_DEVICE);
  *flags = plain_flags;
  TRY(plugin->card ? plugin->card->get_flags(number, flags) : ACCORD_OK);
  *flags |= MAP_HOST;
  return ACCORD_OK;
}

int accord_cudaProfilerStart(void) {
  WITH_DEVICE(d);
  return accord_cuf_note(ON_CARD(d, ACCORD_OK, profile, true));
}

int accord_cudaProfilerStop(void) {
  WITH_DEVICE(d);
  return accord_cuf_note(ON_CARD(d, ACCORD_OK, profile, false));
}

// These are hints about speed, which CUDA too is free to ignore.
int accord_cudaDeviceSetCacheConfig(void) { return ACCORD_OK; }
int accord_cudaDeviceSetSharedMemConfig(void) { return ACCORD_OK; }
int accord_cudaFuncSetCacheConfig(void) { return ACCORD_OK; }

// By cudaLimit. The CPU's stacks, output and heap are not bound by them, so it only keeps the numbers.
enum { HEAP_LIMIT = 2, LIMITS = 7 };
static _Atomic size_t plain_limits[LIMITS] = {1 << 10, 16 << 20, 8 << 20, 2, 2048, 64, 0};

int accord_cudaDeviceSetLimit(int64_t limit, int64_t value) {
  WITH_DEVICE(d);
  TRY(limit < 0 || limit >= LIMITS ? ACCORD_UNSUPPORTED_LIMIT : value < 0 ? ACCORD_INVALID_VALUE : ACCORD_OK);
  TRY(ON_CARD(d, ACCORD_OK, set_limit, limit, value));
  plain_limits[limit] = value;
  if (limit == HEAP_LIMIT && (size_t)value > accord_heap_asked)
    accord_heap_asked = value;
  return ACCORD_OK;
}

int accord_cudaDeviceGetLimit(size_t *value, int64_t limit) {
  WITH_DEVICE(d);
  TRY(limit < 0 || limit >= LIMITS ? ACCORD_UNSUPPORTED_LIMIT : ACCORD_OK);
  *value = plain_limits[limit];
  return accord_cuf_note(ON_CARD(d, ACCORD_OK, get_limit, limit, value));
}
