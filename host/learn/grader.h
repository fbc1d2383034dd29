/* A learner's policy, which is the best one in its own model, and its value in the true model. */
#ifndef RELQ_LEARN_GRADER_H
#define RELQ_LEARN_GRADER_H

#include "learn/planner.h"

/* Read-only to callers. */
typedef struct {
    planner belief, truth;
    double value;            /* the mean over the starts, of `belief.policy` */
    double planning_seconds; /* that finding it took */
} grader;

/* False when out of memory. Call grader_free either way. */
bool grader_init(grader *judge, const relq_environment *environment, double gamma,
                 const relq_progress *progress);
void grader_free(grader *judge);

relq_status grader_grade(grader *judge, const learner *agent, relq_error *error);

relq_status grader_optimal_value(const relq_environment *environment, double gamma,
                                 const relq_progress *progress, double *value, relq_error *error);

#endif
