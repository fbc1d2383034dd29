#include "learn/chance.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

/* Up to here, tossing each coin is cheaper than two gamma draws. */
#define FEW_TRIALS 24

double chance_uniform(chance *source)
{
    uint64_t place = source->drawn++;
    if (place % 4 == 0) {
        philox4x64_ctr_t counter = {{place / 4}};
        philox4x64_key_t key = {{source->seed, source->purpose}};
        philox4x64_ctr_t block = philox4x64(counter, key);
        memcpy(source->words, block.v, sizeof source->words);
    }
    return ((double)(source->words[place % 4] >> 12) + 0.5) * 0x1p-52;
}

uint32_t chance_below(chance *source, uint32_t bound)
{
    return (uint32_t)(chance_uniform(source) * bound);
}

/* Box and Muller's transform. */
double chance_normal(chance *source)
{
    double radius = sqrt(-2 * log(chance_uniform(source)));
    return radius * cos(2 * M_PI * chance_uniform(source));
}

/* Marsaglia and Tsang (2000), for shapes of 1 and more. With v = (1 + t)^3, their d (1 - v + ln v)
 * is written in t, because 1 + t rounds away what matters at a huge shape. */
static double draw_gamma(chance *source, double shape)
{
    double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = chance_normal(source), t = c * x, excess = t * (3 + t * (3 + t));
        if (t > -1 && log(chance_uniform(source)) < x * x / 2 + d * (3 * log1p(t) - excess))
            return d + d * excess;
    }
}

double chance_chi_squared(chance *source, double degrees)
{
    if (degrees >= 2)
        return 2 * draw_gamma(source, degrees / 2);
    return degrees == 1 ? pow(chance_normal(source), 2) : 0;
}

/* The median of n uniforms has a beta distribution, and settles half of the trials at once
 * (Devroye, Non-Uniform Random Variate Generation, X.4.3). */
double chance_binomial(chance *source, double trials, double probability)
{
    double successes = 0;
    while (trials > FEW_TRIALS && probability > 0 && probability < 1) {
        double rank = floor(trials / 2) + 1, below = draw_gamma(source, rank);
        double median = below / (below + draw_gamma(source, trials + 1 - rank));
        if (median < probability) {
            successes += rank;
            trials -= rank;
            probability = (probability - median) / (1 - median);
        } else {
            trials = rank - 1;
            probability /= median;
        }
    }
    if (probability <= 0 || probability >= 1)
        return probability >= 1 ? successes + trials : successes;
    for (int toss = 0; toss < (int)trials; toss++)
        successes += chance_uniform(source) < probability;
    return successes;
}
