#include "relq/base.h"

const char *relq_version(void)
{
    return RELQ_VERSION;
}
