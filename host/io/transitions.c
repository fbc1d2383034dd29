#include "io/transitions.h"

#include "base/error.h"
#include "io/columns.h"
#include "io/lookup.h"
#include "io/open_ends.h"
#include "io/probability_sums.h"
#include "io/table.h"

#include <math.h>

typedef struct {
    relq_open_ends open_ends;
    arena owner;
    column_plan plan;
    cell_reader cells;
    label_lookup lookup;
    probability_sums sums;
    arrivals arrived;
    relq_counts *counts;
} transition_reader;

static bool has(const transition_reader *reader, column_role role)
{
    return reader->plan.role[role] != RELQ_NONE;
}

static relq_status begin(void *user, const table_row *header, char delimiter, relq_error *error)
{
    transition_reader *reader = user;
    TRY(columns_plan(header, &reader->owner, &reader->plan, error));
    uint32_t count = reader->plan.variable_count;
    reader->cells = (cell_reader){.header = header, .delimiter = delimiter, .error = error};
    reader->lookup = (label_lookup){.cells = &reader->cells, .variable_count = count};
    return relq_builder_new(reader->plan.names, count, &reader->lookup.builder, error);
}

/* These two leave the value as it is where the table has no such column. */
static relq_status read_flag(transition_reader *reader, const table_row *row, column_role role,
                             bool *flag)
{
    return has(reader, role) ? cell_flag(&reader->cells, row, reader->plan.role[role], flag)
                             : RELQ_OK;
}

static relq_status read_number(transition_reader *reader, const table_row *row, column_role role,
                               double *value, int *digits)
{
    /* A probability may pass 1 by what its sum may. */
    static const struct {
        double low, high;
    } ranges[ROLE_TOTAL] = {[ROLE_REWARD] = {-RELQ_MAX_REWARD, RELQ_MAX_REWARD},
                            [ROLE_COUNT] = {0, RELQ_MAX_COUNT},
                            [ROLE_PROBABILITY] = {0, 1 + 1e-5}};
    if (!has(reader, role))
        return RELQ_OK;
    uint32_t column = reader->plan.role[role];
    TRY(cell_number(&reader->cells, row, column, value, digits));
    if (*value >= ranges[role].low && *value <= ranges[role].high)
        return RELQ_OK;
    return cell_blame(
        &reader->cells, row, column,
        FAIL(reader->cells.error, RELQ_BAD_DATA, "%.60s is %s; it must lie between %.3g and %.3g",
             row->cells[column].text, *value < 0 && role != ROLE_REWARD ? "negative" : "too large",
             ranges[role].low, ranges[role].high));
}

static relq_status take_row(void *user, const table_row *row, relq_error *error)
{
    transition_reader *reader = user;
    const column_plan *plan = &reader->plan;
    relq_outcome outcome = {.count = 1};
    uint32_t state, action;
    bool truncated = false;
    int digits = 0;
    TRY(lookup_state(&reader->lookup, row, plan->state, false, &state));
    TRY(lookup_action(&reader->lookup, row, plan->role[ROLE_ACTION], &action));
    TRY(read_number(reader, row, ROLE_REWARD, &outcome.reward_mean, NULL));
    TRY(read_flag(reader, row, ROLE_TERMINATED, &outcome.terminated));
    TRY(read_flag(reader, row, ROLE_TRUNCATED, &truncated));
    TRY(read_number(reader, row, ROLE_COUNT, &outcome.count, NULL));
    TRY(read_number(reader, row, ROLE_PROBABILITY, &outcome.count, &digits));
    TRY(lookup_state(&reader->lookup, row, plan->next, outcome.terminated, &outcome.next));

    if (has(reader, ROLE_PROBABILITY))
        TRY(sums_add(&reader->sums, plan, row,
                     (written_probability){state, action, outcome.count, digits}, error));
    if (!has(reader, ROLE_TERMINATED) && outcome.count > 0)
        TRY(arrivals_add(&reader->arrived, outcome.next, row->line, truncated, error));
    relq_status status = relq_builder_add(reader->lookup.builder, state, action, &outcome, error);
    if (status == RELQ_BAD_DATA)
        error_prefix(error, "line %zu: ", row->line);
    return status;
}

static relq_status end(void *user, relq_error *error)
{
    transition_reader *reader = user;
    TRY(cells_check_marks(&reader->cells));
    TRY(sums_check(&reader->sums, error));
    TRY(relq_builder_finish(reader->lookup.builder, NAN, has(reader, ROLE_PROBABILITY),
                            &reader->counts, error));
    if (has(reader, ROLE_TERMINATED))
        return RELQ_OK;
    return open_ends_settle(&reader->arrived, &reader->lookup, reader->open_ends, reader->counts,
                            error);
}

relq_status transitions_read(byte_source *source, const relq_read_settings *settings,
                             relq_counts **counts, relq_error *error)
{
    transition_reader reader = {.open_ends = settings->open_ends};
    table_visitor visitor = {columns_score, begin, take_row, end, &reader};
    relq_status status = table_read(source, settings->encoding, &visitor, error);
    if (status == RELQ_OK)
        *counts = reader.counts;
    else
        relq_counts_free(reader.counts);
    arrivals_free(&reader.arrived);
    sums_free(&reader.sums);
    relq_builder_free(reader.lookup.builder);
    lookup_free(&reader.lookup);
    cells_free(&reader.cells);
    arena_free(&reader.owner);
    return status;
}
