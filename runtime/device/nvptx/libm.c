// libm's names on the GPU, and the math intrinsics of LLVM that NVPTX cannot lower.
#include "../libm.h"
#include "nvptx.h"

// libdevice's functions are always inlined into these, and LLVM weighs whether to inline these in turn.
#define UNARY(name)                                                                                          \
  double name(double x) { return __nv_##name(x); }                                                           \
  float name##f(float x) { return __nv_##name##f(x); }
#define BINARY(name)                                                                                         \
  double name(double x, double y) { return __nv_##name(x, y); }                                              \
  float name##f(float x, float y) { return __nv_##name##f(x, y); }
#define EXACT(name)                                                                                          \
  INLINE double name(double x) { return __builtin_##name(x); }                                               \
  INLINE float name##f(float x) { return __builtin_##name##f(x); }
LIBM_UNARY(UNARY)
LIBM_UNARY_EXTRA(UNARY)
LIBM_BINARY(BINARY)
LIBM_EXACT(EXACT)

// `x**2.0` is common, and the exponent is nearly always a constant.
#define OTHERS(real, f)                                                                                      \
  INLINE real pow##f(real x, real y) { return y == 2 ? x * x : __nv_pow##f(x, y); }                          \
  real ldexp##f(real x, int n) { return __nv_ldexp##f(x, n); }                                               \
  real scalbn##f(real x, int n) { return __nv_ldexp##f(x, n); }                                              \
  INLINE int ilogb##f(real x) { return __nv_ilogb##f(x); }                                                   \
  real jn##f(int n, real x) { return __nv_jn##f(n, x); }                                                     \
  real yn##f(int n, real x) { return __nv_yn##f(n, x); }                                                     \
  INLINE real fma##f(real x, real y, real z) { return __builtin_fma##f(x, y, z); }                           \
  INLINE real fmax##f(real x, real y) { return __builtin_fmax##f(x, y); }                                    \
  INLINE real fmin##f(real x, real y) { return __builtin_fmin##f(x, y); }                                    \
  INLINE real copysign##f(real x, real y) { return __builtin_copysign##f(x, y); }                            \
  INLINE int64_t accord_dev_round##f##_i64(real x) { /* out of range, as the host's lround */                \
    return __builtin_fabs##f(x) < (real)0x1p63 ? (int64_t)__builtin_round##f(x) : INT64_MIN;                 \
  }                                                                                                          \
  INLINE int32_t accord_dev_round##f##_i32(real x) { return (int32_t)accord_dev_round##f##_i64(x); }         \
  real accord_dev_powi##f(real x, int32_t n) {                                                               \
    real power = 1;                                                                                          \
    for (uint32_t bits = n < 0 ? -(uint32_t)n : (uint32_t)n; bits; bits /= 2, x *= x)                        \
      if (bits & 1)                                                                                          \
        power *= x;                                                                                          \
    return n < 0 ? 1 / power : power;                                                                        \
  }
OTHERS(double, )
OTHERS(float, f)
