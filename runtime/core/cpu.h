// The gangs of the host and multicore devices.
#ifndef ACCORD_CORE_CPU_H
#define ACCORD_CORE_CPU_H

#include "report.h"

extern const accord_plugin accord_host_plugin;
enum { MAX_DYNAMIC_SHARED_BYTES = 227 << 10 }; // as on the largest GPUs
extern _Thread_local const accord_gang *accord_gang_in_progress;

#endif
