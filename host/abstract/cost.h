/* What a policy loses from the start states, over freshly sampled MDPs. */
#ifndef RELQ_ABSTRACT_COST_H
#define RELQ_ABSTRACT_COST_H

#include "abstract/policy.h"

/* Fills the study's `best_sampled`, `full_sampled` and `full_cost`. */
relq_status cost_prepare(study *work);

relq_status cost_measure(const study *work, const policy *chosen, relq_cost *cost);

#endif
