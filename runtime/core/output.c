// flang's runtime holds back standard output unless that is a terminal. Device code and the runtime's
// messages write past it, and would come first in a log.
#include "report.h"

// The FLUSH statement would end the program if a PRINT is under way, as in `print *, f(x)`. This does not.
typedef struct terminator {
  const char *file;
  int line;
} terminator;
void flush_default_units(const terminator *) __asm__(
    "_ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE") __attribute__((weak));
int omp_in_parallel(void) __attribute__((weak));

// It takes no lock on the unit, so it must not meet another thread's PRINT.
void accord_flush_output(void) {
  if (flush_default_units && !(omp_in_parallel && omp_in_parallel()))
    flush_default_units(&(terminator){0});
}
