/* Rules, droppable sets and costs, against what the models are known to hold. */
#include "model/counts.h"
#include "relq/abstract.h"
#include "relq/explore.h"
#include "relq/io.h"
#include "support/models.h"
#include "support/reference.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define TALK_RULE "destination is irrelevant where passenger is not taxi"
enum { X, Y };

static relq_error error;
static relq_analysis_settings settings;
static relq_counts *counts;
static relq_reduction *found;

static int reset(void **cmocka_state __attribute__((unused)))
{
    relq_reduction_free(found);
    relq_counts_free(counts);
    found = NULL;
    counts = NULL;
    settings = relq_analysis_defaults();
    settings.samples = 256;
    return 0;
}

/* Takes over the counts, which may be those of the last call. */
static void reduce(relq_counts *data)
{
    relq_reduction_free(found);
    if (data != counts)
        relq_counts_free(counts);
    counts = data;
    assert_ok(relq_abstract(counts, shared_device(), &settings, &found, &error));
}

static relq_counts *read_file(const char *path)
{
    relq_counts *data;
    assert_ok(relq_counts_read(path, NULL, &data, &error));
    return data;
}

/* With 0 steps, as many as `explore` takes by default. */
static relq_counts *explored_taxi(uint64_t steps, uint64_t seed)
{
    relq_environment *taxi;
    relq_counts *data;
    relq_explore_settings exploring = relq_explore_defaults();
    exploring.steps = steps;
    exploring.seed = seed;
    assert_ok(relq_environment_taxi(5, 1, false, &taxi, &error));
    assert_ok(relq_explore(taxi, &exploring, &data, NULL, &error));
    relq_environment_free(taxi);
    return data;
}

typedef int feature_rule(int feature, int hidden);

/* One step from each hidden state, which f0, f1, ... describe. Action `best(0, hidden)` pays 1. */
static relq_counts *quiz(int features, int hidden_states, feature_rule *shown, feature_rule *best)
{
    char path[32];
    FILE *table = fdopen(memfd_create("quiz", 0), "w");
    assert_non_null(table);
    for (int f = 0; f < features; f++)
        fprintf(table, "f%d,next_f%d,", f, f);
    fputs("action,reward,terminated,count\n", table);
    for (int pair = 0; pair < 3 * hidden_states; pair++) {
        for (int f = 0; f < features; f++)
            fprintf(table, "%d,,", shown(f, pair / 3));
        fprintf(table, "%d,%d,1,500\n", pair % 3, pair % 3 == best(0, pair / 3));
    }
    fflush(table);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(table));
    relq_counts *data = read_file(path);
    fclose(table);
    return data;
}

static uint32_t droppable_count(void)
{
    uint32_t count = 0;
    for (uint32_t v = 0; v < counts->variable_count; v++)
        count += found->droppable[v];
    return count;
}

static uint32_t action_in(uint32_t state)
{
    for (const relq_policy_row *row = found->policy; row < found->policy + found->policy_rows;
         row++) {
        bool agrees = true;
        for (uint32_t v = 0; v < counts->variable_count; v++)
            agrees &= row->ignored[v] ||
                      counts_state(counts, row->state)[v] == counts_state(counts, state)[v];
        if (agrees)
            return row->action;
    }
    return RELQ_NONE;
}

/* Of the reduced policy, or else the best one, in float64 on the observed frequencies. */
static double reference_start_value(bool reduced)
{
    reference model = reference_new(counts, found->analysis->settings.gamma);
    for (uint32_t state = 0; state < counts->state_count; state++) {
        if (!counts_tried(counts, state))
            continue;
        model.policy[state] = counts_find_pair(counts, state, action_in(state));
        assert_int_not_equal(model.policy[state], RELQ_NONE);
    }
    (reduced ? reference_evaluate : reference_solve)(&model);
    double sum = 0, weights = 0;
    for (uint32_t state = 0; state < counts->state_count; state++) {
        double weight =
            found->starts_recorded ? counts->starts[state] : counts_tried(counts, state);
        sum += weight * model.values[state];
        weights += weight;
    }
    reference_free(&model);
    return sum / weights;
}

