// Sets the floating-point modes of -Ktrap= and -Mflushz before the program starts. Threads inherit them.
// The driver builds this file with ACCORD_TRAPS and ACCORD_FLUSH_ZERO defined, and links it only when asked.
#include <fenv.h>
#include <pmmintrin.h>

__attribute__((constructor)) void accord_set_floating_point(void) {
#ifdef ACCORD_TRAPS
  feenableexcept((ACCORD_TRAPS)&FE_ALL_EXCEPT);
  if ((ACCORD_TRAPS)&_MM_EXCEPT_DENORM) // which C has no name for
    _mm_setcsr(_mm_getcsr() & ~_MM_MASK_DENORM);
#endif
#ifdef ACCORD_FLUSH_ZERO
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
}
