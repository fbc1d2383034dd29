/* Steers the learner to try every pair often enough, and decides when to stop. */
#ifndef RELQ_LEARN_COVERAGE_H
#define RELQ_LEARN_COVERAGE_H

#include "learn/grader.h"
#include "learn/sharing.h"

/* Either may be NULL. */
typedef struct {
    const pools *alike; /* pairs that share their tries */
    grader *judge;      /* grades the learner at the end */
} coverage_extras;

/* `builder` comes from recorder_open. Sets the summary's steps, episodes, scarce pairs and pools.
 */
relq_status coverage_run(const relq_environment *environment, const relq_explore_settings *settings,
                         const coverage_extras *extras, relq_builder *builder,
                         relq_explore_summary *summary, relq_error *error);

#endif
