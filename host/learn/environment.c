#include "learn/environment.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

relq_environment *environment_new(uint32_t state_count)
{
    relq_environment *environment = calloc(1, sizeof *environment);
    if (!environment)
        return NULL;
    environment->state_count = state_count;
    environment->gamma = NAN;
    environment->starts = ARENA_NEW(&environment->owner, double, state_count);
    environment->starts_up_to = ARENA_NEW(&environment->owner, double, state_count);
    if (!environment->owner.failed)
        return environment;
    relq_environment_free(environment);
    return NULL;
}

static const char *const *number_labels(arena *owner, uint32_t count)
{
    const char **labels = ARENA_NEW(owner, const char *, count);
    for (uint32_t label = 0; labels && label < count; label++) {
        char text[16];
        labels[label] = arena_text(owner, text, (size_t)snprintf(text, sizeof text, "%u", label));
    }
    return labels;
}

static bool list_product(relq_environment *environment, const relq_variable *variables,
                         uint32_t count)
{
    arena *owner = &environment->owner;
    relq_variable *copies = ARENA_NEW(owner, relq_variable, count);
    uint32_t *values = ARENA_NEW(owner, uint32_t, (size_t)environment->state_count * count);
    if (!copies || !values)
        return false;
    for (uint32_t v = 0; v < count; v++) {
        copies[v] = variables[v];
        if (!copies[v].labels)
            copies[v].labels = number_labels(owner, copies[v].label_count);
    }
    for (uint32_t state = 0; state < environment->state_count; state++)
        for (uint32_t v = count, rest = state; v-- > 0; rest /= variables[v].label_count)
            values[(size_t)state * count + v] = rest % variables[v].label_count;
    environment->variables = copies;
    environment->variable_count = count;
    environment->state_values = values;
    return !owner->failed;
}

relq_environment *environment_new_product(const relq_variable *variables, uint32_t variable_count)
{
    uint32_t state_count = 1;
    for (uint32_t v = 0; v < variable_count; v++)
        state_count *= variables[v].label_count;
    relq_environment *environment = environment_new(state_count);
    if (environment && list_product(environment, variables, variable_count))
        return environment;
    relq_environment_free(environment);
    return NULL;
}

void environment_finish(relq_environment *environment)
{
    double total = 0;
    for (uint32_t state = 0; state < environment->state_count; state++) {
        total += environment->starts[state];
        environment->starts_up_to[state] = total;
    }
    for (uint32_t state = 0; state < environment->state_count; state++) {
        environment->starts[state] /= total;
        environment->starts_up_to[state] /= total;
    }
}

relq_status environment_check_size(uint32_t size, uint32_t limit, const char *name,
                                   relq_error *error)
{
    if (size < RELQ_MIN_MAP_SIZE || size > limit)
        return FAIL(error, RELQ_BAD_SETTING, "the size of %s must lie between %u and %u, not %u",
                    name, RELQ_MIN_MAP_SIZE, limit, size);
    return RELQ_OK;
}

void relq_environment_free(relq_environment *environment)
{
    if (environment)
        arena_free(&environment->owner);
    free(environment);
}

uint32_t environment_draw_start(const relq_environment *environment, chance *source)
{
    double point = chance_uniform(source);
    uint32_t low = 0, high = environment->state_count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (environment->starts_up_to[middle] > point)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

transition environment_step(const relq_environment *environment, uint32_t state, uint32_t action,
                            chance *source, transition *scratch)
{
    uint32_t count = environment_outcomes(environment, state, action, scratch), drawn = 0;
    double point = count > 1 ? chance_uniform(source) : 0;
    while (drawn + 1 < count && point >= scratch[drawn].probability)
        point -= scratch[drawn++].probability;
    transition step = scratch[drawn];
    if (step.reward_variance > 0)
        step.reward += sqrt(step.reward_variance) * chance_normal(source);
    return step;
}
