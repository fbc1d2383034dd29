/* Analyses filled in by hand, so that the reports are tested without a device. */
#ifndef RELQ_TESTS_REPORT_FIXTURE_H
#define RELQ_TESTS_REPORT_FIXTURE_H

#include "base/memory.h"
#include "relq/report.h"
#include "support/testing.h"

#include <stdlib.h>

static relq_error error;

/* Every combination of the variables' labels is a state, in which the first action was tried. */
typedef struct {
    arena owner;
    relq_counts counts;
    relq_test *tests; /* each variable alone; every context starts as relevant, with score 0 */
    relq_context **contexts; /* [test] */
    relq_q_value *q_values;
    relq_analysis analysis;
    char *text; /* what was last written to capture() */
    size_t size;
} fixture;

static inline void fixture_add_test(fixture *made, uint32_t variable, uint32_t stride)
{
    const relq_counts *counts = &made->counts;
    uint32_t size = counts->variables[variable].label_count;
    bool *ignored = ARENA_NEW(&made->owner, bool, counts->variable_count);
    relq_context *contexts = ARENA_NEW(&made->owner, relq_context, counts->state_count / size);
    relq_test *test = &made->tests[variable];
    *test = (relq_test){
        .name = counts->variables[variable].name, .ignored = ignored, .contexts = contexts};
    ignored[variable] = true;
    made->contexts[variable] = contexts;
    for (uint32_t state = 0; state < counts->state_count && size > 1; state++)
        if (counts->state_values[(size_t)state * counts->variable_count + variable] == 0)
            contexts[test->context_count++] =
                (relq_context){.state = state,
                               .state_count = size,
                               .verdict = RELQ_RELEVANT,
                               .action = RELQ_NONE,
                               .witness_states = {state, state + stride},
                               .witness_actions = {0, 1}};
    test->verdict_counts[RELQ_RELEVANT] = test->context_count;
}

static inline fixture *fixture_new(const relq_variable *variables, uint32_t variable_count)
{
    static const char *const actions[] = {"left", "right"};
    fixture *made = calloc(1, sizeof *made);
    assert_non_null(made);
    uint32_t states = 1;
    for (uint32_t v = 0; v < variable_count; v++)
        states *= variables[v].label_count;
    uint32_t *values = ARENA_NEW(&made->owner, uint32_t, (size_t)states * variable_count);
    uint32_t *first_pair = ARENA_NEW(&made->owner, uint32_t, states + 1);
    made->counts = (relq_counts){.variable_count = variable_count,
                                 .state_count = states,
                                 .pair_count = states,
                                 .variables = variables,
                                 .actions = {"action", actions, 2},
                                 .state_values = values,
                                 .first_pair = first_pair,
                                 .pair_action = ARENA_NEW(&made->owner, uint32_t, states)};
    made->tests = ARENA_NEW(&made->owner, relq_test, variable_count);
    made->contexts = ARENA_NEW(&made->owner, relq_context *, variable_count);
    made->q_values = ARENA_NEW(&made->owner, relq_q_value, states);
    for (uint32_t v = 0, stride = states; v < variable_count; v++) {
        stride /= variables[v].label_count;
        assert_true(stride > 0);
        for (uint32_t state = 0; state < states; state++) {
            values[(size_t)state * variable_count + v] = state / stride % variables[v].label_count;
            first_pair[state + 1] = state + 1;
        }
        fixture_add_test(made, v, stride);
    }
    made->analysis =
        (relq_analysis){.counts = &made->counts,
                        .settings = {.gamma = 0.99,
                                     .tolerance = 0.25,
                                     .max_loss = 2.5,
                                     .confidence = 0.95,
                                     .seed = 1,
                                     .samples = 1024},
                        .device = {.name = "Abacus", .platform = "Wood", .kind = "cpu"},
                        .tests = made->tests,
                        .test_count = variable_count,
                        .q_values = made->q_values,
                        .observations = 1234567,
                        .decision_states = states,
                        .solver_error = 3e-5};
    return made;
}

/* Turns a relevant context into an irrelevant one, or with a reason into an undecided one. */
static inline void fixture_judge(fixture *made, uint32_t test, uint32_t index, double score,
                                 relq_reason reason)
{
    relq_context *context = &made->contexts[test][index];
    context->score = score;
    context->reason = reason;
    context->verdict = reason ? RELQ_UNDECIDED : RELQ_IRRELEVANT;
    context->action = reason ? RELQ_NONE : 1;
    made->tests[test].verdict_counts[RELQ_RELEVANT]--;
    made->tests[test].verdict_counts[context->verdict]++;
    made->tests[test].reason_counts[reason]++;
}

/* Closing the stream sets `text`. */
static inline FILE *capture(fixture *made)
{
    free(made->text);
    return open_memstream(&made->text, &made->size);
}

static inline void fixture_free(fixture *made)
{
    arena_free(&made->owner);
    free(made->text);
    free(made);
}

#define LABELS(...)                                                                                \
    (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__}))

#endif
