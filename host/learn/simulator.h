#ifndef RELQ_LEARN_SIMULATOR_H
#define RELQ_LEARN_SIMULATOR_H

#include "relq/explore.h"

/* The counts that a simulator was made from; NULL for any other environment. */
const relq_counts *simulator_data(const relq_environment *environment);

#endif
