#include "learn/episodes.h"
#include "learn/recorder.h"
#include "worlds.h"

#define GAMMA 0.9

static void learn_taxi(episodes *run, const relq_environment *taxi)
{
    learner_settings settings = {
        .gamma = GAMMA, .optimism = 1e4, .threshold = 1e-9, .updates_per_step = 4, .tries = 100};
    assert_true(episodes_init(run, taxi, &settings, 1));
    for (int step = 0; step < 600000; step++)
        assert_true(episodes_step(run));
    assert_int_equal(run->agent.reached_pairs, 2400);
    assert_int_equal(run->agent.scarce_pairs, 0);
    assert_int_equal(run->agent.wanted_tries, 0);
    learner_plan(&run->agent, INT64_MAX);
}

TEST(values_match_value_iteration_on_the_same_counts)
{
    relq_environment *taxi = new_taxi(5, 0, true), *model;
    episodes run;
    learn_taxi(&run, taxi);
    relq_builder *builder;
    relq_counts *counts;
    assert_ok(recorder_open(taxi, NULL, &builder, &error));
    assert_ok(episodes_record(&run, NULL, builder, &error));
    assert_ok(relq_builder_finish(builder, GAMMA, false, &counts, &error));
    assert_ok(relq_environment_from_counts(counts, &model, &error));
    double values[500] = {0};
    iterate_values(model, GAMMA, values);

    /* The counts sort the colours by name. */
    static const uint32_t passengers[] = {3, 1, 0, 4, 2}, destinations[] = {3, 1, 0, 2};
    assert_int_equal(model->state_count, 400);
    for (uint32_t state = 0; state < model->state_count; state++) {
        const uint32_t *at = environment_state(model, state);
        uint32_t same = 100 * at[0] + 20 * at[1] + 4 * passengers[at[2]] + destinations[at[3]];
        assert_near(run.agent.states[same].published, values[state], 1e-6);
    }
    relq_environment_free(model);
    relq_counts_free(counts);
    relq_builder_free(builder);
    episodes_free(&run);
    relq_environment_free(taxi);
}

TEST(policy_is_nearly_optimal_in_the_true_model)
{
    relq_environment *taxi = new_taxi(5, 0, false);
    episodes run;
    learn_taxi(&run, taxi);
    double values[500] = {0}, regret = 0;
    iterate_values(taxi, GAMMA, values);
    for (uint32_t state = 0; state < 500; state++)
        if (run.agent.states[state].reached)
            regret += values[state] -
                      action_value(taxi, state, learner_choose(&run.agent, state), GAMMA, values);
    assert_near(regret / 400, 0, 0.01);
    episodes_free(&run);
    relq_environment_free(taxi);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_match_value_iteration_on_the_same_counts),
        cmocka_unit_test(policy_is_nearly_optimal_in_the_true_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