TEST(the_talks_rule_comes_first_on_taxi)
{
    for (uint64_t seed = 101; seed <= 103; seed++) {
        reduce(explored_taxi(0, seed));
        assert_true(found->rule_count > 0 && found->rules[0].in_policy);
        assert_string_equal(found->rules[0].text, TALK_RULE);
        assert_int_equal(found->rules[0].cover.states, 25 * 4 * 3);
        assert_int_equal(found->rules[0].cover.contexts, 25 * 4);
        assert_int_equal(droppable_count(), 0);
        assert_true(found->policy_rows <= 25 * 4 + 25 * 4);
    }
}

TEST(thin_taxi_logs_drop_nothing)
{
    static const uint64_t steps[] = {30, 300, 1000, 3000, 10000, 30000};
    for (size_t size = 0; size < COUNT_OF(steps); size++) {
        for (uint64_t seed = 1; seed <= 3; seed++) {
            reduce(explored_taxi(steps[size], seed));
            assert_int_equal(droppable_count(), 0);
        }
    }
}

TEST(one_noisy_visit_a_pair_proves_nothing)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        reduce(random_counts(200, 3, 3, 1, 0.1, 2, seed));
        assert_int_equal(found->rule_count, 0);
        assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    }
}

static int bit(int feature, int hidden)
{
    return hidden >> feature & 1;
}

static int scattered_bit(int feature, int hidden)
{
    return (int)((uint32_t)hidden * 2654435761U >> (8 + feature) & 1);
}

static int thirds(int feature __attribute__((unused)), int hidden)
{
    return hidden % 3;
}

/* Each state is alone in every context, but only because it was seen once. */
TEST(sparse_states_are_not_taken_for_determined)
{
    sketch model = sketch_begin(300);
    for (int x = 0; x < 300; x++)
        sketch_add(model, 300 * x + x, x % 2, ENDS, 1, x % 3);
    reduce(sketch_finish(model, false));
    assert_int_equal(droppable_count(), 0);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
}

/* f0 and f1 are copies of what matters, and f2 is a coin. */
static int copies(int feature, int hidden)
{
    return feature < 2 ? hidden % 3 : hidden / 3;
}

TEST(each_of_two_copies_can_go_but_never_both)
{
    reduce(quiz(3, 6, copies, thirds));
    assert_int_equal(found->candidates[0].drop, RELQ_DROP_DETERMINED);
    assert_int_equal(found->candidates[1].drop, RELQ_DROP_DETERMINED);
    assert_int_equal(found->candidates[2].drop, RELQ_DROP_IRRELEVANT);
    assert_true(found->droppable[0] != found->droppable[1] && found->droppable[2]);
    assert_true(found->search_complete);
    assert_int_equal(found->policy_rows, 3);
    assert_near(reference_start_value(true), 1, 1e-12);
}

static int with_sum(int feature, int hidden)
{
    return feature == 0 ? hidden % 3 : feature == 1 ? hidden / 3 : hidden % 3 + hidden / 3;
}

static int product(int feature __attribute__((unused)), int hidden)
{
    return (hidden % 3 * (hidden / 3) + hidden % 3) % 3;
}

TEST(a_determined_variable_can_go)
{
    reduce(quiz(3, 9, with_sum, product));
    assert_int_equal(found->candidates[2].cover.contexts, 0);
    assert_int_equal(found->candidates[2].drop, RELQ_DROP_DETERMINED);
    assert_true(droppable_count() == 1 && found->droppable[2]);
    assert_near(reference_start_value(true), 1, 1e-12);
}

static int parity(int feature __attribute__((unused)), int hidden)
{
    return bit(0, hidden) ^ bit(1, hidden);
}

/* f0 and f1 decide together. f2 is a coin, and f3 is the answer itself. */
static int with_answer(int feature, int hidden)
{
    return feature < 3 ? bit(feature, hidden) : parity(0, hidden);
}

/* Taking f3, which is tried first, would stop at two. */
TEST(the_search_gets_past_its_greedy_answer)
{
    reduce(quiz(4, 8, with_answer, parity));
    assert_memory_equal(found->droppable, ((bool[]){true, true, true, false}), 4);
    assert_int_equal(found->policy_rows, 2);
}

static int one_hot(int feature, int hidden)
{
    return feature == hidden;
}

