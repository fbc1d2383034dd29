/* Environments that the tests of host/learn share. */
#ifndef RELQ_TESTS_LEARN_WORLDS_H
#define RELQ_TESTS_LEARN_WORLDS_H

#include "learn/environment.h"
#include "support/testing.h"

static relq_error error;

static inline relq_environment *new_taxi(uint32_t size, uint64_t map_seed, bool fickle)
{
    relq_environment *taxi;
    assert_ok(relq_environment_taxi(size, map_seed, fickle, &taxi, &error));
    return taxi;
}

static inline double action_value(const relq_environment *world, uint32_t state, uint32_t action,
                                  double gamma, const double *values)
{
    transition ways[4];
    assert_true(world->max_outcomes <= COUNT_OF(ways));
    uint32_t count = environment_outcomes(world, state, action, ways);
    double q = count ? 0 : -INFINITY;
    for (uint32_t o = 0; o < count; o++)
        q += ways[o].probability *
             (ways[o].reward + (ways[o].terminated ? 0 : gamma * values[ways[o].next]));
    return q;
}

/* Plain value iteration, from the `values` given. */
static inline void iterate_values(const relq_environment *world, double gamma, double *values)
{
    for (int sweep = 0; sweep < 300; sweep++) {
        for (uint32_t state = 0; state < world->state_count; state++) {
            double best = -INFINITY;
            for (uint32_t action = 0; action < world->actions.label_count; action++)
                best = fmax(best, action_value(world, state, action, gamma, values));
            values[state] = isinf(best) ? 0 : best;
        }
    }
}

#endif
