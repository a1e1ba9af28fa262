#define _GNU_SOURCE
#include "host.h"

uint64_t *ptxsim_current_context(void) {
  static _Thread_local uint64_t context;
  return &context;
}

unsigned ptxsim_swap_modes(unsigned modes) {
  unsigned old = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(modes);
  return old;
}

#define FORMAT(name, type)                                                                                   \
  char *ptxsim_format_##name(const char *conversion, type value) {                                           \
    char *text;                                                                                              \
    return asprintf(&text, conversion, value) < 0 ? NULL : text;                                             \
  }
FORMAT(integer, long long)
FORMAT(real, double)
FORMAT(text, const char *)
