/* The small tables in tests/cases, each a fault that MDP tools are known for. */
#include "relq/io.h"
#include "support/models.h"
#include "support/testing.h"

static relq_error error;
static relq_counts *counts;
static relq_analysis *analysis;
static relq_analysis_settings settings;

static int reset(void **cmocka_state)
{
    (void)cmocka_state;
    relq_analysis_free(analysis);
    relq_counts_free(counts);
    analysis = NULL;
    counts = NULL;
    settings = relq_analysis_defaults();
    return 0;
}

static relq_status run(const char *path, double gamma)
{
    relq_analysis_free(analysis);
    relq_counts_free(counts);
    analysis = NULL;
    settings.gamma = gamma;
    relq_status status = relq_counts_read(path, NULL, &counts, &error);
    return status ? status : relq_analyze(counts, shared_device(), &settings, &analysis, &error);
}

static void assert_q(uint32_t pair, double expected)
{
    assert_near(analysis->q_values[pair].estimate, expected, 1e-9 * (1 + fabs(expected)));
    assert_near(analysis->q_values[pair].mean, expected, 1e-5 * (1 + fabs(expected)));
}

/* Variables are tested in order, and y comes second. */
static const relq_test *ignoring_y(void)
{
    assert_string_equal(analysis->tests[1].name, "y");
    return &analysis->tests[1];
}

TEST(beta)
{
    settings.prior = RELQ_PRIOR_OBSERVED;
    settings.samples = 200000;
    assert_ok(run(CASE_FILE("beta.csv"), 1));
    assert_near(analysis->q_values[0].estimate, 0.7, 1e-15);
    assert_near(analysis->q_values[0].mean, 0.7, 0.001);
    assert_near(analysis->q_values[0].sd, 0.1382, 0.0007);
    assert_near(ignoring_y()->contexts[0].score, 0.5122, 0.004);
}

TEST(cheap_wait)
{
    assert_ok(run(CASE_FILE("cheap-wait.csv"), NAN));
    assert_int_equal(ignoring_y()->verdict_counts[RELQ_RELEVANT], 10);
    const relq_context *first = ignoring_y()->contexts;
    assert_int_not_equal(first->witness_states[0], first->witness_states[1]);
    for (int side = 0; side < 2; side++)
        assert_int_equal(first->witness_actions[side], first->witness_states[side]);
    assert_ok(run(CASE_FILE("cheap-wait.csv"), 1));
    assert_int_equal(ignoring_y()->context_count, 10);
    assert_int_equal(ignoring_y()->verdict_counts[RELQ_IRRELEVANT], 0);
}

TEST(loops_at_gamma_1)
{
    assert_ok(run(CASE_FILE("costly-loop.csv"), 1));
    assert_q(0, -1);
    assert_q(1, -2);
    assert_ok(run(CASE_FILE("free-loop.csv"), 1));
    assert_q(0, -1);
    assert_q(1, 0);
    assert_refused(run(CASE_FILE("paying-loop.csv"), 1), RELQ_BAD_DATA,
                   "(s=A) is on a loop that pays for ever");
    assert_refused(run(CASE_FILE("no-reward.csv"), 1), RELQ_BAD_DATA, "no way to end");
}

TEST(long_sums)
{
    assert_ok(run(CASE_FILE("slow-sum.csv"), 0.99));
    assert_q(0, 100);
    assert_ok(run(CASE_FILE("slow-sum.csv"), 0.9999));
    assert_q(0, 10000);
    assert_ok(run(CASE_FILE("time-limit.csv"), 0.9));
    assert_q(0, 10);
}

TEST(probabilities)
{
    assert_ok(run(CASE_FILE("rounded-thirds.csv"), NAN));
    assert_q(0, 3);
    assert_refused(run(CASE_FILE("bad-sum.csv"), NAN), RELQ_BAD_DATA, "1.35");
}

TEST(overlapping_ties)
{
    assert_ok(run(CASE_FILE("overlapping-ties.csv"), NAN));
    const relq_context *three = &ignoring_y()->contexts[0], *two = &ignoring_y()->contexts[1];
    assert_int_equal(three->state_count, 3);
    assert_int_equal(three->verdict, RELQ_RELEVANT);
    assert_int_equal(two->verdict, RELQ_IRRELEVANT);
    assert_string_equal(counts->actions.labels[two->action], "b");
}

TEST(no_reward)
{
    assert_ok(run(CASE_FILE("no-reward.csv"), NAN));
    assert_near(ignoring_y()->contexts[0].score, 1, 0);
    assert_near(analysis->settings.tolerance, 0, 0);
    assert_int_equal(analysis->warning_count, 1);
    assert_contains(analysis->warnings[0], "no reward varies");
}

TEST(untried)
{
    assert_ok(run(CASE_FILE("untried.csv"), NAN));
    assert_int_equal(counts->pair_count, 2);
    assert_q(0, -1);
    assert_q(1, -1);
    assert_true(isnan(ignoring_y()->contexts[0].score));
    assert_int_equal(ignoring_y()->reason_counts[RELQ_REASON_UNTRIED], 1);
    assert_int_equal(analysis->need_count, 2);
    assert_int_equal(analysis->needs[0].action, 1 - analysis->needs[0].state);
    settings.untried = RELQ_UNTRIED_UNAVAILABLE;
    assert_ok(run(CASE_FILE("untried.csv"), NAN));
    assert_int_equal(ignoring_y()->contexts[0].verdict, RELQ_RELEVANT);
}

int main(void)
{
    settings = relq_analysis_defaults();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(beta, reset),
        cmocka_unit_test_teardown(cheap_wait, reset),
        cmocka_unit_test_teardown(loops_at_gamma_1, reset),
        cmocka_unit_test_teardown(long_sums, reset),
        cmocka_unit_test_teardown(probabilities, reset),
        cmocka_unit_test_teardown(overlapping_ties, reset),
        cmocka_unit_test_teardown(no_reward, reset),
        cmocka_unit_test_teardown(untried, reset),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_device);
}
