// The observer of the core's present table.
#ifndef ACCORD_CHECK_MAPPINGS_H
#define ACCORD_CHECK_MAPPINGS_H

#include "accord_plugin.h"

extern const accord_observer accord_check_observer;
// The directive that the next launch comes from, once; NULL for a CUDA launch.
const accord_site *accord_check_take_directive(void);
void accord_check_report_leaks(void);

#endif
