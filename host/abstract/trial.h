/* Whether an abstraction stands: by its contexts' verdicts, and then by its policy's cost. */
#ifndef RELQ_ABSTRACT_TRIAL_H
#define RELQ_ABSTRACT_TRIAL_H

#include "abstract/policy.h"
#include "abstract/support.h"

typedef struct {
    relq_drop outcome;
    relq_cover cover; /* of the last rule */
    relq_cost cost;   /* only if it stands */
    uint32_t classes;
} trial;

static inline bool drop_allowed(relq_drop drop)
{
    return drop == RELQ_DROP_IRRELEVANT || drop == RELQ_DROP_DETERMINED;
}

static inline relq_abstraction trial_abstraction(const study *work, const relq_rule *rules,
                                                 uint32_t count)
{
    return (relq_abstraction){.variables = work->names,
                              .variable_count = work->counts->variable_count,
                              .rules = rules,
                              .rule_count = count};
}

/* Tries the last of the rules on top of the others. `known` holds the verdicts of the contexts in
 * which the last rule applies; with NULL they are found by a further analysis. */
relq_status trial_run(const study *work, const relq_rule *rules, uint32_t count,
                      const relq_test *known, trial *tried);

/* As trial_run with no verdicts. A last rule that leaves as many `classes` as the others did is
 * determined by them, and nothing more is found out about it. */
relq_status trial_join(const study *work, const relq_rule *rules, uint32_t count, uint32_t classes,
                       trial *tried);

/* Of one context of `parts`. */
support trial_support(const study *work, const partition *parts, const relq_test *test,
                      uint32_t context);

#endif