/* The columns of states that share an action can go together, and no others. */
TEST(many_variables_that_fix_one_another)
{
    reduce(quiz(30, 30, one_hot, thirds));
    assert_int_equal(droppable_count(), 10);
    assert_near(reference_start_value(true), 1, 1e-12);
    reduce(quiz(24, 200, scattered_bit, thirds));
    assert_true(droppable_count() > 0 && droppable_count() < 24);
    assert_near(reference_start_value(true), 1, 1e-12);
}

/* Two corridors of 40 steps. In corridor y, action y pays 0.01 more at each step. */
static relq_counts *corridors(void)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 80; state++)
        for (int action = 0; action < 2; action++)
            sketch_add(model, state, action, state < 78 ? state + 2 : ENDS, 1,
                       action == state % 2 ? 0.01 : 0);
    return sketch_finish(model, true);
}

TEST(small_losses_that_add_up_refuse_a_rule)
{
    settings.gamma = 1;
    settings.tolerance = 0.02;
    settings.ignore = (const char *[]){"y"};
    settings.ignore_count = 1;
    settings.max_loss = 0.5;
    reduce(corridors());
    assert_true(found->droppable[Y]);
    /* Half the states lose 0.01 at each of 20.5 steps, on average. */
    assert_near(found->reduced_cost.excess.mean, 0.1025, 1e-6);
    assert_near(reference_start_value(false) - reference_start_value(true), 0.1025, 1e-9);

    settings.max_loss = 0.08;
    reduce(counts);
    assert_false(found->droppable[Y]);
    assert_int_equal(found->candidates[0].drop, RELQ_KEEP_COSTLY);
    assert_true(reference_start_value(false) - reference_start_value(true) <= 0.08);
}

/* A verdict's check of losses lets each variable go, but together they lose twice as much. */
TEST(losses_add_up_across_variables)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 4; state++)
        for (int action = 0; action < 4; action++)
            sketch_add(model, state, action, ENDS, 1,
                       -0.01 * __builtin_popcount((unsigned)(state ^ action)));
    settings.tolerance = 0.03;
    settings.max_loss = 0.021;
    reduce(sketch_finish(model, true));
    assert_int_equal(droppable_count(), 2);
    assert_near(found->reduced_cost.excess.mean, 0.01, 1e-9);

    settings.max_loss = 0.015;
    reduce(counts);
    assert_true(found->candidates[X].drop == RELQ_DROP_IRRELEVANT &&
                found->candidates[Y].drop == RELQ_DROP_IRRELEVANT);
    assert_int_equal(droppable_count(), 1);
    assert_near(found->reduced_cost.excess.mean, 0.005, 1e-9);
}

TEST(a_known_models_cost_is_exact)
{
    static const double gammas[] = {0.9, 0.99, 1};
    relq_environment *taxi;
    relq_explore_settings exploring = relq_explore_defaults();
    exploring.known_model = true;
    assert_ok(relq_environment_taxi(5, 1, false, &taxi, &error));
    assert_ok(relq_explore(taxi, &exploring, &counts, NULL, &error));
    relq_environment_free(taxi);
    settings.tolerance = 0.5;
    for (size_t g = 0; g < COUNT_OF(gammas); g++) {
        settings.gamma = gammas[g];
        reduce(counts);
        double best = reference_start_value(false), reduced = reference_start_value(true);
        assert_true(best - reduced > 0.002);
        assert_near(found->full_cost.value.mean, best, 1e-4);
        assert_near(found->reduced_cost.value.mean, reduced, 1e-4);
        assert_near(found->reduced_cost.excess.high, best - reduced, 1e-4);
    }
}

TEST(a_sampled_cost_agrees_with_the_observed_frequencies)
{
    settings.prior = RELQ_PRIOR_OBSERVED;
    settings.samples = 1000;
    reduce(taxi_counts(5, 500, 4));
    assert_true(found->starts_recorded && found->policy_rows < 250);
    const relq_cost *cost = &found->reduced_cost;
    double best = reference_start_value(false), reduced = reference_start_value(true);
    double width = cost->value.high - cost->value.low;
    assert_true(width > 0.01 && width < 0.5);
    /* Time spent is convex in the chance of moving, so the mean lies a little lower. */
    assert_near(cost->value.mean, reduced, 0.1 * width);
    assert_near(cost->excess.mean, best - reduced, 0.1 * (cost->excess.high - cost->excess.low));
    assert_true(found->full_cost.loss.low >= 0);
    assert_near(cost->loss.mean, found->full_cost.loss.mean + cost->excess.mean, 1e-3);
}

