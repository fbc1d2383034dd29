/* The learning kernels against a float64 loop that takes the same draws. */
#include "qtable/learning.h"
#include "support/models.h"
#include "support/streams.h"
#include "support/testing.h"

#include <stdlib.h>

static relq_error error;

typedef struct {
    const relq_counts *model;
    relq_learning settings;
    const relq_neighbourhood *pull;
    double *q; /* [pair] */
    double *visits, steps;
} plain_run;

static double best_in(const plain_run *run, uint32_t state)
{
    double best = -INFINITY;
    for (uint32_t p = run->model->first_pair[state]; p < run->model->first_pair[state + 1]; p++)
        best = fmax(best, run->q[p]);
    return best;
}

static uint32_t choose_pair(const plain_run *run, uint32_t state, stream *draws)
{
    bool explores = next_word(draws) / 0x1p32 < run->settings.epsilon;
    uint32_t allowed[16] = {0}, count = 0;
    for (uint32_t p = run->model->first_pair[state]; p < run->model->first_pair[state + 1]; p++)
        if (explores || run->q[p] == best_in(run, state))
            allowed[count++] = p;
    return allowed[(uint32_t)(next_word(draws) / 0x1p32 * count)];
}

static void pull_towards(plain_run *run, double centre, uint32_t trial)
{
    const relq_neighbourhood *pull = run->pull;
    double sigma = pull->sigma * pow(pull->sigma_decay, trial - pull->first_trial);
    sigma = fmax(sigma, pull->sigma_end);
    for (uint32_t pair = 0; pair < run->model->pair_count; pair++) {
        double d = centre - run->q[pair];
        double k = pull->kernel == RELQ_KERNEL_PRINTED ? fabs(d) : d * d;
        run->q[pair] += pull->eta * d * exp(-k / (2 * sigma * sigma));
    }
}

/* Returns the next state, or RELQ_NONE at an end. */
static uint32_t step(plain_run *run, uint32_t state, uint32_t trial, stream *draws)
{
    uint32_t pair = choose_pair(run, state, draws);
    const relq_outcome *outcome = run->model->outcomes + run->model->first_outcome[pair];
    double left = next_word(draws) / 0x1p32, z[2] = {0};
    for (; left >= outcome->count; outcome++)
        left -= outcome->count;
    if (outcome->reward_scatter > 0)
        next_normals(draws, z);
    double target = outcome->reward_mean + z[0] * sqrt(outcome->reward_scatter / outcome->count);
    bool ends = outcome->terminated || best_in(run, outcome->next) == -INFINITY;
    target += ends ? 0 : run->settings.gamma * best_in(run, outcome->next);
    run->q[pair] += run->settings.alpha * (target - run->q[pair]);
    run->visits[pair]++;
    run->steps++;
    if (run->pull && trial >= run->pull->first_trial)
        pull_towards(run, run->q[pair], trial);
    return ends ? RELQ_NONE : outcome->next;
}

static void learn(plain_run *run, uint32_t number)
{
    const relq_learning *settings = &run->settings;
    memset(run->q, 0, run->model->pair_count * sizeof(double));
    memset(run->visits, 0, run->model->pair_count * sizeof(double));
    for (uint32_t trial = 0; trial < settings->trials; trial++) {
        stream draws =
            open_stream(settings->seed, number, trial / settings->start_every, STREAM_STARTS);
        uint32_t state = 0;
        double left = next_word(&draws) / 0x1p32;
        while (left >= run->model->starts[state])
            left -= run->model->starts[state++];
        draws = open_stream(settings->seed, number, trial, STREAM_STEPS);
        for (uint32_t taken = 0; taken < settings->trial_steps && state != RELQ_NONE; taken++)
            state = step(run, state, trial + 1, &draws);
    }
}

static void assert_run_matches(const plain_run *run, const float *q, const float *visits)
{
    const relq_counts *model = run->model;
    for (uint32_t state = 0; state < model->state_count; state++) {
        for (uint32_t p = model->first_pair[state]; p < model->first_pair[state + 1]; p++) {
            size_t entry = (size_t)state * model->actions.label_count + model->pair_action[p];
            assert_near(visits[entry], run->visits[p], 0);
            assert_near(q[entry], run->q[p], 2e-4 * (1 + fabs(run->q[p])));
        }
    }
}

