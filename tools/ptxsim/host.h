// What Go cannot do itself: thread-local storage and variadic calls.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t *ptxsim_current_context(void);

// Sets the processor's floating-point modes, and returns the old ones.
unsigned ptxsim_swap_modes(unsigned modes);

// These return memory from malloc.
char *ptxsim_format_integer(const char *conversion, long long value);
char *ptxsim_format_real(const char *conversion, double value);
char *ptxsim_format_text(const char *conversion, const char *value);
