/* Taxi with slippery moves, on the talk's map or on a random one. */
#include "base/error.h"
#include "learn/environment.h"

enum { ROW, COL, PASSENGER, DESTINATION, VARIABLE_COUNT };
enum { LANDMARK_COUNT = 4, IN_TAXI = LANDMARK_COUNT, STATES_PER_CELL = 20 };
enum { SOUTH, NORTH, EAST, WEST, PICKUP, PUTDOWN, ACTION_COUNT };

static const char *const places[] = {"red", "green", "yellow", "blue", "taxi"};
static const char *const action_names[] = {"south", "north", "east", "west", "pickup", "putdown"};

#define STEP_REWARD (-1.0)
#define MISTAKE_REWARD (-10.0)
#define DELIVERY_REWARD 20.0
#define SLIP_PROBABILITY 0.1 /* to each side */
#define FICKLE_PROBABILITY 0.3

/* A cell is row * size + col. */
typedef struct {
    uint32_t size;
    bool fickle;
    uint32_t landmarks[LANDMARK_COUNT];
    bool *wall_east;      /* [cell] */
    uint32_t (*leads)[4]; /* [cell][move]: where it ends up */
} taxi_map;

static void draw_talk_map(taxi_map *map)
{
    static const uint32_t walls[][2] = {{0, 1}, {1, 1}, {3, 0}, {4, 0}, {3, 2}, {4, 2}};
    static const uint32_t landmarks[LANDMARK_COUNT][2] = {{0, 0}, {0, 4}, {4, 0}, {4, 3}};
    for (size_t wall = 0; wall < sizeof walls / sizeof *walls; wall++)
        map->wall_east[walls[wall][0] * map->size + walls[wall][1]] = true;
    for (uint32_t place = 0; place < LANDMARK_COUNT; place++)
        map->landmarks[place] = landmarks[place][0] * map->size + landmarks[place][1];
}

/* Walls run north to south, so the map is connected while any two adjacent columns keep a gap. */
static void add_wall_if_gap_stays(taxi_map *map, uint32_t col, uint32_t top, uint32_t length)
{
    bool gap = false;
    for (uint32_t row = 0; row < map->size; row++)
        gap |= (row < top || row >= top + length) && !map->wall_east[row * map->size + col];
    for (uint32_t row = top; gap && row < top + length; row++)
        map->wall_east[row * map->size + col] = true;
}

static void draw_random_map(taxi_map *map, uint64_t seed)
{
    chance source = chance_start(seed, CHANCE_MAP);
    uint32_t size = map->size, corner = (size + 4) / 5;
    for (uint32_t wall = 0; wall < size; wall++) {
        uint32_t length = 1 + chance_below(&source, 1 + size / 4);
        uint32_t top = chance_below(&source, size - length + 1);
        add_wall_if_gap_stays(map, chance_below(&source, size - 1), top, length);
    }
    for (uint32_t place = 0; place < LANDMARK_COUNT; place++) {
        uint32_t row = chance_below(&source, corner), col = chance_below(&source, corner);
        map->landmarks[place] =
            (place / 2 ? size - 1 - row : row) * size + (place % 2 ? size - 1 - col : col);
    }
}

static void list_moves(taxi_map *map)
{
    uint32_t size = map->size;
    for (uint32_t row = 0, cell = 0; row < size; row++) {
        for (uint32_t col = 0; col < size; col++, cell++) {
            map->leads[cell][SOUTH] = row + 1 < size ? cell + size : cell;
            map->leads[cell][NORTH] = row > 0 ? cell - size : cell;
            map->leads[cell][EAST] = col + 1 < size && !map->wall_east[cell] ? cell + 1 : cell;
            map->leads[cell][WEST] = col > 0 && !map->wall_east[cell - 1] ? cell - 1 : cell;
        }
    }
}

static uint32_t state_of(uint32_t cell, uint32_t passenger, uint32_t destination)
{
    return cell * STATES_PER_CELL + passenger * LANDMARK_COUNT + destination;
}