/* Frees the environment. */
static void assert_matches(relq_environment *environment, relq_learning settings,
                           const relq_neighbourhood *pull)
{
    const relq_progress quiet = {0};
    relq_counts *model = NULL;
    learning runs = {.tables = {shared_device(), &quiet}};
    assert_ok(
        learning_prepare(environment, (learning_habits){0}, &quiet, &settings, &model, &error));
    assert_ok(tables_ready(&runs.tables, &error));
    assert_ok(learning_begin(&runs, model, &settings, pull, &error));
    assert_ok(learning_advance(&runs, settings.trials / 3, &error));
    assert_ok(learning_advance(&runs, settings.trials, &error));
    size_t entries = tables_entries(&runs.tables), stride = runs.tables.launch.stride;
    float *q = test_calloc(2 * entries, sizeof *q), *visits = q + entries;
    assert_ok(learning_read(&runs, BUFFER_TABLES, q, &error));
    assert_ok(learning_read(&runs, BUFFER_VISITS, visits, &error));
    double *room = test_calloc(model->pair_count, 2 * sizeof *room);
    plain_run run = {model, settings, pull, room, room + model->pair_count, 0};
    for (uint32_t number = 0; number < settings.runs; number++) {
        learn(&run, number);
        assert_run_matches(&run, q + number * stride, visits + number * stride);
    }
    assert_near(runs.steps, run.steps, 0);
    test_free(room);
    test_free(q);
    tables_release(&runs.tables);
    relq_counts_free(model);
    relq_environment_free(environment);
}

static relq_environment *gridworld(uint32_t size, relq_extra extra)
{
    relq_environment *environment = NULL;
    assert_ok(relq_environment_gridworld_extra(size, RELQ_GOAL_CELL, extra, &environment, &error));
    return environment;
}

static relq_learning random_walks(uint32_t runs, uint32_t trials)
{
    return (relq_learning){runs, trials, 0, 0, 0.3, NAN, 1, UINT64_C(0x123456789)};
}

TEST(plain_learning_matches)
{
    relq_environment *taxi = NULL;
    assert_ok(relq_environment_taxi(5, 1, true, &taxi, &error));
    assert_matches(taxi, random_walks(5, 30), NULL);
    assert_matches(gridworld(4, RELQ_EXTRA_WALK), random_walks(37, 25), NULL);
}

TEST(both_neighbourhood_kernels_match)
{
    relq_neighbourhood pull = {RELQ_KERNEL_SQUARED, 0.05, 4, 1, 0.8, 0.1};
    assert_matches(gridworld(5, RELQ_EXTRA_NONE), random_walks(3, 24), &pull);
    pull.kernel = RELQ_KERNEL_PRINTED;
    assert_matches(gridworld(5, RELQ_EXTRA_NONE), random_walks(3, 24), &pull);
}

/* With noisy rewards, missing actions, a state never left, and a trial longer than a launch. */
TEST(greedy_learning_in_data_matches)
{
    relq_counts *counts = random_counts(12, 3, 3, 9, 0.05, 1, 4);
    relq_environment *simulator = NULL;
    relq_learning settings = {7, 12, 40, 2, 0.2, 0.8, 0.3, 5};
    assert_ok(relq_environment_from_counts(counts, &simulator, &error));
    assert_matches(simulator, settings, NULL);
    relq_counts_free(counts);

    sketch model = sketch_begin(1);
    sketch_add(model, 0, 0, 1, 1, 1);
    sketch_add(model, 0, 0, 1, 1, 2);
    sketch_add(model, 0, 2, 0, 1, -1);
    sketch_add(model, 1, 1, 0, 99999, 0.5);
    sketch_add(model, 1, 1, 2, 1, 3);
    counts = sketch_finish(model, false);
    assert_ok(relq_environment_from_counts(counts, &simulator, &error));
    assert_matches(simulator, (relq_learning){2, 3, 40000, 1, 0.2, 0.8, 0.5, 5}, NULL);
    relq_counts_free(counts);
}