/* One action, which pays 1 with a Beta(1, 3) chance: its quantile at p is 1 - (1 - p)^(1/3). */
TEST(the_interval_has_the_posteriors_quantiles)
{
    sketch model = sketch_begin(2);
    sketch_add(model, 0, 0, 1, 1, 1);
    sketch_add(model, 0, 0, ENDS, 3, 0);
    sketch_add(model, 1, 0, ENDS, 1e-9, 0);
    settings.prior = RELQ_PRIOR_OBSERVED;
    settings.samples = 20000;
    settings.confidence = 0.9;
    reduce(sketch_finish(model, false));
    assert_near(found->reduced_cost.value.mean, 0.25, 0.005);
    assert_near(found->reduced_cost.value.low, 1 - cbrt(0.95), 0.002);
    assert_near(found->reduced_cost.value.high, 1 - cbrt(0.05), 0.015);
}

TEST(without_starts_states_count_by_their_visits)
{
    sketch model = sketch_begin(2);
    for (int action = 0; action < 2; action++) {
        sketch_add(model, 0, action, ENDS, 3000, action ? 8 : 0);
        sketch_add(model, 1, action, ENDS, 1000, action ? 0 : 0.4);
    }
    settings.prior = RELQ_PRIOR_OBSERVED;
    settings.tolerance = 0.5;
    reduce(sketch_finish(model, false));
    assert_false(found->starts_recorded);
    assert_true(found->droppable[Y]);
    assert_near(found->full_cost.value.mean, 0.75 * 8 + 0.25 * 0.4, 1e-4);
    assert_near(found->reduced_cost.excess.mean, 0.25 * 0.4, 1e-4);
}

/* One firm counter-example outweighs 99 irrelevant contexts, though it costs next to nothing. */
TEST(a_rare_relevant_context_becomes_a_condition)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 200; state++)
        for (int action = 0; action < 2; action++)
            sketch_add(model, state, action, ENDS, 500,
                       action == (state == 75 ? 0 : state / 2 % 2));
    settings.max_loss = 1;
    reduce(sketch_finish(model, false));
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_RELEVANT);
    assert_string_equal(found->rules[0].text, "y is irrelevant where x is not 37");
    assert_near(found->rules[0].cover.state_share, 0.99, 1e-12);
}

TEST(undecided_contexts_are_not_counter_examples)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 80; state++) {
        int x = state / 2, best = x < 30 ? x % 2 : state % 2;
        sketch_add(model, state, best, ENDS, 500, 1);
        if (x % 7 != 3 || x >= 30)
            sketch_add(model, state, !best, ENDS, 500, 0);
    }
    settings.ignore = (const char *[]){"y"};
    settings.ignore_count = 1;
    reduce(sketch_finish(model, false));
    assert_string_equal(found->rules[0].text, "y is irrelevant where x is 0 to 29");
    assert_int_equal(found->rules[0].cover.verdict_counts[RELQ_UNDECIDED], 4);
}

/* Two contexts are irrelevant. In the other 18, one action was never tried. */
static relq_counts *mostly_untried(double decided_visits)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 40; state++) {
        sketch_add(model, state, 0, ENDS, state < 4 ? decided_visits : 1000, 1);
        if (state < 4)
            sketch_add(model, state, 1, ENDS, decided_visits, 0);
    }
    return sketch_finish(model, false);
}

TEST(a_few_contexts_speak_for_all_only_if_they_hold_nearly_all_visits)
{
    reduce(mostly_untried(10000));
    assert_int_equal(found->candidates[Y].cover.verdict_counts[RELQ_IRRELEVANT], 2);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    reduce(mostly_untried(50000));
    assert_int_equal(found->candidates[Y].drop, RELQ_DROP_IRRELEVANT);
}

/* Of 40 contexts the first `clear` are irrelevant. In the others action 2 was never tried, so they
 * stay undecided; there y adds `bonus` to both rewards, and `drift` of 100 steps go to state 0. */
static relq_counts *partly_clear(int clear, double bonus, double drift)
{
    sketch model = sketch_begin(2);
    for (int state = 0; state < 80; state++) {
        bool open = state / 2 >= clear, marked = open && state % 2;
        for (int action = 0; action < 3 - open; action++) {
            double reward = (action == state / 2 % 2) + marked * bonus, moves = 10 + marked * drift;
            sketch_add(model, state, action, 0, moves, reward);
            sketch_add(model, state, action, ENDS, 100 - moves, reward);
        }
    }
    return sketch_finish(model, false);
}

