/* relq_explore, with what host/transfer adds to it. */
#ifndef RELQ_LEARN_EXPLORE_H
#define RELQ_LEARN_EXPLORE_H

#include "learn/coverage.h"

relq_status explore_run(const relq_environment *environment, const relq_explore_settings *settings,
                        const coverage_extras *extras, relq_counts **counts,
                        relq_explore_summary *summary, relq_error *error);

/* The discount that the counts will record. */
double explore_gamma(const relq_environment *environment, const relq_explore_settings *settings);

#endif
