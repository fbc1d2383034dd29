/* The torus of Tluk von Toschanowitz, Hammer and Ritter. A state is x * size + y. */
#include "base/error.h"
#include "learn/environment.h"

enum { LEFT, RIGHT, UP, DOWN, ACTION_COUNT };
static const char *const action_names[] = {"left", "right", "up", "down"};

#define STEP_REWARD (-0.1)
#define GOAL_REWARD 10.0

typedef struct {
    uint32_t size;
    relq_goal goal;
} torus;

static bool is_goal(const torus *world, uint32_t state)
{
    uint32_t middle = world->size / 2;
    return state / world->size == middle &&
           (world->goal == RELQ_GOAL_LINE || state % world->size == middle);
}

static uint32_t torus_outcomes(const void *rules, uint32_t state, uint32_t action,
                               transition *outcomes)
{
    const torus *world = rules;
    if (is_goal(world, state))
        return 0;
    uint32_t size = world->size, x = state / size, y = state % size;
    uint32_t shift = action == LEFT || action == UP ? size - 1 : 1;
    uint32_t next = action < UP ? (x + shift) % size * size + y : x * size + (y + shift) % size;
    bool arrived = is_goal(world, next);
    outcomes[0] = (transition){next, arrived, 1, arrived ? GOAL_REWARD : STEP_REWARD, 0};
    return 1;
}

relq_status relq_environment_gridworld(uint32_t size, relq_goal goal,
                                       relq_environment **environment, relq_error *error)
{
    *environment = NULL;
    TRY(environment_check_size(size, RELQ_MAX_GRIDWORLD_SIZE, "the gridworld", error));
    if (goal != RELQ_GOAL_CELL && goal != RELQ_GOAL_LINE)
        return FAIL(error, RELQ_BAD_SETTING, "the goal must be a cell or a line");
    const relq_variable variables[] = {{"x", NULL, size}, {"y", NULL, size}};
    relq_environment *grid = environment_new_product(variables, 2);
    torus *world = grid ? ARENA_NEW(&grid->owner, torus, 1) : NULL;
    if (!world) {
        relq_environment_free(grid);
        return FAIL_MEMORY(error);
    }
    *world = (torus){size, goal};
    grid->rules = world;
    grid->actions = (relq_variable){"action", action_names, ACTION_COUNT};
    grid->outcomes = torus_outcomes;
    grid->max_outcomes = 1;
    grid->reward_bound = GOAL_REWARD;
    grid->horizon = 20 * size;
    for (uint32_t state = 0; state < grid->state_count; state++)
        grid->starts[state] = !is_goal(world, state);
    environment_finish(grid);
    *environment = grid;
    return RELQ_OK;
}
