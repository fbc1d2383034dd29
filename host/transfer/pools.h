/* Which pairs of an environment an abstraction takes to behave alike. */
#ifndef RELQ_TRANSFER_POOLS_H
#define RELQ_TRANSFER_POOLS_H

#include "learn/sharing.h"
#include "relq/transfer.h"

/* Uses the parts of the abstraction that `kind` names. The array goes into `owner`. */
relq_status pools_build(const relq_environment *environment, const relq_abstraction *abstraction,
                        relq_learner_kind kind, pools *alike, arena *owner, relq_error *error);

#endif
