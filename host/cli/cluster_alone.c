#include "cluster.h"

bool cluster_join(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return true;
}

void cluster_leave(void)
{
}

relq_ranks cluster_ranks(void)
{
    return (relq_ranks){0};
}

const char *cluster_device(const char *choice)
{
    return choice;
}
