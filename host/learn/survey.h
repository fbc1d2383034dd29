/* Counts taken from every pair of an environment, with no learner. */
#ifndef RELQ_LEARN_SURVEY_H
#define RELQ_LEARN_SURVEY_H

#include "learn/environment.h"

/* Draws `settings->visits` outcomes from each pair, or gives the probabilities if that is 0.
 * `builder` comes from recorder_open. Sets the summary's steps and episodes. */
relq_status survey_run(const relq_environment *environment, const relq_explore_settings *settings,
                       relq_builder *builder, relq_explore_summary *summary, relq_error *error);

#endif
