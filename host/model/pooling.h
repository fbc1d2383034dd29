/* Adding up outcomes, and comparing their rewards. */
#ifndef RELQ_MODEL_POOLING_H
#define RELQ_MODEL_POOLING_H

#include "relq/counts.h"

/* Adds the count and rewards of `more`, whose count is above 0. By Chan's update, a reward that
 * never varies keeps a scatter of exactly 0. */
static inline void outcome_pool(relq_outcome *sum, const relq_outcome *more)
{
    double shift = more->reward_mean - sum->reward_mean;
    double share = more->count / (sum->count + more->count);
    sum->reward_scatter += more->reward_scatter + shift * shift * sum->count * share;
    sum->reward_mean += shift * share;
    sum->count += more->count;
}

#endif
