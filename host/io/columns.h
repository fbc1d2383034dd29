/* The part that each column of a table of transitions plays, from its name. */
#ifndef RELQ_IO_COLUMNS_H
#define RELQ_IO_COLUMNS_H

#include "base/memory.h"
#include "io/rows.h"

typedef enum {
    ROLE_ACTION,
    ROLE_REWARD,
    ROLE_TERMINATED,
    ROLE_TRUNCATED,
    ROLE_COUNT,
    ROLE_PROBABILITY,
    ROLE_SCATTER,
    ROLE_STARTS,
    ROLE_GAMMA,
    ROLE_TOTAL
} column_role;

typedef struct {
    uint32_t role[ROLE_TOTAL]; /* a column, or RELQ_NONE */
    uint32_t variable_count;
    const char **names;     /* [variable] */
    uint32_t *state, *next; /* [variable]: a column */
} column_plan;

/* A header_score. */
unsigned columns_score(const table_row *row);

/* Refuses a header that lacks a column, or has one that it would be wrong to pass over. */
relq_status columns_plan(const table_row *header, arena *owner, column_plan *plan,
                         relq_error *error);

#endif
