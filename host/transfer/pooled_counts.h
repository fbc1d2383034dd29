/* Counts in which each pair also has the steps of those whose effect is the same. */
#ifndef RELQ_TRANSFER_POOLED_COUNTS_H
#define RELQ_TRANSFER_POOLED_COUNTS_H

#include "relq/abstract.h"

/* Only the abstraction's effects are used. The work grows with the square of a pool's size. */
relq_status pooled_counts_build(const relq_counts *counts, const relq_abstraction *abstraction,
                                relq_counts **pooled, relq_error *error);

#endif
