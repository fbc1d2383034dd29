/* Solves one MDP in float64, with the kernels' own solver compiled for the host. */
#ifndef RELQ_SOLVE_EXACT_H
#define RELQ_SOLVE_EXACT_H

#include "solve/mdp.h"

typedef struct {
    double *values;     /* [state]; an open state has the mean of those with pairs */
    double *advantages; /* [pair] */
    /* What turns a Bellman residual into an error: 1 / (1 - gamma), or at gamma 1 the most steps
     * that the best policy expects to take. */
    double horizon;
} solution;

relq_status exact_solve(const mdp *model, solution *solved, arena *owner,
                        const relq_progress *progress, relq_error *error);

/* Brings the guess in `values` to within `residual` of the Bellman equation. Open states keep
 * theirs. */
relq_status exact_refine(const mdp *model, double *values, double residual,
                         const relq_progress *progress, relq_error *error);

#endif
