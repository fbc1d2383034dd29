/* A pair's pool is named by its action and its state, less the variables that the policy's rules
 * or the action's first effect rule ignore there. */
#include "transfer/pools.h"

#include "base/error.h"

#include <string.h>

typedef struct {
    const relq_environment *environment;
    relq_abstraction usable; /* the rules that carry over */
    groups effects;          /* those that do, by the environment's action */
    uint32_t *places;        /* [the abstraction's variable]: the environment's */
    const char **labels;     /* of one state */
    bool *ignored, *applied;
    uint32_t *key;
    interner keys;
    arena owner;
} pooling;

/* What was found for row 2 of 5 says nothing of row 2 of 15. */
static bool resized(const pooling *work, uint32_t variable)
{
    const uint32_t *before = work->usable.label_counts;
    return before &&
           before[variable] != work->environment->variables[work->places[variable]].label_count;
}

static bool reads_resized(const pooling *work, const relq_rule *rule)
{
    for (uint32_t c = 0; c < rule->condition_count; c++)
        if (resized(work, rule->conditions[c].variable))
            return true;
    return false;
}

/* A variable that the policy needs somewhere may be needed for its new labels anywhere. */
static bool rule_carries_over(const pooling *work, const relq_rule *rule)
{
    for (uint32_t v = 0; v < work->usable.variable_count && rule->condition_count; v++)
        if (rule->ignored[v] && resized(work, v))
            return false;
    return !reads_resized(work, rule);
}

static uint32_t find_action(const relq_variable *actions, const char *label)
{
    for (uint32_t action = 0; action < actions->label_count; action++)
        if (strcmp(actions->labels[action], label) == 0)
            return action;
    return RELQ_NONE;
}

static relq_status choose_rules(pooling *work, relq_learner_kind kind, relq_error *error)
{
    const relq_environment *environment = work->environment;
    const relq_abstraction all = work->usable;
    const char **names = ARENA_NEW(&work->owner, const char *, environment->variable_count);
    relq_rule *rules = ARENA_NEW(&work->owner, relq_rule, all.rule_count);
    uint32_t *action_of = ARENA_NEW(&work->owner, uint32_t, all.effect_count);
    if (work->owner.failed)
        return FAIL_MEMORY(error);
    for (uint32_t v = 0; v < environment->variable_count; v++)
        names[v] = environment->variables[v].name;
    TRY(relq_abstraction_match(&all, names, environment->variable_count, work->places, error));
    work->usable.rules = rules;
    work->usable.rule_count = 0;
    for (uint32_t r = 0; r < all.rule_count && kind != RELQ_LEARNER_EFFECTS; r++)
        if (rule_carries_over(work, &all.rules[r]))
            rules[work->usable.rule_count++] = all.rules[r];
    for (uint32_t e = 0; e < all.effect_count; e++)
        action_of[e] = kind == RELQ_LEARNER_RULES || reads_resized(work, &all.effects[e].rule)
                           ? RELQ_NONE
                           : find_action(&environment->actions, all.effects[e].action);
    return groups_build(&work->effects, &work->owner, action_of, all.effect_count,
                        environment->actions.label_count)
               ? RELQ_OK
               : FAIL_MEMORY(error);
}

static uint32_t first_effect(const pooling *work, uint32_t action)
{
    FOR_MEMBERS (effect, &work->effects, action)
        if (relq_rule_holds(&work->usable.effects[*effect].rule, work->labels))
            return *effect;
    return RELQ_NONE;
}

static bool pool_state(pooling *work, uint32_t state, uint32_t *of_pair)
{
    const relq_environment *environment = work->environment;
    const uint32_t *values = environment_state(environment, state);
    uint32_t variables = environment->variable_count;
    for (uint32_t v = 0; v < work->usable.variable_count; v++)
        work->labels[v] = environment->variables[work->places[v]].labels[values[work->places[v]]];
    relq_abstraction_apply(&work->usable, work->labels, work->ignored, work->applied);
    for (uint32_t action = 0; action < environment->actions.label_count; action++) {
        uint32_t effect = first_effect(work, action);
        memcpy(work->key, values, variables * sizeof *values);
        work->key[variables] = action;
        work->key[variables + 1] = effect;
        for (uint32_t v = 0; v < work->usable.variable_count; v++)
            if (work->ignored[v] ||
                (effect != RELQ_NONE && work->usable.effects[effect].rule.ignored[v]))
                work->key[work->places[v]] = RELQ_NONE;
        of_pair[action] = interner_add(&work->keys, work->key, work->keys.key_size);
        if (of_pair[action] == RELQ_NONE)
            return false;
    }
    return true;
}

relq_status pools_build(const relq_environment *environment, const relq_abstraction *abstraction,
                        relq_learner_kind kind, pools *alike, arena *owner, relq_error *error)
{
    size_t key_words = environment->variable_count + 2U, actions = environment->actions.label_count;
    pooling work = {environment, *abstraction, .keys = {.key_size = key_words * sizeof(uint32_t)}};
    work.places = ARENA_NEW(&work.owner, uint32_t, abstraction->variable_count);
    work.labels = ARENA_NEW(&work.owner, const char *, abstraction->variable_count);
    work.ignored = ARENA_NEW(&work.owner, bool, abstraction->variable_count);
    work.applied = ARENA_NEW(&work.owner, bool, abstraction->rule_count);
    work.key = ARENA_NEW(&work.owner, uint32_t, key_words);
    alike->of_pair = ARENA_NEW(owner, uint32_t, environment->state_count * actions);
    relq_status status = alike->of_pair ? choose_rules(&work, kind, error) : FAIL_MEMORY(error);
    for (uint32_t state = 0; state < environment->state_count && status == RELQ_OK; state++)
        if (!pool_state(&work, state, alike->of_pair + state * actions))
            status = FAIL_MEMORY(error);
    alike->count = work.keys.count;
    interner_free(&work.keys);
    arena_free(&work.owner);
    return status;
}
