/* Lends each step to the pairs that an abstraction takes to behave alike: a pool of pairs. A pool
 * lends only its first steps, so a pair's own data outweighs them in the end, and it is dissolved
 * as soon as a pair's own data contradicts the rest. */
#ifndef RELQ_LEARN_SHARING_H
#define RELQ_LEARN_SHARING_H

#include "base/groups.h"
#include "base/interner.h"
#include "learn/learner.h"

typedef struct {
    uint32_t *of_pair; /* [state * action_count + action]: RELQ_NONE where it shares nothing */
    uint32_t count;
    uint32_t unused_rules; /* rules and effects of the abstraction that do not carry over */
} pools;

typedef struct {
    relq_outcome all; /* the count and rewards of its steps */
    uint32_t effect_count;
    bool dissolved;
} shared_pool;

/* Read-only to callers. */
typedef struct {
    const relq_environment *environment;
    const uint32_t *pool_of; /* [state * action_count + action] */
    groups members;          /* pairs, by pool */
    shared_pool *pools;
    double most_lent; /* steps, by one pool */
    uint32_t dissolved_pools;
    interner states;       /* by their values */
    interner effects;      /* a pool's number, then an effect */
    relq_outcome *tallies; /* [effect]: the count and rewards */
    size_t tally_capacity;
    uint32_t *key, *values; /* scratch */
    arena owner;
} sharing;

/* `alike` must outlive it. A pool lends at
 * least `tries` steps. False when out of memory. Call sharing_free either way. */
bool sharing_init(sharing *shared, const relq_environment *environment, const pools *alike,
                  uint64_t tries);
void sharing_free(sharing *shared);

/* Where `state` leads, by the effect of a step between `from` and `next`. */
uint32_t sharing_carry(sharing *shared, uint32_t from, uint32_t next, uint32_t state);

/* For a step that `agent` has just observed. It must know every state. False when out of memory. */
bool sharing_pass_on(sharing *shared, learner *agent, uint32_t state, uint32_t action,
                     const transition *step);

#endif
