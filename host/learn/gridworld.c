/* The torus of Tluk von Toschanowitz, Hammer and Ritter. A cell is x * size + y, and a state is
 * cell * depth + z, where the depth is 1 without a third variable. */
#include "learn/gridworld.h"

#include "base/error.h"
#include "learn/environment.h"

enum { LEFT, RIGHT, UP, DOWN, ACTION_COUNT };
static const char *const action_names[] = {"left", "right", "up", "down"};

#define STEP_REWARD (-0.1)
#define GOAL_REWARD 10.0

typedef struct {
    uint32_t size, depth;
    relq_goal goal;
    relq_extra extra;
} torus;

static bool is_goal(const torus *world, uint32_t cell)
{
    uint32_t middle = world->size / 2;
    return cell / world->size == middle &&
           (world->goal == RELQ_GOAL_LINE || cell % world->size == middle);
}

/* z - y, around the torus. */
static uint32_t lead_of(const torus *world, uint32_t state)
{
    uint32_t y = state / world->depth % world->size;
    return (state % world->depth + world->size - y) % world->depth;
}

/* In proportion to the chance that z - y is `lead` after a step from where it was `before`. */
static uint32_t lead_weight(const torus *world, uint32_t before, uint32_t lead)
{
    uint32_t size = world->size;
    switch (world->extra) {
    case RELQ_EXTRA_COPY:
        return lead == 0;
    case RELQ_EXTRA_NOISE:
        return (uint32_t)((lead == 0) + (lead == 1) + (lead == size - 1));
    case RELQ_EXTRA_WALK:
        return lead == (before + 1) % size || before == (lead + 1) % size;
    default:
        return 1;
    }
}

static uint32_t torus_outcomes(const void *rules, uint32_t state, uint32_t action,
                               transition *outcomes)
{
    const torus *world = rules;
    uint32_t cell = state / world->depth, lead = lead_of(world, state);
    bool possible = world->extra == RELQ_EXTRA_WALK || lead_weight(world, 0, lead) > 0;
    if (is_goal(world, cell) || !possible)
        return 0;
    uint32_t size = world->size, x = cell / size, y = cell % size;
    uint32_t shift = action == LEFT || action == UP ? size - 1 : 1;
    uint32_t entered = action < UP ? (x + shift) % size * size + y : x * size + (y + shift) % size;
    bool arrived = is_goal(world, entered);
    uint32_t count = 0, total = 0;
    for (uint32_t next = entered * world->depth; next < (entered + 1) * world->depth; next++) {
        uint32_t weight = lead_weight(world, lead, lead_of(world, next));
        total += weight;
        if (weight)
            outcomes[count++] =
                (transition){next, arrived, weight, arrived ? GOAL_REWARD : STEP_REWARD, 0};
    }
    for (uint32_t o = 0; o < count; o++)
        outcomes[o].probability /= total;
    return count;
}

bool environment_is_gridworld(const relq_environment *environment)
{
    return environment->outcomes == torus_outcomes;
}

static double start_weight(const torus *world, uint32_t state)
{
    if (is_goal(world, state / world->depth))
        return 0;
    uint32_t lead = lead_of(world, state);
    return world->extra == RELQ_EXTRA_WALK ? lead == 0 : lead_weight(world, 0, lead);
}

relq_status relq_environment_gridworld_extra(uint32_t size, relq_goal goal, relq_extra extra,
                                             relq_environment **environment, relq_error *error)
{
    *environment = NULL;
    bool flat = extra == RELQ_EXTRA_NONE;
    TRY(environment_check_size(size, flat ? RELQ_MAX_GRIDWORLD_SIZE : RELQ_MAX_EXTRA_SIZE,
                               flat ? "the gridworld" : "a gridworld with an extra variable",
                               error));
    if (goal != RELQ_GOAL_CELL && goal != RELQ_GOAL_LINE)
        return FAIL(error, RELQ_BAD_SETTING, "the goal must be a cell or a line");
    if (extra > RELQ_EXTRA_WALK)
        return FAIL(error, RELQ_BAD_SETTING, "unknown kind of extra variable");
    const relq_variable variables[] = {{"x", NULL, size}, {"y", NULL, size}, {"z", NULL, size}};
    relq_environment *grid = environment_new_product(variables, flat ? 2 : 3);
    torus *world = grid ? ARENA_NEW(&grid->owner, torus, 1) : NULL;
    if (!world) {
        relq_environment_free(grid);
        return FAIL_MEMORY(error);
    }
    *world = (torus){size, flat ? 1 : size, goal, extra};
    grid->rules = world;
    grid->actions = (relq_variable){"action", action_names, ACTION_COUNT};
    grid->outcomes = torus_outcomes;
    grid->max_outcomes = world->depth;
    grid->reward_bound = GOAL_REWARD;
    grid->horizon = 20 * size;
    for (uint32_t state = 0; state < grid->state_count; state++)
        grid->starts[state] = start_weight(world, state);
    environment_finish(grid);
    *environment = grid;
    return RELQ_OK;
}

relq_status relq_environment_gridworld(uint32_t size, relq_goal goal,
                                       relq_environment **environment, relq_error *error)
{
    return relq_environment_gridworld_extra(size, goal, RELQ_EXTRA_NONE, environment, error);
}
