// The plugin's entries that wait for streams, and its events.
#ifndef ACCORD_CHECK_STREAMS_H
#define ACCORD_CHECK_STREAMS_H

#include "accord_plugin.h"

accord_status accord_check_finish_stream(accord_device *device, accord_stream on, bool wait);
accord_status accord_check_finish_device(accord_device *device);
accord_status accord_check_create_event(accord_device *device, bool timed, accord_event *created);
accord_status accord_check_destroy_event(accord_device *device, accord_event event);
accord_status accord_check_record_event(accord_device *device, accord_event event, accord_stream on);
accord_status accord_check_await_event(accord_device *device, accord_stream on, accord_event event);
accord_status accord_check_finish_event(accord_device *device, accord_event event, bool wait);
accord_status accord_check_elapsed(accord_device *device, accord_event start, accord_event end, float *time);

#endif
