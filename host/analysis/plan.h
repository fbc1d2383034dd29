/* The posterior and the tests, as the arrays that the kernels read. */
#ifndef RELQ_ANALYSIS_PLAN_H
#define RELQ_ANALYSIS_PLAN_H

#include "analysis/contexts.h"
#include "solve/layout.h"

typedef struct {
    const void *data;
    size_t bytes;
} plan_array;

typedef struct {
    const problem *posed;
    layout laid;
    uint32_t *place;     /* [pair of the counts]: its number in the layout */
    pair_rivals *rivals; /* [pair of the layout] */
    uint32_t comparison_count, candidate_count, member_count;
    plan_array arrays[MODEL_ARRAYS];
    size_t model_bytes, tally_bytes;
    launch_record launch; /* the fields that every launch shares */
    arena upload; /* the arrays, the rivals and the slots: not needed once the device has them */
} plan;

/* Call plan_drop_upload whether or not it succeeds. */
relq_status plan_build(plan *planned, const problem *posed, const context_set *contexts,
                       arena *owner, relq_error *error);

void plan_drop_upload(plan *planned);
/* Makes `rivals` again. */
relq_status plan_rivals(plan *planned, arena *owner, relq_error *error);

#define PLAN_ARRAY(planned, id, items, count)                                                      \
    ((planned)->arrays[id] = (plan_array){items, (size_t)(count) * sizeof *(items)})

/* The part of plan_build that describes the draws. False when out of memory. */
bool plan_draws(plan *planned, arena *owner);
/* Its last part. A launch with starts tallies those in place of the pairs. */
void plan_launch(plan *planned);

#endif
