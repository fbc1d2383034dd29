/* Lanes in C: GCC's and Clang's vectors of LANES floats, or without LANES one double. A group is
 * one thread. */
#ifndef RELQ_KERNELS_LANES_C_H
#define RELQ_KERNELS_LANES_C_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define COLUMNS 1
#define ROWS 1
#define UNROLLED
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): OpenCL's own words. */
#define __global
#define __local
#define __kernel static inline
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define INLINE static inline __attribute__((always_inline))

#ifndef LANES

#define LANES 1
#define EPSILON DBL_EPSILON
typedef double real;
typedef double vreal;
#define splat(x) ((double)(x))
#define choose(mask, a, b) ((mask) ? (a) : (b))
#define vabs fabs
#define vsqrt sqrt
#define lanes_max(x) (x)
#define EACH_LANE(type, value) return value
#define LANE(x) (x)

#else

#define EPSILON FLT_EPSILON
typedef float real;
typedef float vreal __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));

#define splat(x) ((float)(x) - (vreal){0})
#define splat_uint(x) ((uint32_t)(x) + (vuint){0})
#define choose(mask, a, b) ((vreal)(((mask) & (vint)(a)) | (~(mask) & (vint)(b))))
#define vreal_from_int(x) __builtin_convertvector(x, vreal)
#define vreal_from_bits(x) ((vreal)(x))
#define bits_of(x) ((vuint)(x))
#define signed_bits_of(x) ((vint)(x))
#define vabs(x) ((vreal)(0x7FFFFFFFU & (vuint)(x)))
#define rotate_left(x, bits) ((x) << (bits) | (x) >> (32 - (bits)))
#define atomic_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)
#define atomic_inc(counter) atomic_add(counter, 1)

/* The compiler turns each of these loops back into vector instructions. */
#define EACH_LANE(type, value)                                                                     \
    type result;                                                                                   \
    _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++) result[lane] = value;             \
    return result
#define LANE(x) (x)[lane]
#define FOLD_LANES(x, combined)                                                                    \
    for (int half = LANES / 2; half > 0; half /= 2)                                                \
        for (int lane = 0; lane < half; lane++)                                                    \
            (x)[lane] = combined;                                                                  \
    return (x)[0]

INLINE uint32_t min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

INLINE vreal vsqrt(vreal x)
{
    EACH_LANE(vreal, sqrtf(x[lane]));
}

INLINE vreal vexp(vreal x)
{
    EACH_LANE(vreal, expf(x[lane]));
}

INLINE vuint high_product(vuint x, uint32_t factor)
{
    EACH_LANE(vuint, (uint32_t)((uint64_t)x[lane] * factor >> 32));
}

INLINE real lanes_max(vreal x)
{
    FOLD_LANES(x, x[lane] > x[lane + half] ? x[lane] : x[lane + half]);
}

INLINE real lanes_sum(vreal x)
{
    FOLD_LANES(x, x[lane] + x[lane + half]);
}

INLINE int lanes_sum_int(vint x)
{
    FOLD_LANES(x, x[lane] + x[lane + half]);
}

#endif

INLINE vreal vmax(vreal a, vreal b)
{
    EACH_LANE(vreal, LANE(a) > LANE(b) ? LANE(a) : LANE(b));
}

INLINE vreal vmin(vreal a, vreal b)
{
    EACH_LANE(vreal, LANE(a) < LANE(b) ? LANE(a) : LANE(b));
}

#endif
