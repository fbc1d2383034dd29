#include "worlds.h"

#include <stdio.h>
#include <stdlib.h>

enum { SOUTH, NORTH, EAST, WEST, PICKUP, PUTDOWN };
enum { RED, GREEN, YELLOW, BLUE, IN_TAXI };

static uint32_t taxi_state(uint32_t cell, uint32_t passenger, uint32_t destination)
{
    return (cell * 5 + passenger) * 4 + destination;
}

static double probability_of(const relq_environment *world, uint32_t state, uint32_t action,
                             uint32_t next)
{
    transition ways[4];
    uint32_t count = environment_outcomes(world, state, action, ways);
    for (uint32_t o = 0; o < count; o++)
        if (ways[o].next == next)
            return ways[o].probability;
    return 0;
}

/* Gymnasium's deterministic Taxi, which numbers states and actions as ours does. */
static void read_gymnasium(transition table[500][6])
{
    FILE *file = fopen(PUBLIC_FILE("gymnasium-taxi/taxi_P.csv"), "r");
    assert_non_null(file);
    char line[256];
    assert_non_null(fgets(line, sizeof line, file));
    int rows = 0;
    for (; fgets(line, sizeof line, file); rows++) {
        double field[12];
        char *rest = line;
        for (size_t f = 0; f < COUNT_OF(field); f++, rest++)
            field[f] = strtod(rest, &rest);
        uint32_t state = (uint32_t)(100 * field[0] + 20 * field[1] + 4 * field[2] + field[3]);
        uint32_t next = (uint32_t)(100 * field[5] + 20 * field[6] + 4 * field[7] + field[8]);
        table[state][(int)field[4]] = (transition){next, field[11] != 0, 1, field[10], 0};
    }
    assert_int_equal(rows, 3000);
    fclose(file);
}

TEST(small_taxi_has_gymnasiums_walls_and_rewards)
{
    skip_without(PUBLIC_FILE("gymnasium-taxi/taxi_P.csv"));
    static transition table[500][6];
    read_gymnasium(table);
    static const uint32_t sides[4][2] = {
        {EAST, WEST}, {EAST, WEST}, {NORTH, SOUTH}, {NORTH, SOUTH}};
    relq_environment *taxi = new_taxi(5, 99, false);
    int early_putdowns = 0;
    for (uint32_t pair = 0; pair < 3000; pair++) {
        uint32_t state = pair / 6, action = pair % 6;
        transition theirs = table[state][action], ours[4];
        /* Gymnasium lets the passenger out at the other landmarks too. */
        if (action == PUTDOWN && theirs.reward == -1) {
            theirs = (transition){state, false, 1, -10, 0};
            early_putdowns++;
        }
        uint32_t count = environment_outcomes(taxi, state, action, ours);
        double total = 0;
        for (uint32_t o = 0; o < count; o++) {
            double expected = theirs.terminated || theirs.next == ours[o].next;
            if (action < PICKUP)
                expected = 0.8 * expected +
                           0.1 * (table[state][sides[action][0]].next == ours[o].next) +
                           0.1 * (table[state][sides[action][1]].next == ours[o].next);
            assert_near(ours[o].probability, expected, 1e-15);
            assert_near(ours[o].reward, theirs.reward, 0);
            assert_int_equal(ours[o].terminated, theirs.terminated);
            total += expected;
        }
        assert_near(total, 1, 1e-15);
    }
    assert_int_equal(early_putdowns, 12);
    relq_environment_free(taxi);
}

TEST(taxi_starts_with_a_passenger_who_wants_a_ride)
{
    relq_environment *taxi = new_taxi(5, 0, false);
    double drawn[500] = {0};
    chance source = chance_start(1, CHANCE_STEPS);
    for (int draw = 0; draw < 300000; draw++)
        drawn[environment_draw_start(taxi, &source)]++;
    for (uint32_t state = 0; state < 500; state++) {
        double waits = state / 4 % 5 != IN_TAXI && state / 4 % 5 != state % 4;
        assert_near(taxi->starts[state], waits / 300, 1e-15);
        assert_near(drawn[state], 1000 * waits, 150 * waits);
    }
    relq_environment_free(taxi);
}

TEST(fickle_passenger_changes_destination_at_pickup)
{
    relq_environment *taxi = new_taxi(5, 0, true);
    for (uint32_t wish = RED; wish <= BLUE; wish++)
        assert_near(
            probability_of(taxi, taxi_state(4, GREEN, BLUE), PICKUP, taxi_state(4, IN_TAXI, wish)),
            wish == BLUE ? 0.7 : 0.1, 1e-15);
    assert_near(
        probability_of(taxi, taxi_state(4, IN_TAXI, BLUE), SOUTH, taxi_state(9, IN_TAXI, BLUE)),
        0.8, 1e-15);
    relq_environment_free(taxi);
}

