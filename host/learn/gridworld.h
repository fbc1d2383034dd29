#ifndef RELQ_LEARN_GRIDWORLD_H
#define RELQ_LEARN_GRIDWORLD_H

#include "relq/explore.h"

bool environment_is_gridworld(const relq_environment *environment);

#endif
