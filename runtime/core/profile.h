// What the user has asked to be told.
#ifndef ACCORD_CORE_PROFILE_H
#define ACCORD_CORE_PROFILE_H

#include "device.h"
#include "timeline.h"

enum {
  NOTIFY_LAUNCHES = 1,
  NOTIFY_TRANSFERS = 2,
  NOTIFY_REGIONS = 4,
  NOTIFY_WAITS = 8,
  NOTIFY_ALLOCATIONS = 16,
};
typedef struct profile_settings {
  int notify;
  bool timed, synchronous;
} profile_settings;
extern profile_settings accord_profile; // set before the first device opens
void accord_read_profile_settings(void);
void accord_notify(const device *d, const accord_site *site, const char *event, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define NOTIFY(what, ...) (accord_profile.notify & (what) ? accord_notify(__VA_ARGS__) : (void)0)

const char *accord_queue_text(char text[static 32], device *d, accord_stream stream);
// Ends a launch or a copy that had this status. `s` may be NULL.
accord_status accord_settle(accord_device *base, accord_status status, span *s, accord_stream stream);

#endif
