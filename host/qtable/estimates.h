/* Independent estimates of Q, pair by pair, from a given table or from runs of Q-learning. */
#ifndef RELQ_QTABLE_ESTIMATES_H
#define RELQ_QTABLE_ESTIMATES_H

#include "qtable/learning.h"

typedef struct {
    /* The pairs that some run has. An outcome's count is its share of the visits, and its reward is
     * the pair's mean Q, so that at gamma 0 these counts have the mean table as their values. */
    relq_counts *counts;
    relq_q_value *summaries; /* [pair] */
    double *q;               /* [pair * runs + run]; NaN where the run has no value */
    /* [pair], or NULL: how far its mean surely moved in the second half of learning. Infinite if
     * it was visited too seldom to forget its initial value. */
    double *drift;
} estimates;

/* The counts and summaries go to `results`, and the rest to `scratch`. */
relq_status estimates_of_table(const relq_qtable *table, arena *results, arena *scratch,
                               estimates *found, relq_error *error);

/* `runs` starts as learning.h says. */
relq_status estimates_learn(learning *runs, const relq_counts *model, const relq_learning *settings,
                            arena *results, arena *scratch, estimates *found, relq_error *error);

#endif
