/* What an analysis knows before it samples: the posterior-mean MDP, solved, and its scales. */
#ifndef RELQ_ANALYSIS_PROBLEM_H
#define RELQ_ANALYSIS_PROBLEM_H

#include "relq/analysis.h"
#include "solve/exact.h"

/* It points into itself, so it stays where it was prepared. */
typedef struct {
    const relq_counts *counts;
    relq_analysis_settings settings; /* with every default filled in */
    links graph;
    mdp model;
    mdp sampled; /* the same, less the free loops that are too seldom seen to rely on */
    solution mean;
    double q_range;     /* of the posterior-mean Q */
    double usual_range; /* that, with no more room below the values than four median gaps */
    double accuracy;    /* asked of the solver; also the kernels' unit, and the width of a tie */
    bool rewards_differ;
    /* The data is thin and its values are flat, as before a sparse reward has been found, so
     * nothing says how large a surprise may be.
     */
    bool unscaled;
    uint32_t *blind; /* [state], from blind_spots_find; NULL where the data is taken as complete */
} problem;

relq_status problem_check_settings(const relq_analysis_settings *settings, relq_error *error);
relq_status problem_prepare(problem *posed, const relq_counts *counts,
                            const relq_analysis_settings *settings, arena *owner,
                            relq_error *error);

static inline bool problem_is_blind(const problem *posed, uint32_t state)
{
    return posed->blind && posed->blind[state] != RELQ_NONE;
}

static inline uint32_t problem_best_pair(const problem *posed, uint32_t state)
{
    return solution_best_pair(&posed->mean, posed->counts, state);
}

/* An outcome's reward and discounted value, less its pair's mean Q. */
static inline double problem_surprise(const problem *posed, uint32_t pair,
                                      const relq_outcome *outcome)
{
    return mdp_td(&posed->model, posed->mean.values, posed->graph.pair_state[pair], outcome) -
           posed->mean.advantages[pair];
}

#endif