/* Returns a fingerprint of the walls. */
static uint64_t check_random_map(uint32_t size, uint64_t seed)
{
    relq_environment *taxi = new_taxi(size, seed, false);
    uint32_t found[400] = {0}, found_count = 1, landmarks = 0;
    bool seen[400] = {true};
    uint64_t fingerprint = 0;
    for (uint32_t done = 0; done < found_count; done++) {
        uint32_t cell = found[done];
        for (uint32_t move = SOUTH; move <= WEST; move++) {
            transition ways[4];
            environment_outcomes(taxi, taxi_state(cell, RED, RED), move, ways);
            uint32_t next = ways[0].next / 20;
            fingerprint = fingerprint * 31 + next;
            if (!seen[next])
                found[found_count++] = next;
            seen[next] = true;
        }
        for (uint32_t place = RED; place <= BLUE; place++) {
            uint32_t riding = taxi_state(cell, IN_TAXI, RED), row = cell / size, col = cell % size;
            if (probability_of(taxi, taxi_state(cell, place, RED), PICKUP, riding) == 0)
                continue;
            assert_true(5 * (place < YELLOW ? row : size - 1 - row) < size);
            assert_true(5 * (place == RED || place == YELLOW ? col : size - 1 - col) < size);
            landmarks++;
        }
    }
    assert_int_equal(found_count, size * size);
    assert_int_equal(landmarks, 4);
    relq_environment_free(taxi);
    return fingerprint;
}

TEST(random_maps_are_connected_with_a_landmark_near_each_corner)
{
    static const uint32_t sizes[] = {2, 3, 4, 6, 15, 20};
    for (size_t s = 0; s < COUNT_OF(sizes); s++)
        for (uint64_t seed = 0; seed < 100; seed++)
            check_random_map(sizes[s], seed);
    assert_int_equal(check_random_map(15, 7), check_random_map(15, 7));
    assert_int_not_equal(check_random_map(15, 7), check_random_map(15, 8));
}

/* Undiscounted, a state d moves from the goal is worth 10 - 0.1 (d - 1). */
TEST(gridworld_values_follow_the_distance_to_the_goal)
{
    for (relq_goal goal = RELQ_GOAL_CELL; goal <= RELQ_GOAL_LINE; goal++) {
        relq_environment *grid;
        assert_ok(relq_environment_gridworld(10, goal, &grid, &error));
        double values[100] = {0};
        iterate_values(grid, 1, values);
        for (uint32_t state = 0; state < 100; state++) {
            const uint32_t *at = environment_state(grid, state);
            int distance = abs((int)at[0] - 5) + (goal == RELQ_GOAL_CELL ? abs((int)at[1] - 5) : 0);
            assert_near(values[state], distance ? 10 - 0.1 * (distance - 1) : 0, 1e-12);
            assert_int_equal(grid->starts[state] > 0, distance > 0);
        }
        assert_near(probability_of(grid, 0, 0, 90), 1, 0);
        assert_near(probability_of(grid, 9, 3, 0), 1, 0);
        relq_environment_free(grid);
    }
}

TEST(refuses_sizes_past_the_limits)
{
    relq_environment *world;
    assert_refused(relq_environment_taxi(1, 0, false, &world, &error), RELQ_BAD_SETTING, "not 1");
    assert_refused(relq_environment_taxi(UINT32_MAX, 0, false, &world, &error), RELQ_BAD_SETTING,
                   "between 2 and 300");
    assert_refused(relq_environment_gridworld(2001, RELQ_GOAL_CELL, &world, &error),
                   RELQ_BAD_SETTING, "between 2 and 2000");
    const relq_counts wide = {.state_count = 100000, .actions.label_count = 1001};
    assert_refused(relq_environment_from_counts(&wide, &world, &error), RELQ_BAD_DATA, "limit");
    assert_null(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_taxi_has_gymnasiums_walls_and_rewards),
        cmocka_unit_test(taxi_starts_with_a_passenger_who_wants_a_ride),
        cmocka_unit_test(fickle_passenger_changes_destination_at_pickup),
        cmocka_unit_test(random_maps_are_connected_with_a_landmark_near_each_corner),
        cmocka_unit_test(gridworld_values_follow_the_distance_to_the_goal),
        cmocka_unit_test(refuses_sizes_past_the_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
