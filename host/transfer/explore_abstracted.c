#include "base/error.h"
#include "learn/explore.h"
#include "transfer/pools.h"

#include <stdlib.h>

typedef struct {
    relq_learned_policy policy;
    arena owner;
} owned_policy;

void relq_learned_policy_free(relq_learned_policy *policy)
{
    if (policy)
        arena_free(&((owned_policy *)policy)->owner);
    free(policy);
}

static relq_status keep_policy(const relq_environment *environment, grader *judge,
                               relq_learned_policy **policy, relq_error *error)
{
    owned_policy *kept = calloc(1, sizeof *kept);
    uint32_t *actions = kept ? ARENA_NEW(&kept->owner, uint32_t, environment->state_count) : NULL;
    *policy = (relq_learned_policy *)kept;
    if (!actions)
        return FAIL_MEMORY(error);
    for (uint32_t state = 0; state < environment->state_count; state++)
        actions[state] = judge->belief.policy[state];
    kept->policy = (relq_learned_policy){.actions = actions, .value = judge->value};
    return grader_optimal_value(environment, judge->truth.gamma, judge->truth.progress,
                                &kept->policy.optimal_value, error);
}

static relq_status check_settings(const relq_explore_settings *settings, double gamma,
                                  bool learner_needed, bool graded, relq_error *error)
{
    if (learner_needed && (settings->visits || settings->known_model))
        return FAIL(error, RELQ_BAD_SETTING,
                    "an abstraction and a policy belong to the learner, which visits and a known "
                    "model do not use");
    if (graded && !(gamma >= 0 && gamma <= RELQ_MAX_TRANSFER_GAMMA))
        return FAIL(error, RELQ_BAD_SETTING, "a policy needs a gamma from 0 to %g, not %g",
                    RELQ_MAX_TRANSFER_GAMMA, gamma);
    return RELQ_OK;
}

relq_status relq_explore_abstracted(const relq_environment *environment,
                                    const relq_abstraction *abstraction,
                                    const relq_explore_settings *settings, relq_counts **counts,
                                    relq_explore_summary *summary, relq_learned_policy **policy,
                                    relq_error *error)
{
    *counts = NULL;
    if (policy)
        *policy = NULL;
    double gamma = explore_gamma(environment, settings);
    TRY(check_settings(settings, gamma, abstraction || policy, policy, error));
    arena owner = {0};
    pools alike;
    grader judge = {0};
    coverage_extras extras = {abstraction ? &alike : NULL, policy ? &judge : NULL};
    relq_status status = RELQ_OK;
    if (abstraction)
        status =
            pools_build(environment, abstraction, RELQ_LEARNER_ABSTRACT, &alike, &owner, error);
    if (status == RELQ_OK && policy &&
        !grader_init(&judge, environment, gamma, &settings->progress))
        status = FAIL_MEMORY(error);
    if (status == RELQ_OK)
        status = explore_run(environment, settings, &extras, counts, summary, error);
    if (status == RELQ_OK && policy)
        status = keep_policy(environment, &judge, policy, error);
    if (status != RELQ_OK && policy) {
        relq_learned_policy_free(*policy);
        relq_counts_free(*counts);
        *policy = NULL;
        *counts = NULL;
    }
    grader_free(&judge);
    arena_free(&owner);
    return status;
}
