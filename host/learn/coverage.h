/* Steers the learner to try every pair often enough, and decides when to stop. */
#ifndef RELQ_LEARN_COVERAGE_H
#define RELQ_LEARN_COVERAGE_H

#include "learn/environment.h"

/* `builder` comes from recorder_open. Sets the summary's steps, episodes and scarce pairs. */
relq_status coverage_run(const relq_environment *environment, const relq_explore_settings *settings,
                         relq_builder *builder, relq_explore_summary *summary, relq_error *error);

#endif
