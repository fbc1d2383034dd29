/* Runs a learner in an environment, a step at a time. */
#ifndef RELQ_LEARN_EPISODES_H
#define RELQ_LEARN_EPISODES_H

#include "learn/sharing.h"

/* Read-only to callers, but for calls on `agent`. */
typedef struct {
    const relq_environment *environment;
    learner agent;
    sharing shared; /* zeroed unless episodes_share was called */
    chance source;
    uint64_t steps, episodes;
    double *starts;          /* [state]: episodes that began there */
    uint32_t start;          /* of the latest episode */
    uint32_t state;          /* RELQ_NONE between episodes */
    uint32_t episode_steps;  /* an episode is cut at the environment's horizon */
    int64_t planning_credit; /* outcome updates earned by steps and not yet spent */
    transition *scratch;
    bool *available;
    arena owner;
} episodes;

/* False when out of memory. Call episodes_free either way. */
bool episodes_init(episodes *run, const relq_environment *environment,
                   const learner_settings *settings, uint64_t seed);
void episodes_free(episodes *run);

/* Before the first step: shares experience as sharing_init describes. False when out of memory. */
bool episodes_share(episodes *run, const pools *alike, uint64_t tries);

/* Acts, learns and plans. False when out of memory. */
bool episodes_step(episodes *run);

/* Makes the next step begin a new episode. */
static inline void episodes_cut(episodes *run)
{
    run->state = RELQ_NONE;
}

/* Adds the steps that were taken, and none that was borrowed, to a builder from recorder_open. */
relq_status episodes_record(const episodes *run, const relq_progress *progress,
                            relq_builder *builder, relq_error *error);

#endif
