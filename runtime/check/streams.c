// The device's streams and events. A wait moves the host's clock on, and ends the watch on finished copies.
#include "check/streams.h"
#include "check/clocks.h"
#include "check/views.h"
#include "core/host.h"
#include <stdlib.h>

typedef struct event {
  vector_clock clock;
  int64_t time; // 0 until it is recorded
} event;

static void host_waits(const vector_clock *clock) {
  accord_check_advance_host(clock);
  accord_check_retire_spans();
}

// A test that finds the work done is as good as a wait, and here it always does.
accord_status accord_check_finish_stream(accord_device *device, accord_stream on, bool wait) {
  (void)device, (void)wait;
  accord_check_lock();
  host_waits(accord_check_stream_clock(on));
  accord_check_unlock();
  return ACCORD_OK;
}

accord_status accord_check_finish_device(accord_device *device) {
  (void)device;
  accord_check_lock();
  host_waits(NULL);
  accord_check_unlock();
  return ACCORD_OK;
}

accord_status accord_check_create_event(accord_device *device, bool timed, accord_event *created) {
  (void)device, (void)timed;
  *created = accord_new(sizeof(event));
  return ACCORD_OK;
}

accord_status accord_check_destroy_event(accord_device *device, accord_event handle) {
  (void)device;
  event *e = handle;
  free(e->clock.seen);
  free(e);
  return ACCORD_OK;
}

accord_status accord_check_record_event(accord_device *device, accord_event handle, accord_stream on) {
  (void)device;
  event *e = handle;
  accord_check_lock();
  e->clock.count = 0;
  accord_check_merge(&e->clock, accord_check_stream_clock(on));
  e->time = accord_now();
  accord_check_unlock();
  return ACCORD_OK;
}

accord_status accord_check_await_event(accord_device *device, accord_stream on, accord_event handle) {
  (void)device;
  accord_check_lock();
  accord_check_merge(accord_check_stream_clock(on), &((event *)handle)->clock);
  accord_check_unlock();
  return ACCORD_OK;
}

accord_status accord_check_finish_event(accord_device *device, accord_event handle, bool wait) {
  (void)device, (void)wait;
  accord_check_lock();
  host_waits(&((event *)handle)->clock);
  accord_check_unlock();
  return ACCORD_OK;
}

accord_status accord_check_elapsed(accord_device *device, accord_event start, accord_event end, float *time) {
  (void)device;
  const event *first = start, *last = end;
  if (!first->time || !last->time)
    return ACCORD_INVALID_HANDLE;
  *time = (last->time - first->time) * 1e-6;
  return ACCORD_OK;
}
