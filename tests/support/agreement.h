#ifndef RELQ_TESTS_AGREEMENT_H
#define RELQ_TESTS_AGREEMENT_H

#include "relq/analysis.h"

/* Analyzes the counts, and checks every Q's moments, score and p_irrelevant against the reference
 * on the same MDPs. Returns the solver's sweeps. */
double assert_matches_reference(const relq_counts *counts, const relq_analysis_settings *settings);

#endif
