/* Learning a policy for an environment's rewards, and measuring it against the true model. */
#ifndef RELQ_LEARN_TRAINING_H
#define RELQ_LEARN_TRAINING_H

#include "learn/grader.h"
#include "learn/sharing.h"
#include "relq/transfer.h"

/* What there is to tune. Values are in units of the environment's largest reward. */
typedef struct {
    double optimism, bonus, threshold;
    uint32_t tries, updates_per_step;
} training_knobs;

typedef struct {
    const relq_environment *environment;
    const pools *alike; /* NULL to share nothing */
    training_knobs knobs;
    double gamma;
    double target; /* the mean start value that is good enough */
    uint64_t seed;
    /* It goes on until `overrun` times the steps at which it was done, and `least_steps`. */
    double overrun;
    uint64_t least_steps, most_steps;
    const relq_progress *progress;
    double fraction; /* to report */
} training;

/* The tuned settings of each kind of learner. */
training_knobs training_knobs_for(relq_learner_kind kind);

/* Runs long enough to see whether the policy stays good, with the lengths set from the size. */
training training_defaults(const relq_environment *environment, relq_learner_kind kind);

/* The result's arrays go into `owner`. */
relq_status training_run(const training *task, relq_training *result, arena *owner,
                         relq_error *error);

#endif
