/* Random numbers, a lane at a time. A stream depends on the seed, the sample and a place in the
 * model, and on nothing else: not on the batch, the group or the device. */
#ifndef RELQ_KERNELS_RANDOM_H
#define RELQ_KERNELS_RANDOM_H

#include "kernels/lanes.h"
#include "kernels/records.h"

typedef struct {
    vuint a, b, c, counter;
} random_stream;

/* Philox4x32-7 (Salmon et al. 2011) of the counter (sample, place, purpose, 0), as a state. */
INLINE random_stream stream_open(u64 seed, vuint sample, u32 place, u32 purpose)
{
    vuint x0 = sample, x1 = splat_uint(place), x2 = splat_uint(purpose), x3 = splat_uint(0);
    u32 key0 = (u32)seed, key1 = (u32)(seed >> 32);
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        vuint high0 = high_product(x0, 0xD2511F53U), low0 = x0 * 0xD2511F53U;
        x0 = high_product(x2, 0xCD9E8D57U) ^ x1 ^ key0;
        x1 = x2 * 0xCD9E8D57U;
        x2 = high0 ^ x3 ^ key1;
        x3 = low0;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    random_stream stream = {x0, x1, x2, x3};
    return stream;
}

/* Doty-Humphrey's sfc32, which needs no multiplication: a quarter of Philox's cost a word. */
INLINE vuint stream_next(random_stream *stream)
{
    vuint word = stream->a + stream->b + stream->counter;
    stream->counter += 1U;
    stream->a = stream->b ^ (stream->b >> 9);
    stream->b = stream->c + (stream->c << 3);
    stream->c = rotate_left(stream->c, 21) + word;
    return word;
}

/* log U, for U = (word / 2 | 1) / 2^31 in (0, 1], to 2e-6 of itself. U is split into a power of two
 * and 1 + m in [sqrt(1/2), sqrt(2)). The polynomials come from bench/fit_polynomials.py. */
INLINE vreal log_uniform(vuint word)
{
    const u32 root_half = 0x3F3504F3U;
    vuint bits = bits_of(vreal_from_int(signed_bits_of((word >> 1) | 1U))) - root_half;
    vreal exponent = vreal_from_int(signed_bits_of(bits >> 23) - 31);
    vreal m = vreal_from_bits((bits & 0x7FFFFFU) + root_half) - 1, m2 = m * m;
    vreal even = ((1.193105444e-01f * m2 + 2.049175965e-01f) * m2 + 3.331467381e-01f) * m2 +
                 1.000000964e+00f;
    vreal odd = (-1.868075143e-01f * m2 - 2.490828918e-01f) * m2 - 5.000114504e-01f;
    return odd * m2 + (even * m + exponent * 0.693147181f);
}

typedef struct {
    vreal first, second;
} normal_pair;

/* Box and Muller. The angle covers half a turn, and its word's lowest bit mirrors it. */
INLINE normal_pair stream_normals(random_stream *stream)
{
    vreal radius = vsqrt(-2 * log_uniform(stream_next(stream)));
    vuint word = stream_next(stream);
    vreal x = vreal_from_int(signed_bits_of(word)) * 0x1p-31f, x2 = x * x;
    vreal sine = ((-4.370800433e-03f * x2 + 7.950032870e-02f) * x2 - 6.459258417e-01f) * x2 +
                 1.570795135e+00f;
    vreal cosine = ((8.581625434e-04f * x2 - 2.081057138e-02f) * x2 + 2.536507096e-01f) * x2;
    cosine = (cosine - 1.233698208e+00f) * x2 + 9.999999532e-01f;
    normal_pair normals = {radius * (sine * x),
                           radius * vreal_from_bits(bits_of(cosine) ^ (word << 31))};
    return normals;
}

/* All lanes share the shape, so its quantile function is one polynomial: no lane is ever rejected
 * and made to draw again. The constant term comes last, for it dwarfs the rest at large shapes. */
INLINE vreal gamma_root(__global const gamma_shape *shape, vreal z)
{
    vreal z2 = z * z;
    __global const float *c = shape->root;
    vreal odd = ((c[7] * z2 + c[5]) * z2 + c[3]) * z2 + c[1];
    vreal even = ((c[8] * z2 + c[6]) * z2 + c[4]) * z2 + c[2];
    return (even * z + odd) * z + c[0];
}

/* Before any boost. Never 0, so that no sum of weights is. */
INLINE vreal gamma_variate(__global const gamma_shape *shape, vreal z)
{
    vreal root = gamma_root(shape, z);
    return root * root + 1e-15f;
}

/* G(a) = G(a + 1) U^(1/a). This is the logarithm of that factor, which itself would underflow. */
INLINE vreal gamma_log_boost(__global const gamma_shape *shape, random_stream *stream)
{
    return shape->boost * log_uniform(stream_next(stream));
}

#endif
