// What the portable part of the device library (runtime/device) asks of a SIMT device. It is internal: the
// device link always takes both from the same release.
#ifndef ACCORD_DEVICE_SERVICES_H
#define ACCORD_DEVICE_SERVICES_H

#include <stdint.h>

// The device's heap. Memory is aligned to 16 bytes, and NULL when there is none left. `bytes` is never 0, and
// `address` never NULL. The device link sends every malloc and free of device code here.
void *accord_dev_heap_allocate(uint64_t bytes);
void accord_dev_heap_free(void *address);

// Writes whole lines, up to the zero byte, to standard output. No other thread's text comes in between.
void accord_dev_write(const char *lines);

// The portable part's own: ends the program because the arena has no room for a site's variable.
struct accord_site;
_Noreturn void accord_dev_fail_storage(const struct accord_site *site, uint64_t bytes);

// Ends the program with an exit status. `line`, unless it is empty, goes to standard error with a newline.
_Noreturn void accord_dev_stop(int32_t status, const char *line);

#endif
