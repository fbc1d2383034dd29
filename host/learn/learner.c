/* The backups are van Seijen and Sutton's small ones (2013): when a state's value changes, each
 * outcome that leads into it moves its pair's Q by its share of the change. */
#include "learn/learner.h"

#include <math.h>
#include <stdlib.h>

bool learner_init(learner *agent, uint32_t state_count, uint32_t action_count,
                  const learner_settings *settings)
{
    *agent = (learner){.settings = *settings,
                       .state_count = state_count,
                       .action_count = action_count,
                       .outcome_count = 1};
    agent->states = ARENA_NEW(&agent->owner, learner_state, state_count);
    agent->pairs = ARENA_NEW(&agent->owner, learner_pair, (size_t)state_count * action_count);
    return queue_init(&agent->queue, &agent->owner, state_count) && !agent->owner.failed;
}

void learner_free(learner *agent)
{
    free(agent->outcomes);
    arena_free(&agent->owner);
}

static learner_pair *pairs_of(const learner *agent, uint32_t state)
{
    return agent->pairs + (size_t)state * agent->action_count;
}

/* A state in which no action is available is worth 0. */
static uint32_t best_action(const learner *agent, uint32_t state, double *value)
{
    const learner_pair *pairs = pairs_of(agent, state);
    uint32_t best = RELQ_NONE;
    double highest = -INFINITY;
    for (uint32_t action = 0; action < agent->action_count; action++) {
        double q = pairs[action].available ? pairs[action].returns * pairs[action].weight : highest;
        best = q > highest ? action : best;
        highest = q > highest ? q : highest;
    }
    *value = best == RELQ_NONE ? 0 : highest;
    return best;
}

static double state_value(const learner *agent, uint32_t state)
{
    double value = agent->settings.optimism;
    if (!agent->states[state].scarce_pairs)
        best_action(agent, state, &value);
    return value;
}

static void queue_if_changed(learner *agent, uint32_t state)
{
    double change = fabs(state_value(agent, state) - agent->states[state].published);
    /* Relative to the threshold, so that rewards of any scale fit a float. */
    if (change > agent->settings.threshold)
        queue_raise(&agent->queue, state, (float)(change / agent->settings.threshold));
}

static void count_scarce_pairs(learner *agent, uint32_t state)
{
    const learner_pair *pairs = pairs_of(agent, state);
    uint32_t scarce = 0;
    for (uint32_t action = 0; action < agent->action_count; action++) {
        if (pairs[action].available && pairs[action].tries < agent->settings.tries) {
            scarce++;
            agent->wanted_tries += agent->settings.tries - pairs[action].tries;
        }
    }
    agent->states[state].scarce_pairs = scarce;
    agent->scarce_pairs += scarce;
}

void learner_reach(learner *agent, uint32_t state, const bool *available)
{
    for (uint32_t action = 0; action < agent->action_count; action++) {
        pairs_of(agent, state)[action].available = available[action];
        agent->reached_pairs += available[action];
    }
    count_scarce_pairs(agent, state);
    agent->states[state].reached = true;
    agent->states[state].published = state_value(agent, state);
}

void learner_demand(learner *agent, uint64_t tries)
{
    agent->settings.tries = tries;
    agent->scarce_pairs = 0;
    agent->wanted_tries = 0;
    for (uint32_t state = 0; state < agent->state_count; state++) {
        if (agent->states[state].reached) {
            count_scarce_pairs(agent, state);
            queue_if_changed(agent, state);
        }
    }
}

uint32_t learner_choose(const learner *agent, uint32_t state)
{
    double value;
    if (!agent->states[state].scarce_pairs)
        return best_action(agent, state, &value);
    const learner_pair *pairs = pairs_of(agent, state);
    uint32_t chosen = RELQ_NONE;
    uint64_t fewest = UINT64_MAX;
    for (uint32_t action = 0; action < agent->action_count; action++) {
        if (pairs[action].available && pairs[action].tries < fewest) {
            fewest = pairs[action].tries;
            chosen = action;
        }
    }
    return chosen;
}

/* NULL when out of memory. */
static relq_outcome *find_or_add_outcome(learner *agent, uint32_t state, uint32_t action,
                                         const transition *step)
{
    learner_pair *pair = &pairs_of(agent, state)[action];
    for (uint32_t o = pair->first_outcome; o; o = agent->outcomes[o].next_of_pair) {
        relq_outcome *seen = &agent->outcomes[o].seen;
        if (seen->next == step->next && seen->terminated == step->terminated)
            return seen;
    }
    if (!ARRAY_RESERVE(agent->outcomes, agent->outcome_capacity, agent->outcome_count + 1))
        return NULL;
    uint32_t number = (uint32_t)agent->outcome_count++;
    learner_outcome *added = &agent->outcomes[number];
    *added = (learner_outcome){
        {step->next, step->terminated, 0, step->reward, 0}, state, action, pair->first_outcome, 0};
    pair->first_outcome = number;
    if (!step->terminated) {
        added->next_predecessor = agent->states[step->next].first_predecessor;
        agent->states[step->next].first_predecessor = number;
    }
    return &added->seen;
}

bool learner_observe(learner *agent, uint32_t state, uint32_t action, const transition *step)
{
    relq_outcome *seen = find_or_add_outcome(agent, state, action, step);
    if (!seen)
        return false;
    /* Welford's update. */
    double surprise = step->reward - seen->reward_mean;
    seen->count++;
    seen->reward_mean += surprise / seen->count;
    seen->reward_scatter += surprise * (step->reward - seen->reward_mean);

    learner_pair *pair = &pairs_of(agent, state)[action];
    double ahead = step->terminated ? 0 : agent->states[step->next].published;
    pair->returns += step->reward + agent->settings.gamma * ahead;
    pair->weight = 1 / (double)++pair->tries;
    agent->wanted_tries -= pair->tries <= agent->settings.tries;
    if (pair->tries == agent->settings.tries) {
        agent->states[state].scarce_pairs--;
        agent->scarce_pairs--;
    }
    queue_if_changed(agent, state);
    return true;
}

int64_t learner_plan(learner *agent, int64_t budget)
{
    int64_t spent = 0;
    while (agent->queue.count && spent < budget) {
        uint32_t state = queue_pop(&agent->queue);
        learner_state *changed = &agent->states[state];
        double value = state_value(agent, state);
        double shift = agent->settings.gamma * (value - changed->published);
        changed->published = value;
        for (uint32_t o = changed->first_predecessor; o; o = agent->outcomes[o].next_predecessor) {
            const learner_outcome *way = &agent->outcomes[o];
            pairs_of(agent, way->state)[way->action].returns += way->seen.count * shift;
            queue_if_changed(agent, way->state);
            spent++;
        }
    }
    return spent;
}