TEST(half_of_the_contexts_do_not_speak_for_the_rest)
{
    reduce(partly_clear(20, 0, 0));
    assert_int_equal(found->candidates[Y].cover.verdict_counts[RELQ_IRRELEVANT], 20);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    assert_false(found->droppable[Y]);
    assert_int_equal(found->rules[0].rule.condition_count, 1);
}

TEST(undecided_contexts_go_along_only_if_their_states_pay_alike)
{
    reduce(partly_clear(28, 0, 0));
    assert_true(found->droppable[Y]);
    reduce(partly_clear(28, 0.2, 0));
    assert_int_equal(found->candidates[Y].cover.verdict_counts[RELQ_IRRELEVANT], 28);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    reduce(partly_clear(38, 0.2, 0));
    assert_true(found->droppable[Y]);
}

TEST(undecided_contexts_go_along_only_if_their_states_move_alike)
{
    reduce(partly_clear(28, 0, 20));
    assert_int_equal(found->candidates[Y].cover.verdict_counts[RELQ_IRRELEVANT], 28);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
}

/* In 10 of 40 contexts action y pays 0.3 more, which 12 tries a pair with a noise of 1 hide. */
TEST(likeness_on_thin_data_is_no_proof)
{
    settings.max_loss = 1;
    uint64_t random = 1;
    for (int log = 0; log < 3; log++) {
        sketch model = sketch_begin(2);
        for (int step = 0; step < 12 * 160; step++) {
            int state = step % 80, action = step / 80 % 2;
            double noisy = 0.3 * (action == state % 2) + sqrt(12) * (uniform(&random) - 0.5);
            sketch_add(model, state, action, ENDS, 1, state < 60 ? action == state / 2 % 2 : noisy);
        }
        reduce(sketch_finish(model, false));
        assert_true(found->candidates[Y].cover.verdict_counts[RELQ_IRRELEVANT] >= 30);
        assert_false(found->droppable[Y]);
    }
}

/* Room y has two places x of its own, and no way to another room. Episodes end `endings` times in
 * each place. */
static relq_counts *rooms(int count, double endings)
{
    sketch model = sketch_begin(count);
    for (int x = 0; x < 2 * count; x++) {
        int y = x / 2;
        for (int action = 0; action < 2; action++)
            sketch_add(model, count * x + y, action, count * (x ^ 1) + y, 100, action == y % 2);
        if (endings > 0)
            sketch_add(model, count * x + y, 0, ENDS, endings, 0);
    }
    return sketch_finish(model, false);
}

TEST(few_episodes_determine_nothing_though_no_starts_are_recorded)
{
    reduce(rooms(4, 0));
    assert_false(found->starts_recorded || found->droppable[Y]);
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    reduce(rooms(4, 2));
    assert_int_equal(found->candidates[Y].drop, RELQ_KEEP_UNPROVEN);
    reduce(rooms(4, 3));
    assert_int_equal(found->candidates[Y].drop, RELQ_DROP_DETERMINED);
    reduce(rooms(20, 0));
    assert_int_equal(found->candidates[Y].drop, RELQ_DROP_DETERMINED);
}

/* Each column gives the answer: the `coarsest` with 3 labels, the others with 6 and 12. */
static int coarsest;
static int retold(int feature, int hidden)
{
    return hidden % (3 << (feature + 3 - coarsest) % 3);
}

TEST(equal_sizes_go_by_cost_and_then_by_rows)
{
    for (coarsest = 0; coarsest < 3; coarsest++) {
        reduce(quiz(3, 12, retold, thirds));
        assert_true(droppable_count() == 2 && !found->droppable[coarsest]);
        assert_int_equal(found->policy_rows, 3);
    }
    /* Ignoring x loses 0.01 in half the states, and ignoring y 0.012; then the other way round. */
    settings.tolerance = 0.03;
    settings.max_loss = 0.015;
    for (int cheaper = X; cheaper <= Y; cheaper++) {
        sketch model = sketch_begin(2);
        for (int state = 0; state < 4; state++)
            for (int action = 0; action < 4; action++)
                sketch_add(model, state, action, ENDS, 1,
                           -0.01 * bit(1 - cheaper, state ^ action) -
                               0.012 * bit(cheaper, state ^ action));
        reduce(sketch_finish(model, true));
        assert_true(droppable_count() == 1 && found->droppable[cheaper]);
        assert_near(found->reduced_cost.excess.mean, 0.005, 1e-9);
    }
}

