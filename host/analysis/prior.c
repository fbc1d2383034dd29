#include "analysis/prior.h"

#include "base/order.h"

#include <math.h>

/* How many observations the pooled variance of the rewards counts for. */
#define POOLED_DEGREES 4.0

/* Counts may be weights, so "once" is anything that rounds to 1 or less. */
static bool seen_once(double count)
{
    return count < 1.5;
}

static int bucket_of(double visits)
{
    return seen_once(visits) ? 0 : (int)fmin(ilogb(visits + 0.5), VISIT_BUCKETS - 1);
}

/* Entry k stands for the k-th of POOL_SIZE equal slices of the sorted deviations. It is their root
 * mean square, signed, so that a rare large one keeps its share of the variance. */
static void fill_pool(double *pool, double *deviations, size_t count)
{
    order_sort(deviations, count);
    for (size_t entry = 0; entry < POOL_SIZE && count; entry++) {
        size_t begin = entry * count, end = begin + count; /* in steps of 1 / POOL_SIZE */
        double sum = 0, squares = 0;
        for (size_t at = begin / POOL_SIZE; at * POOL_SIZE < end; at++) {
            double overlap = fmin((double)end, (double)((at + 1) * POOL_SIZE)) -
                             fmax((double)begin, (double)(at * POOL_SIZE));
            sum += overlap * deviations[at];
            squares += overlap * deviations[at] * deviations[at];
        }
        pool[entry] = copysign(sqrt(squares / (double)count), sum);
    }
}

static void pool_state_values(prior *fitted, double *deviations)
{
    const problem *posed = fitted->posed;
    double open_value = 0;
    for (uint32_t state = 0; state < posed->counts->state_count; state++)
        if (posed->graph.open[state])
            open_value = posed->mean.values[state];
    size_t count = 0;
    for (uint32_t state = 0; state < posed->counts->state_count; state++)
        if (counts_tried(posed->counts, state))
            deviations[count++] = posed->mean.values[state] - open_value;
    fill_pool(fitted->pools[POOL_STATE_VALUES], deviations, count);
}

/* Good and Turing: the outcomes seen once show how often a visit brings something new, and, when
 * each is left out of its pair's mean, by how much that surprises. */
static void fit_unseen(prior *fitted, double *deviations)
{
    const problem *posed = fitted->posed;
    double singles[VISIT_BUCKETS] = {0}, observations[VISIT_BUCKETS] = {0}, repeated = 0;
    size_t count = 0;
    for (uint32_t pair = 0; pair < posed->counts->pair_count; pair++) {
        double visits = posed->graph.visits[pair];
        if (seen_once(visits))
            continue;
        repeated += visits;
        observations[bucket_of(visits)] += visits;
        FOR_OUTCOMES (outcome, posed->counts, pair) {
            if (!seen_once(outcome->count))
                continue;
            singles[bucket_of(visits)] += outcome->count;
            double left_out =
                problem_surprise(posed, pair, outcome) * visits / (visits - outcome->count);
            deviations[count++] = left_out;
            deviations[count++] = -left_out;
        }
    }
    for (int bucket = 0; bucket < VISIT_BUCKETS; bucket++) {
        int source = bucket ? bucket : 1;
        fitted->unseen_mass[bucket] =
            fmin((singles[source] + 0.5) / (observations[source] + 1), 0.5);
    }
    fitted->wide_mass = 0.5 / (1 + repeated);
    fill_pool(fitted->pools[POOL_SURPRISES], deviations, count);
}

/* The counts keep two moments of each reward. The fourth shows in how the outcomes' variances
 * differ, Var(s^2) = mu4 / n - sigma^4 (n - 3) / (n (n - 1)), and mu4 / sigma^2 is the square of
 * the deviations that make up the variance: 3 sigma^2 for normal noise, L^2 for a rare loss of L.
 */
static void fit_rewards(prior *fitted)
{
    const relq_counts *counts = fitted->posed->counts;
    double scatter = 0, degrees = 0;
    for (uint32_t o = 0; o < counts->outcome_count; o++) {
        scatter += counts->outcomes[o].reward_scatter;
        degrees += fmax(counts->outcomes[o].count - 1, 0);
    }
    fitted->noisy = scatter > 0;
    if (!fitted->noisy)
        return;
    double variance = fitted->reward_variance = scatter / fmax(degrees, 1);
    double kurtosis = 0, repeated = 0;
    for (uint32_t o = 0; o < counts->outcome_count; o++) {
        double n = counts->outcomes[o].count;
        if (seen_once(n))
            continue;
        double excess = counts->outcomes[o].reward_scatter / (n - 1) / variance - 1;
        kurtosis += n * excess * excess + (n - 3) / (n - 1);
        repeated++;
    }
    fitted->outlier_scatter = variance * kurtosis / fmax(repeated, 1);
}

bool prior_fit(prior *fitted, const problem *posed)
{
    const relq_counts *counts = posed->counts;
    *fitted = (prior){.posed = posed};
    if (counts->known_model)
        return true;
    arena scratch = {0};
    double *deviations = ARENA_NEW(&scratch, double, 2 * (size_t)counts->outcome_count);
    if (!deviations)
        return false;
    fitted->unseen = posed->settings.prior == RELQ_PRIOR_AUTO;
    if (fitted->unseen)
        fit_unseen(fitted, deviations);
    if (posed->graph.open_count)
        pool_state_values(fitted, deviations);
    fit_rewards(fitted);
    arena_free(&scratch);
    return true;
}

unseen_outcome prior_unseen(const prior *fitted, uint32_t pair)
{
    double visits = fitted->posed->graph.visits[pair];
    double mass = fitted->unseen_mass[bucket_of(visits)];
    /* At least 1/2, or many deterministic pairs would hide a few random ones. Shapes between 1/2
     * and 1 are slow to draw, and are rounded. */
    double count = visits * mass / (1 - mass);
    count = count < 0.75 ? 0.5 : fmax(count, 1);
    return (unseen_outcome){count, fmin(fitted->wide_mass * (visits + count) / count, 1), 1};
}

reward_doubt prior_reward(const prior *fitted, const relq_outcome *outcome)
{
    double n = outcome->count, own_degrees = fmax(n - 1, 0);
    if (!fitted->unseen) {
        /* Under 3 degrees t has no variance, and the moments of Q would mean nothing. */
        double variance = own_degrees > 0 ? outcome->reward_scatter / own_degrees : 0;
        return (reward_doubt){sqrt(variance / n), fmax(own_degrees, 3)};
    }
    /* Half a rare reward may be still to come, but no more than makes this outcome an average one.
     */
    double unseen = fmin(fitted->outlier_scatter / 2, n * fitted->reward_variance);
    double scatter =
        outcome->reward_scatter + fmax(POOLED_DEGREES * fitted->reward_variance, unseen);
    double degrees = own_degrees + POOLED_DEGREES;
    return (reward_doubt){sqrt(scatter / degrees / n), degrees};
}
