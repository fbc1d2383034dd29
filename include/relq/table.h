/* Tables that the caller holds in memory, column by column. */
#ifndef RELQ_TABLE_H
#define RELQ_TABLE_H

#include "relq/io.h"

typedef enum {
    RELQ_COLUMN_INT64,
    RELQ_COLUMN_DOUBLE, /* NaN is a missing value */
    RELQ_COLUMN_FLOAT,  /* likewise; 0.1f is taken for 0.1 */
    RELQ_COLUMN_TEXT    /* int64_t indices into `texts`; a negative one is a missing value */
} relq_column_type;

typedef struct {
    const char *name;
    relq_column_type type;
    const void *values;  /* [row] */
    const bool *missing; /* [row]; may be NULL */
    const char *const *texts;
    size_t text_count;
} relq_column;

/* Messages call the header line 0, and the first row line 1. */
typedef struct {
    const char *name; /* stands for the table in messages */
    const relq_column *columns;
    size_t column_count, row_count;
} relq_table;

/* Gives what relq_counts_read gives for the same table as CSV. `settings` may be NULL. */
RELQ_API relq_status relq_counts_from_table(const relq_table *table,
                                            const relq_read_settings *settings,
                                            relq_counts **counts, relq_error *error);

#endif