TEST(the_small_cases_keep_what_matters)
{
    static const struct {
        const char *path;
        double gamma;
        relq_drop y;
    } cases[] = {{CASE_FILE("cheap-wait.csv"), 0.99, RELQ_KEEP_RELEVANT},
                 {CASE_FILE("cheap-wait.csv"), 1, RELQ_KEEP_COSTLY},
                 {CASE_FILE("overlapping-ties.csv"), 0.99, RELQ_KEEP_RELEVANT},
                 {CASE_FILE("untried.csv"), 0.99, RELQ_KEEP_UNPROVEN},
                 {CASE_FILE("no-reward.csv"), 0.99, RELQ_DROP_IRRELEVANT}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        settings.gamma = cases[c].gamma;
        reduce(read_file(cases[c].path));
        assert_int_equal(found->candidates[Y].drop, cases[c].y);
        assert_near(found->reduced_cost.loss.mean, 0, 0.01);
    }
}

TEST(gymnasiums_taxi_gives_the_rule_at_no_cost)
{
    skip_without(PUBLIC_FILE("gymnasium-taxi/taxi_P.csv"));
    settings.gamma = 0.95;
    settings.tolerance = 0;
    reduce(read_file(PUBLIC_FILE("gymnasium-taxi/taxi_P.csv")));
    assert_string_equal(found->rules[0].text, "destination is irrelevant where passenger is not 4");
    assert_near(reference_start_value(true), reference_start_value(false), 1e-9);
}

static bool count_down(void *user, const char *stage __attribute__((unused)),
                       double done __attribute__((unused)))
{
    return --*(int *)user > 0;
}

TEST(it_can_be_cancelled_at_any_stage)
{
    int calls_left = 1 << 30;
    settings.samples = 32;
    settings.progress = (relq_progress){count_down, &calls_left};
    reduce(taxi_counts(5, 100, 1));
    int calls = (1 << 30) - calls_left;
    for (int part = 1; part < 8; part++) {
        relq_reduction *stopped;
        calls_left = 1 + calls * part / 10;
        assert_int_equal(relq_abstract(counts, shared_device(), &settings, &stopped, &error),
                         RELQ_CANCELLED);
        assert_null(stopped);
    }
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, reset, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(the_talks_rule_comes_first_on_taxi),
        FRESH(thin_taxi_logs_drop_nothing),
        FRESH(one_noisy_visit_a_pair_proves_nothing),
        FRESH(sparse_states_are_not_taken_for_determined),
        FRESH(each_of_two_copies_can_go_but_never_both),
        FRESH(a_determined_variable_can_go),
        FRESH(the_search_gets_past_its_greedy_answer),
        FRESH(many_variables_that_fix_one_another),
        FRESH(small_losses_that_add_up_refuse_a_rule),
        FRESH(losses_add_up_across_variables),
        FRESH(a_known_models_cost_is_exact),
        FRESH(a_sampled_cost_agrees_with_the_observed_frequencies),
        FRESH(the_interval_has_the_posteriors_quantiles),
        FRESH(without_starts_states_count_by_their_visits),
        FRESH(a_rare_relevant_context_becomes_a_condition),
        FRESH(undecided_contexts_are_not_counter_examples),
        FRESH(a_few_contexts_speak_for_all_only_if_they_hold_nearly_all_visits),
        FRESH(half_of_the_contexts_do_not_speak_for_the_rest),
        FRESH(undecided_contexts_go_along_only_if_their_states_pay_alike),
        FRESH(undecided_contexts_go_along_only_if_their_states_move_alike),
        FRESH(likeness_on_thin_data_is_no_proof),
        FRESH(few_episodes_determine_nothing_though_no_starts_are_recorded),
        FRESH(equal_sizes_go_by_cost_and_then_by_rows),
        FRESH(the_small_cases_keep_what_matters),
        FRESH(gymnasiums_taxi_gives_the_rule_at_no_cost),
        FRESH(it_can_be_cancelled_at_any_stage),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_device);
}
