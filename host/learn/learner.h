/* Prioritized sweeping with optimistic exploration. It sees only the steps that it is shown: a
 * pair's own, and those that the pair borrows from others that are thought to behave like it. */
#ifndef RELQ_LEARN_LEARNER_H
#define RELQ_LEARN_LEARNER_H

#include "learn/environment.h"
#include "learn/queue.h"

typedef struct {
    double gamma;     /* below 1 */
    double optimism;  /* the value of a state that has a scarce pair */
    double threshold; /* a smaller change of a state's value is not passed on */
    uint32_t
        updates_per_step; /* planning is paid for by steps, so that no model makes a run slow */
    double bonus;         /* added to a pair's reward, over the root of its tries */
    uint64_t tries;       /* a pair with fewer tries than this, borrowed ones included, is scarce */
    uint64_t own_tries;   /* so is one with fewer of its own than this */
} learner_settings;

/* An outcome that was seen. It is on two lists, which end at index 0. */
typedef struct {
    relq_outcome seen; /* in the pair's own tries; the count may be 0 */
    double count;      /* borrowed tries included */
    uint32_t state, action;
    uint32_t next_of_pair;
    uint32_t next_predecessor; /* another outcome that leads into the same state */
} learner_outcome;

typedef struct {
    double returns; /* the sum over its tries of reward + gamma * published value: Q * tries */
    double weight;  /* 1 / tries */
    double bonus;
    double rewards; /* the sum over its tries */
    uint64_t tries, own_tries;
    uint32_t first_outcome;
    uint8_t repeats; /* further tries of its own that it needs */
    bool available;
} learner_pair;

typedef struct {
    double published; /* the value that its predecessors' returns hold */
    uint32_t first_predecessor;
    uint32_t scarce_pairs;
    bool known, reached;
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
void learner_know(learner *agent, uint32_t state, const bool *available);

/* Tells that an episode came to a known state for the first time. */
void learner_reach(learner *agent, uint32_t state);

/* Changes how many tries a pair needs. */
void learner_demand(learner *agent, uint64_t tries);
/* Changes how many of its own it needs, and how much it is worth to get them. */
void learner_audit(learner *agent, uint64_t own_tries, double optimism);
/* Changes how much planning a step pays for. */
void learner_pace(learner *agent, uint32_t updates_per_step);

/* The least tried action where one is scarce, else the best; RELQ_NONE if none is available. */
uint32_t learner_choose(const learner *agent, uint32_t state);

/* Adds a step to the model. False when out of memory. */
bool learner_observe(learner *agent, uint32_t state, uint32_t action, const transition *step);

/* The same for a step that was taken elsewhere. */
bool learner_borrow(learner *agent, uint32_t state, uint32_t action, const transition *step);

/* Makes a pair scarce until it has been tried this many more times. */
void learner_repeat(learner *agent, uint32_t state, uint32_t action, uint8_t repeats);

/* Takes all that a pair has borrowed out of the model. */
void learner_give_back(learner *agent, uint32_t state, uint32_t action);

/* Passes on changes of value, the largest first, until none is left or `budget` outcomes have been
 * updated. Returns how many were, which the last state may take past the budget. */
int64_t learner_plan(learner *agent, int64_t budget);

#endif
