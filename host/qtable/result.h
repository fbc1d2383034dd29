/* What the results of the three methods have in common. */
#ifndef RELQ_QTABLE_RESULT_H
#define RELQ_QTABLE_RESULT_H

#include "base/memory.h"
#include "qtable/learning.h"

enum { MOST_QTABLE_WARNINGS = 4 };

/* The public results are views of this. */
typedef struct {
    union {
        relq_qsource source;
        relq_vrl vrl;
        relq_nrl nrl;
        relq_qtest qtest;
    };
    arena owner;
    relq_counts *model; /* of the environment, if there was one */
    const char *warnings[MOST_QTABLE_WARNINGS];
    double began;
} owned_result;

/* NULL when out of memory. */
owned_result *result_new(void);

void result_warn(owned_result *result, const char *warning);

/* Readies the device, and records which it is. */
relq_status result_use_device(owned_result *result, const table_set *set, relq_error *error);

/* Records the environment and the settings in force, and readies the device. */
relq_status result_use_environment(owned_result *result, const relq_environment *environment,
                                   learning_habits habits, const relq_learning *settings,
                                   const table_set *set, relq_error *error);

/* Stops the clock and returns the result; or after a failure, frees it and returns NULL. */
void *result_finish(owned_result *result, relq_status status);
void result_free(owned_result *result);

/* Of `count` numbers that lie `stride` apart. */
relq_spread spread_over(const double *numbers, uint32_t count, size_t stride);

#endif
