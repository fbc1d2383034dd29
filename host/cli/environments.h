/* The environment that a command's operand names: taxi, gridworld, or data used as a simulator. */
#ifndef RELQ_CLI_ENVIRONMENTS_H
#define RELQ_CLI_ENVIRONMENTS_H

#include "options.h"
#include "relq/explore.h"

typedef struct {
    bool taxi, fickle;
    uint32_t size; /* 0 for data */
    uint64_t map_seed;
    relq_goal goal;
    relq_extra extra;
    bool map_seed_given, goal_given;
} environment_choice;

/* Sets the defaults, and returns the options that change them. */
option_group environment_options(environment_choice *choice);

/* Completes the choice. Ends the process if an option does not suit the operand. */
bool environment_is_file(environment_choice *choice, const char *operand);

/* `data` is NULL unless the operand is a file. Ends the process if it cannot. */
relq_environment *environment_open(const environment_choice *choice, const relq_counts *data);

#endif
