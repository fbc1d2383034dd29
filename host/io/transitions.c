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
    double gamma;
    relq_counts *counts;
} transition_reader;

static bool has(const transition_reader *reader, column_role role)
{
    return reader->plan.role[role] != RELQ_NONE;
}

static relq_status begin(void *user, const table_row *header, char delimiter, bool *wants_quotes,
                         relq_error *error)
{
    transition_reader *reader = user;
    TRY(columns_plan(header, &reader->owner, &reader->plan, error));
    uint32_t count = reader->plan.variable_count;
    *wants_quotes = has(reader, ROLE_SCATTER);
    reader->cells = (cell_reader){
        .header = header, .delimiter = delimiter, .export = *wants_quotes, .error = error};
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
                            [ROLE_PROBABILITY] = {0, 1 + 1e-5},
                            [ROLE_SCATTER] = {0, INFINITY},
                            [ROLE_STARTS] = {0, RELQ_MAX_COUNT},
                            [ROLE_GAMMA] = {0, 1}};
    if (!has(reader, role))
        return RELQ_OK;
    uint32_t column = reader->plan.role[role];
    if (role >= ROLE_SCATTER && cell_is_missing(row->cells[column], false))
        return RELQ_OK;
    TRY(cell_number(&reader->cells, row, column, value, digits));
    if (*value >= ranges[role].low && *value <= ranges[role].high)
        return RELQ_OK;
    return cell_blame(
        &reader->cells, row, column,
        FAIL(reader->cells.error, RELQ_BAD_DATA, "%.60s is %s; it must lie between %.3g and %.3g",
             row->cells[column].text, *value < 0 && role != ROLE_REWARD ? "negative" : "too large",
             ranges[role].low, ranges[role].high));
}

static relq_status read_export(transition_reader *reader, const table_row *row, uint32_t state,
                               relq_outcome *outcome)
{
    relq_error *error = reader->cells.error;
    double starts = 0, gamma = reader->gamma;
    TRY(read_number(reader, row, ROLE_SCATTER, &outcome->reward_scatter, NULL));
    TRY(read_number(reader, row, ROLE_STARTS, &starts, NULL));
    TRY(read_number(reader, row, ROLE_GAMMA, &gamma, NULL));
    if (!isnan(reader->gamma) && gamma != reader->gamma)
        return cell_blame(&reader->cells, row, reader->plan.role[ROLE_GAMMA],
                          FAIL(error, RELQ_BAD_DATA, "earlier rows have %g", reader->gamma));
    reader->gamma = gamma;
    return relq_builder_start(reader->lookup.builder, state, starts, error);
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
    TRY(read_number(reader, row, ROLE_COUNT, &outcome.count, NULL));
    TRY(read_number(reader, row, ROLE_PROBABILITY, &outcome.count, &digits));
    if (reader->cells.export) {
        TRY(read_export(reader, row, state, &outcome));
        if (outcome.count == 0 && !row->cells[plan->role[ROLE_ACTION]].length)
            return RELQ_OK;
    }
    TRY(lookup_action(&reader->lookup, row, plan->role[ROLE_ACTION], &action));
    TRY(read_number(reader, row, ROLE_REWARD, &outcome.reward_mean, NULL));
    TRY(read_flag(reader, row, ROLE_TERMINATED, &outcome.terminated));
    TRY(read_flag(reader, row, ROLE_TRUNCATED, &truncated));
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
    TRY(relq_builder_finish(reader->lookup.builder, reader->gamma, has(reader, ROLE_PROBABILITY),
                            &reader->counts, error));
    if (has(reader, ROLE_TERMINATED))
        return RELQ_OK;
    return open_ends_settle(&reader->arrived, &reader->lookup, reader->open_ends, reader->counts,
                            error);
}

relq_status transitions_read(byte_source *source, const relq_read_settings *settings,
                             relq_counts **counts, relq_error *error)
{
    transition_reader reader = {.open_ends = settings->open_ends, .gamma = NAN};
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
