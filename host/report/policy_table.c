/* The reduced policy as CSV. */
#include "base/error.h"
#include "relq/abstract.h"
#include "report/csv_writer.h"

#include <stdlib.h>

/* The names joined by "+", for free(); NULL when out of memory. */
static char *join_names(const relq_counts *counts, const bool *ignored)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    for (uint32_t v = 0; v < counts->variable_count; v++)
        if (ignored[v])
            fprintf(stream, "%s%s", ftell(stream) ? "+" : "", counts->variables[v].name);
    fclose(stream);
    return text;
}

static relq_status write_rows(csv_writer *table, const relq_reduction *reduction, char **names,
                              relq_error *error)
{
    static const char *const columns[] = {"action", "ignored", "states", NULL};
    const relq_counts *counts = reduction->analysis->counts;
    TRY(csv_header(table, counts, columns, 0, error));
    for (uint32_t at = 0; at < reduction->policy_rows; at++) {
        const relq_policy_row *row = &reduction->policy[at];
        if (at == 0 || row->ignored != row[-1].ignored) {
            free(*names);
            *names = join_names(counts, row->ignored);
        }
        if (!*names)
            return FAIL_MEMORY(error);
        csv_state(table, counts, row->state, row->ignored);
        csv_text(table, counts->actions.labels[row->action]);
        csv_text(table, *names);
        csv_number(table, row->state_count);
        TRY(csv_end_row(table, error));
    }
    return RELQ_OK;
}

relq_status relq_report_policy(const relq_reduction *reduction, const relq_progress *progress,
                               FILE *stream, relq_error *error)
{
    char *names = NULL;
    csv_writer table = csv_begin(stream, reduction->policy_rows, progress);
    relq_status status = write_rows(&table, reduction, &names, error);
    free(names);
    return csv_end(&table, status, error);
}
