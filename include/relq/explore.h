/* Collecting counts from an environment: Taxi, the gridworld, or data used as a simulator. */
#ifndef RELQ_EXPLORE_H
#define RELQ_EXPLORE_H

#include "relq/counts.h"

#define RELQ_MIN_MAP_SIZE 2U
#define RELQ_MAX_TAXI_SIZE 300U
#define RELQ_MAX_GRIDWORLD_SIZE 2000U
#define RELQ_MAX_EXTRA_SIZE 30U             /* of a gridworld with a third variable */
#define RELQ_MAX_SIMULATOR_PAIRS 100000000U /* states times actions */
#define RELQ_MAX_STEPS 1000000000000000ULL  /* also visits */

#define RELQ_TAXI_SIZE 5U       /* the talk's map */
#define RELQ_GRIDWORLD_SIZE 10U /* the paper's torus */

/* Never changes once made, so threads may share it. */
typedef struct relq_environment relq_environment;

/* Size 5 is the talk's map, whatever `map_seed` is. A fickle passenger changes destination with
 * probability 0.3 on being picked up. */
RELQ_API relq_status relq_environment_taxi(uint32_t size, uint64_t map_seed, bool fickle,
                                           relq_environment **environment, relq_error *error);

typedef enum { RELQ_GOAL_CELL, RELQ_GOAL_LINE } relq_goal;

RELQ_API relq_status relq_environment_gridworld(uint32_t size, relq_goal goal,
                                                relq_environment **environment, relq_error *error);

/* A third variable z, which the rewards do not depend on: y itself, a random value, y plus -1, 0 or
 * 1, or y plus a random walk. */
typedef enum {
    RELQ_EXTRA_NONE,
    RELQ_EXTRA_COPY,
    RELQ_EXTRA_RANDOM,
    RELQ_EXTRA_NOISE,
    RELQ_EXTRA_WALK
} relq_extra;

RELQ_API relq_status relq_environment_gridworld_extra(uint32_t size, relq_goal goal,
                                                      relq_extra extra,
                                                      relq_environment **environment,
                                                      relq_error *error);

/* Outcomes follow the observed frequencies, and an untried action is unavailable. It points into
 * the counts, which must outlive it. */
RELQ_API relq_status relq_environment_from_counts(const relq_counts *counts,
                                                  relq_environment **environment,
                                                  relq_error *error);

RELQ_API void relq_environment_free(relq_environment *environment);

/* Set at most one of `steps`, `visits` and `known_model`. With none, the learner explores until it
 * has tried every action `tries` times in every state that it has reached. */
typedef struct {
    double gamma; /* to record in the counts. NaN: what a simulator's data records, else 0.99 */
    uint64_t seed;
    uint64_t steps;   /* the learner takes exactly this many */
    uint64_t visits;  /* no learner: draw this many outcomes from every pair */
    bool known_model; /* no learner: give the exact probabilities */
    uint32_t tries;
    uint32_t planning; /* updates that each step pays for; more save steps and cost time */
    relq_progress progress;
} relq_explore_settings;

typedef struct {
    double steps;          /* outcomes drawn; 0 for a known model */
    uint64_t episodes;     /* starts drawn; 0 for a known model */
    uint32_t states;       /* in which something was tried */
    uint32_t pairs;        /* tried at least once */
    uint32_t scarce_pairs; /* in states that the learner reached, tried fewer than `tries` times */
    uint32_t pools;        /* of two or more pairs that shared their tries */
    uint32_t contradicted_pools;
    uint32_t unused_rules; /* rules and effects that rest on a variable with other labels here */
    /* The stopping rule was met: no pair is scarce. False if `steps` ran out first, or if the
     * learner gave up on states that are too hard to reach. The counts are sound either way. */
    bool complete;
} relq_explore_summary;

RELQ_API relq_explore_settings relq_explore_defaults(void);
/* `summary` may be NULL. */
RELQ_API relq_status relq_explore(const relq_environment *environment,
                                  const relq_explore_settings *settings, relq_counts **counts,
                                  relq_explore_summary *summary, relq_error *error);

#endif
