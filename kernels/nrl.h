/* The neighbourhood update of Tluk von Toschanowitz, Hammer and Ritter. */
#ifndef RELQ_KERNELS_NRL_H
#define RELQ_KERNELS_NRL_H

#include "kernels/table_arguments.h"

/* 2^x for x <= 0, to 4e-6 of itself, and never below 2^-80. Adding 1.5 * 2^23 rounds x to a whole
 * number in the lowest bits, which go into the exponent; Taylor's series serves for the rest. */
INLINE vreal power_of_two(vreal x)
{
    x = vmax(x, splat(-80));
    vreal rounded = x + 12582912.0f, f = x - (rounded - 12582912.0f);
    vreal series = ((1.333355815e-3f * f + 9.618129108e-3f) * f + 5.550410866e-2f) * f;
    series = ((series + 2.402265070e-1f) * f + 6.931471806e-1f) * f + 1;
    return vreal_from_bits(bits_of(series) + (bits_of(rounded) << 23));
}

/* -log2(e) / (2 sigma^2), with the sigma of this trial. */
INLINE float pull_sharpness(learning_record rules, u32 trial)
{
    vreal decay = power_of_two(splat(rules.log2_decay * (float)(trial - rules.pull_from)));
    float sigma = rules.sigma * first_lane(decay);
    sigma = sigma > rules.sigma_end ? sigma : rules.sigma_end;
    return -0.7213475204f / (sigma * sigma);
}

/* Q += eta d exp(-k / (2 sigma^2)) for d = centre - Q, in every TEAMth strip from `first`. */
INLINE void pull_strips(__global vreal *strips, u32 first, u32 count, float centre, float sharpness,
                        float log2_eta, bool squared)
{
    for (cursor strip = first; strip < count; strip += (cursor)TEAM) {
        vreal q = strips[strip], d = centre - q, k = squared ? d * d : vabs(d);
        strips[strip] = d * power_of_two(k * sharpness + log2_eta) + q;
    }
}

#endif
