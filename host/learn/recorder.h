/* Gathers counts that are numbered as an environment numbers its states and actions. */
#ifndef RELQ_LEARN_RECORDER_H
#define RELQ_LEARN_RECORDER_H

#include "learn/environment.h"

/* Adds every state and action to a new builder, in order, so that the two number them alike.
 * Finishing drops those that were never used. The caller frees the builder, on failure too. */
relq_status recorder_open(const relq_environment *environment, const relq_progress *progress,
                          relq_builder **builder, relq_error *error);

/* Reports progress now and then, as a loop passes `done` of `total`. */
relq_status recorder_progress(const relq_progress *progress, const char *stage, uint32_t done,
                              uint32_t total, relq_error *error);

#endif