static uint32_t move_outcomes(const taxi_map *map, uint32_t state, uint32_t move,
                              transition *outcomes)
{
    const uint32_t *leads = map->leads[state / STATES_PER_CELL];
    uint32_t side = move < EAST ? EAST : SOUTH, count = 0;
    uint32_t cells[] = {leads[move], leads[side], leads[side + 1]};
    for (uint32_t way = 0; way < 3; way++) {
        uint32_t next = cells[way] * STATES_PER_CELL + state % STATES_PER_CELL, same = 0;
        while (same < count && outcomes[same].next != next)
            same++;
        if (same == count)
            outcomes[count++] = (transition){.next = next, .reward = STEP_REWARD};
        outcomes[same].probability += way ? SLIP_PROBABILITY : 1 - 2 * SLIP_PROBABILITY;
    }
    return count;
}

/* A fickle passenger changes their mind here. Doing it on the first move afterwards would need a
 * fifth variable to remember whether the taxi has moved yet. */
static uint32_t pickup_outcomes(const taxi_map *map, uint32_t cell, uint32_t destination,
                                transition *outcomes)
{
    double change = map->fickle ? FICKLE_PROBABILITY : 0;
    uint32_t count = 0;
    for (uint32_t wish = 0; wish < LANDMARK_COUNT; wish++) {
        double probability = wish == destination ? 1 - change : change / (LANDMARK_COUNT - 1);
        if (probability > 0)
            outcomes[count++] =
                (transition){state_of(cell, IN_TAXI, wish), false, probability, STEP_REWARD, 0};
    }
    return count;
}

static uint32_t taxi_outcomes(const void *rules, uint32_t state, uint32_t action,
                              transition *outcomes)
{
    const taxi_map *map = rules;
    if (action < PICKUP)
        return move_outcomes(map, state, action, outcomes);
    uint32_t cell = state / STATES_PER_CELL, destination = state % LANDMARK_COUNT;
    uint32_t passenger = state % STATES_PER_CELL / LANDMARK_COUNT;
    if (action == PICKUP && passenger != IN_TAXI && cell == map->landmarks[passenger])
        return pickup_outcomes(map, cell, destination, outcomes);
    if (action == PUTDOWN && passenger == IN_TAXI && cell == map->landmarks[destination])
        outcomes[0] = (transition){RELQ_NONE, true, 1, DELIVERY_REWARD, 0};
    else
        outcomes[0] = (transition){state, false, 1, MISTAKE_REWARD, 0};
    return 1;
}

static taxi_map *new_map(arena *owner, uint32_t size, uint64_t seed, bool fickle)
{
    size_t cells = (size_t)size * size;
    taxi_map *map = ARENA_NEW(owner, taxi_map, 1);
    if (!map)
        return NULL;
    *map = (taxi_map){.size = size,
                      .fickle = fickle,
                      .wall_east = ARENA_NEW(owner, bool, cells),
                      .leads = arena_alloc(owner, cells, sizeof *map->leads)};
    if (owner->failed)
        return NULL;
    if (size == RELQ_TAXI_SIZE)
        draw_talk_map(map);
    else
        draw_random_map(map, seed);
    list_moves(map);
    return map;
}

relq_status relq_environment_taxi(uint32_t size, uint64_t map_seed, bool fickle,
                                  relq_environment **environment, relq_error *error)
{
    *environment = NULL;
    TRY(environment_check_size(size, RELQ_MAX_TAXI_SIZE, "Taxi", error));
    const relq_variable variables[] = {{"row", NULL, size},
                                       {"col", NULL, size},
                                       {"passenger", places, LANDMARK_COUNT + 1},
                                       {"destination", places, LANDMARK_COUNT}};
    relq_environment *taxi = environment_new_product(variables, VARIABLE_COUNT);
    if (taxi)
        taxi->rules = new_map(&taxi->owner, size, map_seed, fickle);
    if (!taxi || !taxi->rules) {
        relq_environment_free(taxi);
        return FAIL_MEMORY(error);
    }
    taxi->actions = (relq_variable){"action", action_names, ACTION_COUNT};
    taxi->outcomes = taxi_outcomes;
    taxi->max_outcomes = LANDMARK_COUNT;
    taxi->reward_bound = DELIVERY_REWARD;
    taxi->horizon = 40 * size;
    for (uint32_t state = 0; state < taxi->state_count; state++) {
        const uint32_t *values = environment_state(taxi, state);
        taxi->starts[state] =
            values[PASSENGER] != IN_TAXI && values[PASSENGER] != values[DESTINATION];
    }
    environment_finish(taxi);
    *environment = taxi;
    return RELQ_OK;
}
