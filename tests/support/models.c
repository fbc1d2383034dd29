#include "support/models.h"

#include "relq/explore.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

static relq_error error;
static relq_device *device;

sketch sketch_begin(int y_values)
{
    sketch model = {.y_values = y_values};
    assert_ok(relq_builder_new((const char *[]){"x", "y"}, 2, &model.builder, &error));
    return model;
}

static uint32_t state_number(sketch model, int state)
{
    uint32_t labels[2], number;
    int values[] = {state / model.y_values, state % model.y_values};
    for (uint32_t v = 0; v < 2; v++) {
        char text[16];
        size_t length = (size_t)snprintf(text, sizeof text, "%d", values[v]);
        assert_ok(relq_builder_label(model.builder, v, text, length, &labels[v], &error));
    }
    assert_ok(relq_builder_state(model.builder, labels, &number, &error));
    return number;
}

void sketch_add(sketch model, int state, int action, int next, double count, double reward)
{
    char text[16];
    uint32_t number;
    size_t length = (size_t)snprintf(text, sizeof text, "%d", action);
    assert_ok(relq_builder_action(model.builder, text, length, &number, &error));
    relq_outcome outcome = {next == ENDS ? RELQ_NONE : state_number(model, next), next == ENDS,
                            count, reward, 0};
    assert_ok(
        relq_builder_add(model.builder, state_number(model, state), number, &outcome, &error));
}

relq_counts *sketch_finish(sketch model, bool known_model)
{
    relq_counts *counts;
    assert_ok(relq_builder_finish(model.builder, NAN, known_model, &counts, &error));
    relq_builder_free(model.builder);
    return counts;
}

relq_counts *taxi_counts(uint32_t size, uint64_t visits, uint64_t seed)
{
    relq_environment *taxi;
    relq_counts *counts;
    relq_explore_settings settings = relq_explore_defaults();
    settings.visits = visits;
    settings.seed = seed;
    assert_ok(relq_environment_taxi(size, 1, false, &taxi, &error));
    assert_ok(relq_explore(taxi, &settings, &counts, NULL, &error));
    relq_environment_free(taxi);
    return counts;
}

double uniform(uint64_t *state)
{
    /* Knuth's MMIX generator; its high bits are good enough to make up test data. */
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*state >> 12) + 0.5) * 0x1p-52;
}

relq_counts *random_counts(int states, int actions, int successors, int visits, double end_chance,
                           double reward_noise, uint64_t seed)
{
    sketch model = sketch_begin(2);
    for (int pair = 0; pair < states * actions; pair++) {
        int base = (int)(uniform(&seed) * states), stride = 1 + (int)(uniform(&seed) * states);
        double reward = uniform(&seed);
        for (int visit = 0; visit < visits; visit++) {
            int choice = (int)(uniform(&seed) * successors);
            int next = uniform(&seed) < end_chance ? ENDS : (base + choice * stride) % states;
            sketch_add(model, pair / actions, pair % actions, next, 1,
                       reward + 0.1 * (next % 3) + reward_noise * (uniform(&seed) - 0.5));
        }
    }
    return sketch_finish(model, false);
}

relq_device *shared_device(void)
{
    if (!device)
        assert_ok(relq_device_open(getenv("RELQ_TEST_DEVICE"), &device, &error));
    return device;
}

int close_shared_device(void **cmocka_state)
{
    (void)cmocka_state;
    relq_device_close(device);
    device = NULL;
    return 0;
}

relq_analysis *analyzed(const relq_counts *counts, const relq_analysis_settings *settings)
{
    relq_analysis *analysis;
    assert_ok(relq_analyze(counts, shared_device(), settings, &analysis, &error));
    return analysis;
}
