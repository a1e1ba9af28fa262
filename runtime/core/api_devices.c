// The library routines for devices and queues (OpenACC 3.3, sections 3.2.1 to 3.2.15).
#include "cpu.h"
#include "device.h"
#include "devices.h"
#include "host.h"
#include "openacc.h"
#include "profile.h"
#include "queues.h"
#include "registry.h"
#include "report.h"
#include <sched.h>

int acc_get_num_devices(acc_device_t type) {
  if (type == acc_device_none)
    return 0;
  int count;
  const char *why;
  accord_plugin_of_type(type, &count, &why);
  return count;
}

acc_device_t acc_get_device_type(void) {
  const accord_plugin *plugin;
  int number;
  // Where no device was asked for and none is found, that is an answer. Otherwise it is an error.
  if (!accord_current_kind(&plugin, &number) && (getenv("ACC_DEVICE_TYPE") || !accord_built_for().linked))
    accord_current_device(NULL);
  return !plugin ? acc_device_none : plugin->shares_memory ? acc_device_host : acc_device_nvidia;
}

int acc_get_device_num(acc_device_t type) {
  int count;
  const char *why;
  const accord_plugin *plugin = accord_plugin_of_type(type, &count, &why);
  return plugin ? accord_number_in_use(plugin, count) : -1;
}

void acc_set_device_type(acc_device_t type) {
  SITE("acc_set_device_type");
  accord_set(site, type, ACCORD_UNSET, ACCORD_UNSET);
}

void acc_set_device_num(int number, acc_device_t type) {
  SITE("acc_set_device_num");
  accord_set(site, type, number, ACCORD_UNSET);
}

void acc_init(acc_device_t type) {
  SITE("acc_init");
  accord_init(site, type, ACCORD_UNSET);
}

void acc_init_device(int number, acc_device_t type) {
  SITE("acc_init_device");
  accord_init(site, type, number);
}

void acc_shutdown(acc_device_t type) { accord_shutdown(NULL, type, ACCORD_UNSET); }

void acc_shutdown_device(int number, acc_device_t type) {
  SITE("acc_shutdown_device");
  accord_shutdown(site, type, number);
}

int acc_on_device(acc_device_t type) {
  const accord_plugin *plugin = NULL;
  int number;
  if (type == acc_device_multicore && accord_gang_in_progress)
    accord_current_kind(&plugin, &number);
  return type == acc_device_host || (plugin && plugin->type == ACCORD_DEVICE_MULTICORE);
}

static size_t free_memory(device *d) {
  size_t bytes;
  accord_reap(d, false);
  accord_require(base_of(d), NULL, d->base.plugin->free_memory(base_of(d), &bytes), "measure free memory");
  return bytes;
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  const accord_device *d = accord_described_device(type, number);
  return !d                                     ? 0
         : property == acc_property_memory      ? d->properties.memory
         : property == acc_property_free_memory ? free_memory(accord_open_device(NULL, type, number))
         : property == acc_property_shared_memory_support ? d->plugin->shares_memory || accord_unified
                                                          : 0;
}

const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
  const accord_device *d = accord_described_device(type, number);
  return !d                                ? NULL
         : property == acc_property_name   ? d->properties.name
         : property == acc_property_vendor ? d->properties.vendor
         : property == acc_property_driver ? d->properties.driver
                                           : NULL;
}

size_t acc_get_memory(void) { return accord_current_device(NULL)->properties.memory; }
size_t acc_get_free_memory(void) { return free_memory(device_of(accord_current_device(NULL))); }
void acc_set_num_cores(int cores) { accord_cores_asked = MAX(cores, 0); }

void acc_clear_freelists(void) {
  accord_device *base = accord_current_device(NULL);
  accord_reap(device_of(base), false);
  if (base->plugin->trim)
    accord_require(base, NULL, base->plugin->trim(base), "free device memory");
}

// -1 is the current device.
static device *numbered(const accord_site *site, int number) {
  accord_device *current = accord_current_device(site);
  return number == -1 ? device_of(current) : accord_open_device(site, current->plugin->type, number);
}

int acc_async_test_device(int async, int number) {
  SITE("acc_async_test");
  return accord_queue_idle(numbered(site, number), site, async);
}

int acc_async_test_all_device(int number) {
  SITE("acc_async_test_all");
  return accord_queues_idle(numbered(site, number), site);
}

int acc_async_test(int async) { return acc_async_test_device(async, -1); }
int acc_async_test_all(void) { return acc_async_test_all_device(-1); }

void acc_wait_device_async(int awaited, int async, int number) {
  SITE("acc_wait");
  accord_wait(site, number, &(int64_t){awaited}, 1, async);
}

void acc_wait_all_device_async(int async, int number) {
  SITE("acc_wait_all");
  accord_wait(site, number, NULL, 0, async);
}

void acc_wait(int awaited) { acc_wait_device_async(awaited, acc_async_sync, -1); }
void acc_wait_device(int awaited, int number) { acc_wait_device_async(awaited, acc_async_sync, number); }
void acc_wait_async(int awaited, int async) { acc_wait_device_async(awaited, async, -1); }
void acc_wait_all(void) { acc_wait_all_device_async(acc_async_sync, -1); }
void acc_wait_all_device(int number) { acc_wait_all_device_async(acc_async_sync, number); }
void acc_wait_all_async(int async) { acc_wait_all_device_async(async, -1); }

int acc_wait_any_device(int count, int awaited[], int number) {
  for (bool any = true; any; sched_yield()) {
    any = false;
    for (int i = 0; i < count; i++) {
      if (awaited[i] == acc_async_sync)
        continue;
      if (acc_async_test_device(awaited[i], number))
        return i;
      any = true;
    }
  }
  return -1;
}

int acc_wait_any(int count, int awaited[]) { return acc_wait_any_device(count, awaited, -1); }

int acc_get_default_async(void) { return accord_default_async; }
void acc_set_default_async(int async) { accord_set(NULL, -1, ACCORD_UNSET, async); }

void *acc_get_cuda_stream(int async) {
  SITE("acc_get_cuda_stream");
  return accord_queue(numbered(site, -1), site, async)->stream;
}

void acc_set_cuda_stream(int async, void *stream) {
  SITE("acc_set_cuda_stream");
  device *d = numbered(site, -1);
  queue *q = accord_queue(d, site, async);
  if (q->stream == stream || (q == &d->synchronous && accord_profile.synchronous))
    return;
  // The queue's earlier work, which may use its scratch, must be over. The old stream may be the program's.
  operation op = accord_begin(d, site, q);
  accord_require(base_of(d), site, d->base.plugin->finish_stream(base_of(d), q->stream, true),
                 "wait for a queue");
  q->stream = stream;
  OBSERVE(d, queue, stream, async);
  accord_end(&op);
}
