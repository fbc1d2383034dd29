/* Lanes in OpenCL C. LANES, COLUMNS and ROWS come from the build options. */
#ifndef RELQ_KERNELS_LANES_OPENCL_H
#define RELQ_KERNELS_LANES_OPENCL_H

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define EPSILON FLT_EPSILON
#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)
#define WIDE(name) JOIN(name, LANES)

typedef float real;
typedef WIDE(float) vreal;
typedef WIDE(uint) vuint;
typedef WIDE(int) vint; /* a comparison gives -1 where it holds */

#define splat(x) ((vreal)(x))
#define splat_uint(x) ((vuint)(x))
#define choose(mask, a, b) ((mask) ? (a) : (b))
#define vreal_from_int WIDE(convert_float)
#define vreal_from_bits WIDE(as_float)
#define bits_of WIDE(as_uint)
#define signed_bits_of WIDE(as_int)
#define vabs fabs
#define vsqrt native_sqrt
#define vexp exp
#define rotate_left(x, bits) rotate(x, (vuint)(bits))
#define high_product(x, factor) WIDE(convert_uint)(WIDE(convert_ulong)(x) * (ulong)(factor) >> 32)
#define lanes_add(a, b) ((a) + (b))

/* Unlike fmax and fmin, these are one instruction on every device. */
#define lanes_larger(a, b) ((a) > (b) ? (a) : (b))

INLINE vreal vmax(vreal a, vreal b)
{
    return lanes_larger(a, b);
}

INLINE vreal vmin(vreal a, vreal b)
{
    return a < b ? a : b;
}

/* Combines a vector's lanes by halves. */
#define FOLD_2(x, combine) combine((x).lo, (x).hi)
#define FOLD_4(x, combine) FOLD_2(combine((x).lo, (x).hi), combine)
#define FOLD_8(x, combine) FOLD_4(combine((x).lo, (x).hi), combine)
#define FOLD_16(x, combine) FOLD_8(combine((x).lo, (x).hi), combine)

INLINE real lanes_max(vreal x)
{
    return WIDE(FOLD_)(x, lanes_larger);
}

INLINE real lanes_sum(vreal x)
{
    return WIDE(FOLD_)(x, lanes_add);
}

INLINE int lanes_sum_int(vint x)
{
    return WIDE(FOLD_)(x, lanes_add);
}

#endif
