// ACCORD_COMBINE(op, type, a, b) combines two values of a reduction of accord_device.h, for the devices that
// run on the CPU. Internal.
#ifndef ACCORD_COMBINE_H
#define ACCORD_COMBINE_H

#include "accord_device.h"

#define ACCORD_COMBINE(op, type, a, b) COMBINE_##type(op, a, b)
#define COMBINE_i32(op, a, b) INTEGER_##op(a, b)
#define COMBINE_i64(op, a, b) INTEGER_##op(a, b)
#define COMBINE_f32(op, a, b) REAL_##op(a, b)
#define COMBINE_f64(op, a, b) REAL_##op(a, b)
#define COMBINE_c32(op, a, b) (accord_c32) COMPLEX_##op(a, b)
#define COMBINE_c64(op, a, b) (accord_c64) COMPLEX_##op(a, b)

// Sums and products are without sign, so that overflow wraps as it does in a kernel.
#define INTEGER_add(a, b) ((uint64_t)(a) + (uint64_t)(b))
#define INTEGER_mul(a, b) ((uint64_t)(a) * (uint64_t)(b))
#define INTEGER_max(a, b) ((b) > (a) ? (b) : (a))
#define INTEGER_min(a, b) ((b) < (a) ? (b) : (a))
#define INTEGER_and(a, b) ((a) & (b))
#define INTEGER_or(a, b) ((a) | (b))
#define INTEGER_xor(a, b) ((a) ^ (b))
// A number wins over a NaN.
#define REAL_add(a, b) ((a) + (b))
#define REAL_mul(a, b) ((a) * (b))
#define REAL_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))
#define REAL_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMPLEX_add(a, b) {(a).re + (b).re, (a).im + (b).im}
#define COMPLEX_mul(a, b) {(a).re * (b).re - (a).im * (b).im, (a).re * (b).im + (a).im * (b).re}

#endif
