/* Reading and writing counts: the counts file, and tables. */
#ifndef RELQ_IO_H
#define RELQ_IO_H

#include "relq/counts.h"

/* How to read a table. Zeroed fields are the defaults. */
typedef struct {
    relq_progress progress;
} relq_read_settings;

/* Reads a counts file or a table, whichever `path` holds; "-" is standard input. `settings` may
 * be NULL. */
RELQ_API relq_status relq_counts_read(const char *path, const relq_read_settings *settings,
                                      relq_counts **counts, relq_error *error);

/* Writes a counts file, whole or not at all. */
RELQ_API relq_status relq_counts_write(const relq_counts *counts, const char *path,
                                       relq_error *error);

#endif
