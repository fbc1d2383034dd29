/* How every command reads its data. */
#ifndef RELQ_CLI_READING_H
#define RELQ_CLI_READING_H

#include "options.h"
#include "relq/io.h"

/* Sets the defaults, and returns the options that change them. */
option_group reading_options(relq_read_settings *settings);

/* Ends the process if it cannot. */
relq_counts *reading_load(const char *path, const relq_read_settings *settings);

#endif
