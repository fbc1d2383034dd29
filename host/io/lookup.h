/* From cells to a builder's states and actions. Each spelling is worked out once, so that a row
 * costs one hash for a state, however many variables it has. */
#ifndef RELQ_IO_LOOKUP_H
#define RELQ_IO_LOOKUP_H

#include "io/cells.h"
#include "relq/counts.h"

typedef struct {
    interner spellings;
    uint32_t *meanings; /* [spelling] */
    size_t capacity;
} spelling_cache;

/* Starts with its first three fields set, and the others zero. */
typedef struct {
    relq_builder *builder;
    cell_reader *cells;
    uint32_t variable_count;
    spelling_cache states, actions;
    spelling_cache last_states; /* those that may be absent */
    char *key;
    uint32_t *labels;
    size_t key_capacity, label_capacity;
} label_lookup;

/* `columns` holds one column for each variable. Where `may_be_absent`, a missing value gives
 * RELQ_NONE and not an error. */
relq_status lookup_state(label_lookup *lookup, const table_row *row, const uint32_t *columns,
                         bool may_be_absent, uint32_t *state);

relq_status lookup_action(label_lookup *lookup, const table_row *row, uint32_t column,
                          uint32_t *action);

/* The builder's number for a state of the counts that it finished. */
relq_status lookup_finished_state(label_lookup *lookup, const relq_counts *counts,
                                  uint32_t finished, uint32_t *state);

/* Leaves the builder and the cell reader. */
void lookup_free(label_lookup *lookup);

#endif
