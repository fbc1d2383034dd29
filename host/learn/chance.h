/* A seeded stream of random numbers, and the distributions that environments draw from. */
#ifndef RELQ_LEARN_CHANCE_H
#define RELQ_LEARN_CHANCE_H

#include "relq/base.h"

/* One seed gives each purpose a stream of its own. */
typedef enum { CHANCE_MAP = 1, CHANCE_STEPS } chance_purpose;

typedef struct {
    uint64_t seed;
    chance_purpose purpose;
    uint64_t drawn;
    uint64_t words[4];
} chance;

static inline chance chance_start(uint64_t seed, chance_purpose purpose)
{
    return (chance){.seed = seed, .purpose = purpose};
}

/* Strictly between 0 and 1. */
double chance_uniform(chance *source);
/* From 0 to `bound` - 1. */
uint32_t chance_below(chance *source, uint32_t bound);
double chance_normal(chance *source);
/* Needs a whole number of degrees of freedom; 0 gives 0. */
double chance_chi_squared(chance *source, double degrees);
/* `trials` is a whole number up to 2^53. The cost grows with its logarithm. */
double chance_binomial(chance *source, double trials, double probability);

#endif
