/* Tables with one row a transition. */
#ifndef RELQ_IO_TRANSITIONS_H
#define RELQ_IO_TRANSITIONS_H

#include "io/source.h"
#include "relq/io.h"

relq_status transitions_read(byte_source *source, const relq_read_settings *settings,
                             relq_counts **counts, relq_error *error);

#endif
