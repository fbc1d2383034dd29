#include "analysis/problem.h"

#include "analysis/blind_spots.h"
#include "base/error.h"
#include "base/order.h"
#include "solve/undiscounted.h"

#include <float.h>
#include <math.h>

#define DEFAULT_GAMMA 0.99
/* The visits after which the default prior accepts that a pair has no surprise in store, where it
 * has no way to draw one. */
#define WELL_SEEN 100

relq_analysis_settings relq_analysis_defaults(void)
{
    return (relq_analysis_settings){.gamma = NAN,
                                    .tolerance = NAN,
                                    .max_loss = NAN,
                                    .confidence = 0.95,
                                    .seed = 1,
                                    .samples = 1024};
}

relq_status problem_check_settings(const relq_analysis_settings *settings, relq_error *error)
{
    if (settings->gamma < 0 || settings->gamma > 1)
        return FAIL(error, RELQ_BAD_SETTING, "gamma must lie between 0 and 1, not %g",
                    settings->gamma);
    if (settings->samples < 1 || settings->samples > RELQ_MAX_SAMPLES)
        return FAIL(error, RELQ_BAD_SETTING, "samples must lie between 1 and %u, not %u",
                    RELQ_MAX_SAMPLES, settings->samples);
    if (!(settings->confidence > 0.5 && settings->confidence < 1))
        return FAIL(error, RELQ_BAD_SETTING, "confidence must be above 0.5 and below 1, not %g",
                    settings->confidence);
    if (settings->tolerance < 0 || isinf(settings->tolerance))
        return FAIL(error, RELQ_BAD_SETTING, "tolerance must be finite and not negative");
    if (settings->max_loss < 0)
        return FAIL(error, RELQ_BAD_SETTING, "max-loss must not be negative");
    if (settings->ranks.count > 1
            ? settings->ranks.rank >= settings->ranks.count || !settings->ranks.combine
            : settings->ranks.rank > 0)
        return FAIL(error, RELQ_BAD_SETTING,
                    "a rank must be below the count, and have a way to combine");
    if (settings->prior > RELQ_PRIOR_OBSERVED || settings->untried > RELQ_UNTRIED_UNAVAILABLE)
        return FAIL(error, RELQ_BAD_SETTING, "unknown prior or meaning of untried actions");
    return RELQ_OK;
}

static relq_status check_known_model(const links *graph, relq_error *error)
{
    for (uint32_t state = 0; state < graph->counts->state_count; state++) {
        char name[512];
        if (graph->open[state])
            return FAIL(
                error, RELQ_BAD_DATA,
                "the known model leads to state (%s) but says nothing of what follows; give "
                "that state rows, or mark the steps into it as terminated",
                relq_state_describe(graph->counts, state, name, sizeof name));
    }
    return RELQ_OK;
}

typedef struct {
    double low, high;
} span;

static void span_include(span *range, double value)
{
    range->low = value < range->low ? value : range->low;
    range->high = value > range->high ? value : range->high;
}

/* The largest amount by which one outcome can move a sampled Q. */
static double largest_spread(const problem *posed, span *rewards)
{
    double spread = 0;
    for (uint32_t pair = 0; pair < posed->counts->pair_count; pair++) {
        FOR_OUTCOMES (outcome, posed->counts, pair) {
            double deviation = sqrt(outcome->reward_scatter / outcome->count);
            double size = fabs(problem_surprise(posed, pair, outcome)) + deviation;
            spread = size > spread ? size : spread;
            span_include(rewards, outcome->reward_mean - deviation);
            span_include(rewards, outcome->reward_mean + deviation);
        }
    }
    return spread;
}

static bool doubts(const problem *posed)
{
    return posed->settings.prior == RELQ_PRIOR_AUTO && !posed->counts->known_model;
}

static bool all_well_seen(const problem *posed)
{
    for (uint32_t pair = 0; pair < posed->counts->pair_count; pair++)
        if (posed->graph.visits[pair] < WELL_SEEN)
            return false;
    return true;
}

static bool mostly_worth(const problem *posed, double least)
{
    int64_t balance = 0;
    for (uint32_t state = 0; state < posed->counts->state_count; state++)
        if (counts_tried(posed->counts, state))
            balance += posed->mean.values[state] >= least ? 1 : -1;
    return balance > 0;
}

