// Copies and fills, and the report of those that were needless.
#ifndef ACCORD_CHECK_COPIES_H
#define ACCORD_CHECK_COPIES_H

#include "accord_plugin.h"

void accord_check_announce_copy(accord_device *device, accord_mapping *mapping, const accord_site *site,
                                const accord_copy *copy, accord_stream on);
accord_status accord_check_copy(accord_device *device, const accord_copy *copy, accord_stream on);
accord_status accord_check_fill(accord_device *device, void *to, const void *value, size_t width,
                                size_t count, accord_stream on);
void accord_check_report_waste(void);

#endif
