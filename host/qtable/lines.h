/* The mean variance along lines through the tables on a device. NaN where there is no line. */
#ifndef RELQ_QTABLE_LINES_H
#define RELQ_QTABLE_LINES_H

#include "base/groups.h"
#include "qtable/tables.h"

/* Says what the calls below measure, and ranks the actions if that is asked. Call it again after
 * the tables have changed. */
relq_status lines_prepare(table_set *set, bool weighted, bool ranks, relq_error *error);

/* A line is one action in the states of one group. Fills `variances[table]`. */
relq_status lines_listed(table_set *set, const groups *states, double *variances,
                         relq_error *error);

/* Along the middle index, with all the tables taken as one array [outer][length][inner]. */
relq_status lines_strided(table_set *set, uint32_t outer, uint32_t length, uint32_t inner,
                          double *variance, relq_error *error);

#endif
