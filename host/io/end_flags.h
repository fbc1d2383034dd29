/* How a step ends its episode, from the terminated, truncated and done columns. */
#ifndef RELQ_IO_END_FLAGS_H
#define RELQ_IO_END_FLAGS_H

#include "io/cells.h"
#include "io/columns.h"

typedef struct {
    bool terminated, truncated;
} step_end;

typedef struct {
    cell_reader *cells;
    const column_plan *plan;
    bool done_alone; /* nothing in the table tells a time limit from a real end */
    uint32_t time_limit;
    size_t done_and_cut, cut_not_done;    /* the first such lines, or 0 */
    size_t longest, at_longest, episodes; /* of those that are done */
} end_reader;

relq_status ends_begin(end_reader *reader, cell_reader *cells, const column_plan *plan,
                       uint32_t time_limit);

/* Where `may_be_absent`, a missing flag is false. */
relq_status ends_read(end_reader *reader, const table_row *row, bool may_be_absent, step_end *end);

/* Applies the time limit to the step that makes an episode `length` steps long. */
relq_status ends_measure(end_reader *reader, size_t length, size_t line, step_end *end);

/* After the last row: refuses a `done` that seems to mark a time limit too. */
relq_status ends_check(const end_reader *reader);

#endif
