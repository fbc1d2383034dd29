/* What can be said of counts without a device and without solving anything. */
#ifndef RELQ_INSPECT_H
#define RELQ_INSPECT_H

#include "relq/analysis.h"

typedef struct {
    double observations;      /* the sum of the counts */
    double episodes;          /* the sum of the starts */
    double possible_states;   /* combinations of the variables' values; may be infinite */
    uint32_t decision_states; /* in which something was tried */
    uint32_t open_states;     /* reached, but never left and not known to end the episode */
    uint32_t end_states;      /* never left, and entered only as an episode ends */
    uint32_t open_example;    /* an open state, or RELQ_NONE */
    uint32_t partial_states;  /* decision states in which some action is untried */
    uint64_t untried_pairs;   /* in decision states */
    /* Of the tried pairs; all 0 in a known model. */
    uint32_t pairs_seen_once;
    double least_visits, median_visits, most_visits;
} relq_coverage;

RELQ_API relq_status relq_counts_coverage(const relq_counts *counts, relq_coverage *coverage,
                                          relq_error *error);

typedef enum {
    RELQ_SCARCE_NOT,
    RELQ_SCARCE_SPARSE,    /* nearly all contexts hold one state: too few of the states were seen */
    RELQ_SCARCE_DETERMINED /* all do: the variables that are kept determine the ignored ones */
} relq_scarcity_cause;

/* Why the tests have next to nothing to compare, and what to try. Without a cause, ignore it. */
typedef struct {
    relq_scarcity_cause cause;
    uint32_t decision_states;
    double lone_contexts, all_contexts; /* summed over the tests whose variables vary */
    bool each_alone;                    /* every variable was tested, and each by itself */
    /* If sparse, variables few enough for the data to fill their states. If determined, a set that
     * has `suggested_contexts` contexts when ignored together. */
    bool suggested[RELQ_MAX_VARIABLES];
    uint32_t suggested_contexts;
} relq_scarcity;

/* Estimates for an analysis, in bytes. They leave out what the device's driver takes. */
typedef struct {
    double host;   /* beside a device with memory of its own */
    double device; /* the least on that device; larger batches take more where there is room */
    double cpu;    /* in all, where the device is this machine's processor */
} relq_memory;

/* Read-only to callers. It points into the counts, which must outlive it. */
typedef struct {
    const relq_counts *counts;
    relq_coverage coverage;
    const relq_test *tests; /* with their numbers of contexts, but no list of them or verdicts */
    size_t test_count;
    relq_scarcity scarcity;
    relq_memory memory;
} relq_inspection;

/* Of the settings, only `ignore` and `samples` matter. */
RELQ_API relq_status relq_inspect(const relq_counts *counts, const relq_analysis_settings *settings,
                                  relq_inspection **inspection, relq_error *error);
RELQ_API void relq_inspection_free(relq_inspection *inspection);

#endif
