/* All that differs between relq-gpu (cluster_alone.c) and relq-gpu-mpi (host/mpi). */
#ifndef RELQ_CLI_CLUSTER_H
#define RELQ_CLI_CLUSTER_H

#include "relq/analysis.h"

/* Returns whether this process has a part in the command. Only `analyze` is shared out. */
bool cluster_join(int argc, char **argv);
void cluster_leave(void);
/* Ends this process and the others. */
_Noreturn void cluster_abort(int status);

relq_ranks cluster_ranks(void);

/* The user's choice, or else one that gives each rank of a node a device of its own. */
const char *cluster_device(const char *choice);

#endif
