/* An effect is what a step did, told so that it can happen in another state: whether the episode
 * ended, and the new value of each variable that changed. */
#ifndef RELQ_LEARN_EFFECT_H
#define RELQ_LEARN_EFFECT_H

#include "relq/base.h"

/* Writes `variable_count` + 1 words: each new value or RELQ_NONE, then whether it ended. `after`
 * is NULL where it did, since the last state has no bearing on any value. */
static inline void effect_describe(const uint32_t *before, const uint32_t *after,
                                   uint32_t variable_count, uint32_t *effect)
{
    for (uint32_t v = 0; v < variable_count; v++)
        effect[v] = after && after[v] != before[v] ? after[v] : RELQ_NONE;
    effect[variable_count] = !after;
}

#endif
