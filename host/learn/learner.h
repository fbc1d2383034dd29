/* Prioritized sweeping with optimistic exploration. It sees only the steps that it is shown. */
#ifndef RELQ_LEARN_LEARNER_H
#define RELQ_LEARN_LEARNER_H

#include "learn/environment.h"
#include "learn/queue.h"

typedef struct {
    double gamma;     /* below 1 */
    double optimism;  /* the value of a state that has a scarce pair */
    double threshold; /* a smaller change of a state's value is not passed on */
    uint64_t tries;   /* a pair tried less often than this is scarce */
} learner_settings;

/* An outcome that was seen. It is on two lists, which end at index 0. */
typedef struct {
    relq_outcome seen;
    uint32_t state, action;
    uint32_t next_of_pair;
    uint32_t next_predecessor; /* another outcome that leads into the same state */
} learner_outcome;

typedef struct {
    double returns; /* the sum over its tries of reward + gamma * published value: Q * tries */
    double weight;  /* 1 / tries */
    uint64_t tries;
    uint32_t first_outcome;
    bool available;
} learner_pair;

typedef struct {
    double published; /* the value that its predecessors' returns hold */
    uint32_t first_predecessor;
    uint32_t scarce_pairs;
    bool reached;
} learner_state;

/* Read-only to callers. */
typedef struct {
    learner_settings settings;
    uint32_t state_count, action_count;
    learner_state *states;
    learner_pair *pairs; /* [state * action_count + action] */
    learner_outcome *outcomes;
    size_t outcome_count, outcome_capacity;
    priority_queue queue;
    uint32_t reached_pairs, scarce_pairs; /* available in the states reached */
    uint64_t wanted_tries;                /* still needed for no pair to be scarce */
    arena owner;
} learner;

/* False when out of memory. Call learner_free either way. */
bool learner_init(learner *agent, uint32_t state_count, uint32_t action_count,
                  const learner_settings *settings);
void learner_free(learner *agent);

/* Tells of a state, before its first use; `available` has an entry for each action. */
void learner_reach(learner *agent, uint32_t state, const bool *available);

/* Changes how many tries a pair needs. */
void learner_demand(learner *agent, uint64_t tries);

/* The least tried action where one is scarce, else the best; RELQ_NONE if none is available. */
uint32_t learner_choose(const learner *agent, uint32_t state);

/* Adds a step to the model. False when out of memory. */
bool learner_observe(learner *agent, uint32_t state, uint32_t action, const transition *step);

/* Passes on changes of value, the largest first, until none is left or `budget` outcomes have been
 * updated. Returns how many were, which the last state may take past the budget. */
int64_t learner_plan(learner *agent, int64_t budget);

#endif
