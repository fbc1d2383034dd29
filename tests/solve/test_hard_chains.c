/* Problems on which value iteration stops long before it is right. */
#include "support/agreement.h"
#include "support/models.h"
#include "support/testing.h"

static void check(relq_counts *counts, double gamma)
{
    relq_analysis_settings settings = relq_analysis_defaults();
    settings.samples = 11;
    settings.gamma = gamma;
    settings.prior = RELQ_PRIOR_OBSERVED;
    double observed = assert_matches_reference(counts, &settings);
    settings.prior = RELQ_PRIOR_AUTO;
    print_message("sweeps: %.0f, and %.0f with the default prior\n", observed,
                  assert_matches_reference(counts, &settings));
    relq_counts_free(counts);
}

TEST(a_task_that_never_ends)
{
    check(random_counts(60, 3, 5, 40, 0, 0, 1), 0.99);
    check(random_counts(60, 3, 5, 40, 0, 0, 1), 0.9999);
    check(random_counts(60, 3, 2, 40, 0, 0, 2), 0.999999);
}

static relq_counts *random_walk(int length, bool ends)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < length; state++) {
        for (int action = 0; action < 2; action++) {
            double reward = -1 - 0.1 * ((state / 7 + action) % 3);
            int right = state + 1 < length ? state + 1 : ends ? ENDS : state;
            sketch_add(model, state, action, state ? state - 1 : 0, 20000, reward);
            sketch_add(model, state, action, right, 20000 + action, reward);
        }
    }
    return sketch_finish(model, false);
}

TEST(slow_mixing)
{
    check(random_walk(200, false), 0.9999);
    check(random_walk(200, true), 1);
}

TEST(periodic_chains)
{
    for (int period = 2; period < 100; period *= 7) {
        sketch model = sketch_begin(2);
        for (int state = 0; state < 2 * period; state++) {
            int ahead = (state / 2 + 1) % period * 2;
            for (int action = 0; action < 2; action++) {
                sketch_add(model, state, action, ahead, 5 + action, state * 5 % 7);
                sketch_add(model, state, action, ahead + 1, 9, state * 3 % 4);
            }
        }
        check(sketch_finish(model, false), 0.9999);
    }
}

TEST(clusters_that_seldom_meet)
{
    sketch model = sketch_begin(2);
    uint64_t seed = 3;
    for (int state = 0; state < 50; state++) {
        for (int action = 0; action < 2; action++) {
            for (int successor = 0; successor < 4; successor++)
                sketch_add(model, state, action, state / 10 * 10 + (int)(uniform(&seed) * 10), 2000,
                           floor(state / 10.0) + action * 0.01);
            sketch_add(model, state, action, (state + 10) % 50, 3, 0);
        }
    }
    check(sketch_finish(model, false), 0.9999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_that_never_ends),
        cmocka_unit_test(slow_mixing),
        cmocka_unit_test(periodic_chains),
        cmocka_unit_test(clusters_that_seldom_meet),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_device);
}