static void choose_scales(problem *posed, double *gaps)
{
    const relq_counts *counts = posed->counts;
    span values = {INFINITY, -INFINITY}, q = values, rewards = values;
    for (uint32_t pair = 0; pair < counts->pair_count; pair++) {
        double value = posed->mean.values[posed->graph.pair_state[pair]];
        span_include(&values, value);
        span_include(&q, value + posed->mean.advantages[pair]);
    }
    double spread = largest_spread(posed, &rewards);
    double reward_size = fmax(-rewards.low, rewards.high);
    double rounding = fmax(8 * DBL_EPSILON * fmax(-q.low, q.high), 1e-12 * reward_size);
    uint32_t gap_count = 0;
    for (uint32_t pair = 0; pair < counts->pair_count; pair++)
        if (-posed->mean.advantages[pair] > fmax(rounding, 1e-10 * (q.high - q.low)))
            gaps[gap_count++] = -posed->mean.advantages[pair];
    double median_gap = gap_count ? order_select(gaps, gap_count, gap_count / 2) : 0;

    relq_analysis_settings *settings = &posed->settings;
    if (isnan(settings->tolerance))
        settings->tolerance = values.high - values.low > rounding
                                  ? fmin(0.01 * (values.high - values.low), median_gap / 4)
                                  : 0;
    if (isnan(settings->max_loss))
        settings->max_loss = 10 * settings->tolerance;
    posed->q_range = q.high - q.low;
    posed->usual_range = fmin(posed->q_range, values.high - values.low + 4 * median_gap);
    posed->rewards_differ = rewards.high > rewards.low;

    /* One huge penalty, or a large reward at every step, stretches the range; the gaps and the
     * tolerance must not turn into ties because of that. */
    double accuracy = 1e-5 * (posed->q_range > rounding ? posed->q_range : spread);
    if (median_gap > 0)
        accuracy = fmin(accuracy, 1e-2 * median_gap);
    if (settings->tolerance > 0)
        accuracy = fmin(accuracy, 1e-2 * settings->tolerance);
    if (counts->known_model)
        accuracy *= 1e-4;
    else
        rounding = fmax(rounding, 1e-10 * fmax(spread, posed->q_range));
    posed->accuracy = fmax(accuracy, rounding) > 0 ? fmax(accuracy, rounding) : 1e-12;
    posed->unscaled = doubts(posed) && (posed->graph.open_count
                                            ? mostly_worth(posed, values.high - posed->accuracy)
                                            : posed->q_range <= rounding && !all_well_seen(posed));
}

relq_status problem_prepare(problem *posed, const relq_counts *counts,
                            const relq_analysis_settings *settings, arena *owner, relq_error *error)
{
    TRY(problem_check_settings(settings, error));
    *posed = (problem){.counts = counts, .settings = *settings};
    if (isnan(settings->gamma))
        posed->settings.gamma = isnan(counts->gamma) ? DEFAULT_GAMMA : counts->gamma;
    if (!links_build(&posed->graph, counts, owner) ||
        !mdp_build(&posed->model, &posed->graph, posed->settings.gamma, NULL, 0, owner))
        return FAIL_MEMORY(error);
    posed->sampled = posed->model;
    if (posed->settings.gamma == 1 && doubts(posed) &&
        !mdp_build(&posed->sampled, &posed->graph, 1, NULL, WELL_SEEN, owner))
        return FAIL_MEMORY(error);
    if (counts->known_model) {
        posed->settings.samples = 1;
        TRY(check_known_model(&posed->graph, error));
    }
    if (posed->settings.gamma == 1)
        TRY(undiscounted_check(&posed->model, &settings->progress, error));
    TRY(exact_solve(&posed->model, &posed->mean, owner, &settings->progress, error));

    if (doubts(posed)) {
        posed->blind =
            blind_spots_find(&posed->model, settings->untried == RELQ_UNTRIED_UNKNOWN, owner);
        if (!posed->blind)
            return FAIL_MEMORY(error);
    }

    arena scratch = {0};
    double *gaps = ARENA_NEW(&scratch, double, counts->pair_count);
    if (!gaps)
        return FAIL_MEMORY(error);
    choose_scales(posed, gaps);
    arena_free(&scratch);
    return RELQ_OK;
}