TEST(one_update_of_a_callers_array)
{
    const uint32_t sizes[] = {2};
    const relq_neighbourhood pull = {RELQ_KERNEL_PRINTED, 0.1, 3, 2, 0.5, 0.1};
    double doubles[] = {1, 3, -INFINITY, 0.5};
    float floats[] = {1, 3, NAN, 0.5F};
    relq_qarray wide = {sizes, 1, 2, .doubles = doubles}, narrow = {sizes, 1, 2, .floats = floats};
    assert_ok(relq_nrl_update(&wide, 0, 2, &pull, &error));
    assert_near(doubles[1], 3, 0);
    assert_ok(relq_nrl_update(&wide, 0, 4, &pull, &error));
    assert_ok(relq_nrl_update(&narrow, 0, 4, &pull, &error));
    assert_near(doubles[0], 1, 0);
    assert_near(doubles[1], 3 - 0.2 * exp(-1), 1e-15);
    assert_near(floats[3], 0.5 + 0.05 * exp(-0.25), 1e-7);
    assert_true(doubles[2] == -INFINITY && isnan(floats[2]));
    assert_refused(relq_nrl_update(&wide, 4, 4, &pull, &error), RELQ_BAD_SETTING, "no entry 4");
    assert_refused(relq_nrl_update(&wide, 2, 4, &pull, &error), RELQ_BAD_DATA, "not finite");
}

static relq_nrl *compared(relq_nrl_settings settings)
{
    relq_nrl *result = NULL;
    relq_environment *environment = gridworld(10, RELQ_EXTRA_NONE);
    assert_ok(relq_nrl_learn(environment, shared_device(), &settings, &result, &error));
    relq_environment_free(environment);
    return result;
}

/* The goal is at (5, 5), so a state n steps away is worth 11 * 0.9^(n - 1) - 1. */
TEST(nrl_measures_the_groups_by_distance)
{
    relq_nrl_settings settings = relq_nrl_defaults();
    settings.learning.runs = 1;
    settings.learning.trials = 30;
    relq_nrl *nrl = compared(settings);
    double sums[10] = {0}, squares[10] = {0}, sizes[10] = {0}, misses = 0, variance = 0;
    assert_int_equal(nrl->state_count, 99);
    for (const relq_nrl_state *at = nrl->states; at < nrl->states + 99; at++) {
        const uint32_t *place = nrl->source.counts->state_values + (size_t)2 * at->state;
        int group = abs((int)place[0] - 5) + abs((int)place[1] - 5) - 1;
        assert_int_equal(at->group, group);
        assert_near(at->true_value, 11 * pow(0.9, group) - 1, 1e-8);
        sums[group] += at->nrl_value;
        squares[group] += at->nrl_value * at->nrl_value;
        sizes[group]++;
        misses += pow(at->plain_value - at->true_value, 2);
    }
    for (int group = 0; group < 9; group++)
        variance += (squares[group] - pow(sums[group], 2) / sizes[group]) / (sizes[group] - 1) / 9;
    const relq_nrl_checkpoint *last = &nrl->checkpoints[9], *before = &nrl->checkpoints[5];
    assert_near(last->nrl.variance.mean, variance, 1e-9);
    assert_near(last->plain.error.mean, sqrt(misses / 99), 1e-9);
    assert_near(last->nrl.clusters.mean, nrl->cluster_count, 0);
    assert_near(before->gain.mean, 1, 0);
    assert_true(last->gain.mean != 1);
    relq_nrl_free(nrl);
}

static bool stop_learning(void *user, const char *stage, double fraction)
{
    (void)user;
    (void)fraction;
    return strcmp(stage, "learning with NRL") != 0;
}

TEST(nrl_refuses_and_cancels)
{
    relq_nrl *result;
    relq_environment *world = gridworld(3, RELQ_EXTRA_NONE);
    relq_nrl_settings settings = relq_nrl_defaults();
    settings.progress.report = stop_learning;
    assert_int_equal(relq_nrl_learn(world, shared_device(), &settings, &result, &error),
                     RELQ_CANCELLED);
    assert_null(result);
    settings.neighbourhood.eta = 0.9;
    assert_refused(relq_nrl_learn(world, shared_device(), &settings, &result, &error),
                   RELQ_BAD_SETTING, "below alpha");
    relq_environment_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_learning_matches),
        cmocka_unit_test(both_neighbourhood_kernels_match),
        cmocka_unit_test(greedy_learning_in_data_matches),
        cmocka_unit_test(one_update_of_a_callers_array),
        cmocka_unit_test(nrl_measures_the_groups_by_distance),
        cmocka_unit_test(nrl_refuses_and_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_device);
}
