#include "cluster.h"

#include <unistd.h>

bool cluster_join(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return true;
}

void cluster_leave(void)
{
}

void cluster_abort(int status)
{
    _exit(status);
}

relq_ranks cluster_ranks(void)
{
    return (relq_ranks){0};
}

const char *cluster_device(const char *choice)
{
    return choice;
}
