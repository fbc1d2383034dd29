/* A draw is keyed by its place in the layout. So a policy keeps the layout of the whole MDP, and
 * the pairs that it does not take are priced out of reach. */
#include "analysis/start_values.h"

#include "analysis/sampling.h"
#include "base/error.h"

/* In the kernels' units: far below any offset, yet finite when divided by the smallest share. */
#define BARRED (-1e13F)

double start_values_mean(const relq_counts *counts, const double *starts, const double *values)
{
    double sum = 0;
    for (uint32_t state = 0; state < counts->state_count; state++)
        sum += starts[state] * values[state];
    return sum;
}

/* An unseen outcome pays what its pair is worth under the policy. With the best policy's Q it would
 * be a way out of any loop. */
static bool plan_policy(plan *planned, const fixed_policy *policy)
{
    const problem *posed = planned->posed;
    const layout *laid = &planned->laid;
    float *td = ARENA_NEW(&planned->upload, float, laid->slot_count);
    if (!td)
        return false;
    for (uint32_t pair = 0; pair < laid->pair_count; pair++) {
        uint32_t origin = laid->pair_origin[pair];
        bool taken = origin == RELQ_NONE || policy->allowed[origin];
        for (uint32_t slot = laid->runs[pair].first; slot < laid->runs[pair + 1].first; slot++)
            td[slot] =
                taken ? (float)(layout_td(laid, &posed->sampled, policy->values, pair, slot, 0) /
                                posed->accuracy)
                      : BARRED;
    }
    PLAN_ARRAY(planned, MODEL_TD, td, laid->slot_count);
    return true;
}

static bool plan_starts(plan *planned, const double *starts)
{
    uint32_t states = planned->posed->counts->state_count, count = 0;
    start_record *records = ARENA_NEW(&planned->upload, start_record, states);
    if (!records)
        return false;
    for (uint32_t state = 0; state < states; state++)
        if (starts[state] > 0)
            records[count++] = (start_record){planned->laid.node_of[state], (float)starts[state]};
    planned->launch.start_count = count;
    PLAN_ARRAY(planned, MODEL_STARTS, records, count);
    return true;
}

static bool merges_states(const mdp *model)
{
    for (uint32_t state = 0; state < model->graph->counts->state_count; state++)
        if (model->leader[state] != state)
            return true;
    return false;
}

static relq_status sample(plan *planned, relq_device *device, const double *starts,
                          const fixed_policy *policy, double *sampled, arena *scratch,
                          relq_error *error)
{
    const problem *posed = planned->posed;
    if (!plan_draws(planned, scratch) || (policy && !plan_policy(planned, policy)) ||
        !plan_starts(planned, starts))
        return FAIL_MEMORY(error);
    plan_launch(planned);
    tallies tallied;
    TRY(sampling_run(planned, device, &tallied, scratch, error));
    double mean =
        start_values_mean(posed->counts, starts, policy ? policy->values : posed->mean.values);
    for (uint32_t at = 0; at < posed->settings.samples; at++)
        sampled[at] = mean + tallied.starts[at] * posed->accuracy;
    return RELQ_OK;
}

relq_status start_values_sample(const problem *posed, relq_device *device, const double *starts,
                                const fixed_policy *policy, double *sampled, relq_error *error)
{
    arena scratch = {0};
    problem own = *posed;
    plan planned = {.posed = &own};
    /* A merged node may leave by any of its states' pairs, which a fixed policy cannot. */
    bool built = !policy || !merges_states(&posed->sampled) ||
                 mdp_build(&own.sampled, &posed->graph, 1, policy->allowed, 0, &scratch);
    relq_status status = built ? sample(&planned, device, starts, policy, sampled, &scratch, error)
                               : FAIL_MEMORY(error);
    plan_drop_upload(&planned);
    arena_free(&scratch);
    return status;
}
