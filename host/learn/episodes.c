#include "learn/episodes.h"

#include "base/error.h"
#include "learn/recorder.h"

bool episodes_init(episodes *run, const relq_environment *environment,
                   const learner_settings *settings, uint64_t seed)
{
    *run = (episodes){
        .environment = environment, .source = chance_start(seed, CHANCE_STEPS), .state = RELQ_NONE};
    uint32_t action_count = environment->actions.label_count;
    run->starts = ARENA_NEW(&run->owner, double, environment->state_count);
    run->scratch = ARENA_NEW(&run->owner, transition, environment->max_outcomes);
    run->available = ARENA_NEW(&run->owner, bool, action_count);
    return learner_init(&run->agent, environment->state_count, action_count, settings) &&
           !run->owner.failed;
}

void episodes_free(episodes *run)
{
    learner_free(&run->agent);
    sharing_free(&run->shared);
    arena_free(&run->owner);
}

static void introduce(episodes *run, uint32_t state)
{
    if (run->agent.states[state].known)
        return;
    for (uint32_t action = 0; action < run->agent.action_count; action++)
        run->available[action] =
            environment_outcomes(run->environment, state, action, run->scratch);
    learner_know(&run->agent, state, run->available);
}

bool episodes_share(episodes *run, const pools *alike, uint64_t tries)
{
    for (uint32_t state = 0; state < run->environment->state_count; state++)
        introduce(run, state);
    return sharing_init(&run->shared, run->environment, alike, tries);
}

static void enter(episodes *run, uint32_t state)
{
    run->state = state;
    if (run->agent.states[state].reached)
        return;
    introduce(run, state);
    learner_reach(&run->agent, state);
}

/* Begins an episode if the last one has ended, run out of time or come to a dead end. */
static uint32_t next_action(episodes *run)
{
    bool running = run->state != RELQ_NONE && run->episode_steps < run->environment->horizon;
    uint32_t action = running ? learner_choose(&run->agent, run->state) : RELQ_NONE;
    if (action != RELQ_NONE)
        return action;
    run->start = environment_draw_start(run->environment, &run->source);
    enter(run, run->start);
    run->starts[run->start]++;
    run->episodes++;
    run->episode_steps = 0;
    return learner_choose(&run->agent, run->state);
}

bool episodes_step(episodes *run)
{
    uint32_t action = next_action(run), state = run->state;
    transition step = environment_step(run->environment, state, action, &run->source, run->scratch);
    if (step.terminated)
        run->state = RELQ_NONE;
    else
        enter(run, step.next);
    run->steps++;
    run->episode_steps++;
    if (!learner_observe(&run->agent, state, action, &step))
        return false;
    if (run->shared.pools && !sharing_pass_on(&run->shared, &run->agent, state, action, &step))
        return false;
    run->planning_credit += run->agent.settings.updates_per_step;
    run->planning_credit -= learner_plan(&run->agent, run->planning_credit);
    return true;
}

relq_status episodes_record(const episodes *run, const relq_progress *progress,
                            relq_builder *builder, relq_error *error)
{
    uint32_t count = (uint32_t)run->agent.outcome_count - 1;
    for (uint32_t done = 0; done < count; done++) {
        const learner_outcome *way = &run->agent.outcomes[done + 1];
        TRY(recorder_progress(progress, "recording", done, count, error));
        TRY(relq_builder_add(builder, way->state, way->action, &way->seen, error));
    }
    for (uint32_t state = 0; state < run->environment->state_count; state++)
        TRY(relq_builder_start(builder, state, run->starts[state], error));
    return RELQ_OK;
}
