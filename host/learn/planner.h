/* Value iteration on a model in flat arrays: a learner's, an environment's, or that of one policy
 * in an environment. Its values are kept from one model to the next, where they are a good start.
 */
#ifndef RELQ_LEARN_PLANNER_H
#define RELQ_LEARN_PLANNER_H

#include "learn/learner.h"

typedef struct {
    uint32_t next;
    double weight;
} planner_link;

/* Its Q is `reward` plus the weighted values of its links, were it repeated until it leaves. */
typedef struct {
    double reward;
    uint32_t action, link_end;
} planner_choice;

/* Read-only to callers. */
typedef struct {
    const relq_environment *environment;
    double gamma;
    const relq_progress *progress; /* may be NULL */
    double *values;                /* [state] */
    uint32_t *policy;              /* [state]: RELQ_NONE where no action is available */
    uint32_t *choice_end;          /* [state] */
    planner_choice *choices;
    planner_link *links;
    size_t choice_count, link_count, link_capacity;
    transition *scratch;
    arena owner;
} planner;

/* Each gives false when out of memory. Call planner_free either way. `gamma` is below 1. */
bool planner_init(planner *plan, const relq_environment *environment, double gamma,
                  const relq_progress *progress);
void planner_free(planner *plan);

/* The true model, with only the policy's actions unless that is NULL. */
bool planner_load_environment(planner *plan, const uint32_t *policy);
/* What the learner has seen and borrowed, with no optimism: an untried action counts as the worst
 * possible. */
bool planner_load_learner(planner *plan, const learner *agent);

/* Sets the policy, and the values to within `accuracy`. */
relq_status planner_solve(planner *plan, double accuracy, relq_error *error);

/* The mean value over the environment's starts. */
double planner_start_value(const planner *plan);

#endif
