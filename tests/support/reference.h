/* A plain float64 solver, by policy iteration and Gaussian elimination. It shares no code with the
 * kernels, and knows nothing of tiles, offsets or sweeps. */
#ifndef RELQ_TESTS_REFERENCE_H
#define RELQ_TESTS_REFERENCE_H

#include "relq/analysis.h"

/* Q(s,a) = bonus + the sum over outcomes of probability * (reward + gamma V(next)). */
typedef struct {
    const relq_counts *counts;
    double gamma;
    double *probability; /* [outcome] */
    double *bonus;       /* [pair] */
    double *values;      /* [state]: given for the states without pairs, solved for the others */
    double *q;           /* [pair] */
    uint32_t *policy;    /* [state]: a pair. Where solving starts; at gamma 1 it has to end */
} reference;

/* With the observed frequencies, and each state's first action. */
reference reference_new(const relq_counts *counts, double gamma);
/* Fills `values` and `q` for the policy as it stands. */
void reference_evaluate(reference *model);
void reference_solve(reference *model);
void reference_free(reference *model);

bool shares_context(const relq_counts *counts, const relq_test *test, uint32_t a, uint32_t b);
/* The chance that a pair leads to a state of the same context. */
double staying_share(const relq_counts *counts, const relq_test *test, uint32_t state,
                     uint32_t pair);

#endif
