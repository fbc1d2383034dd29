/* Reading and writing counts: the counts file, and tables. */
#ifndef RELQ_IO_H
#define RELQ_IO_H

#include "relq/counts.h"

/* What a state that is entered but never left means, in a table with no `terminated` column. */
typedef enum {
    RELQ_OPEN_ENDS_ASK = 0,  /* refuse the table, naming such a state */
    RELQ_OPEN_ENDS_TERMINAL, /* the episode ends on entering it */
    RELQ_OPEN_ENDS_UNKNOWN   /* the data stops there, and its value is not known */
} relq_open_ends;

/* How to read a table. Zeroed fields are the defaults. */
typedef struct {
    relq_open_ends open_ends;
    const char *encoding; /* a name that iconv knows; NULL is UTF-8 */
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
