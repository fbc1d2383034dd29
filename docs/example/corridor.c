/* A corridor of three cells with a reward at its right end, and a lamp that changes nothing. */
#include <relq/relq.h>

#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 3, ROWS = CELLS * 2 * 2 };

static relq_status make_counts(relq_counts **counts, relq_error *error)
{
    static const char *const moves[] = {"left", "right"};
    int64_t cell[ROWS], lamp[ROWS], move[ROWS], next_cell[ROWS], ended[ROWS], count[ROWS];
    for (int row = 0; row < ROWS; row++) {
        cell[row] = row / 4;
        lamp[row] = row / 2 % 2;
        move[row] = row % 2;
        next_cell[row] = move[row] ? cell[row] + 1 : cell[row] - (cell[row] > 0);
        ended[row] = next_cell[row] == CELLS;
        count[row] = 500;
    }
    const relq_column columns[] = {
        {"cell", RELQ_COLUMN_INT64, .values = cell},
        {"lamp", RELQ_COLUMN_INT64, .values = lamp},
        {"action", RELQ_COLUMN_TEXT, .values = move, .texts = moves, .text_count = 2},
        {"next_cell", RELQ_COLUMN_INT64, .values = next_cell},
        {"next_lamp", RELQ_COLUMN_INT64, .values = lamp},
        {"reward", RELQ_COLUMN_INT64, .values = ended},
        {"terminated", RELQ_COLUMN_INT64, .values = ended},
        {"count", RELQ_COLUMN_INT64, .values = count}};
    const relq_table table = {"corridor", columns, sizeof columns / sizeof *columns, ROWS};
    return relq_counts_from_table(&table, NULL, counts, error);
}

static void print_irrelevant(const relq_counts *counts, const relq_test *test)
{
    for (uint32_t c = 0; c < test->context_count; c++) {
        const relq_context *context = &test->contexts[c];
        if (context->verdict != RELQ_IRRELEVANT)
            continue;
        uint32_t cell = counts->state_values[(size_t)context->state * counts->variable_count];
        printf("cell %s: ignore %s, go %s\n", counts->variables[0].labels[cell], test->name,
               counts->actions.labels[context->action]);
    }
}

int main(void)
{
    relq_error error;
    relq_device *device = NULL;
    relq_counts *counts = NULL;
    relq_analysis *analysis = NULL;
    relq_analysis_settings settings = relq_analysis_defaults();
    settings.gamma = 0.9;
    settings.ignore = (const char *[]){"lamp"};
    settings.ignore_count = 1;

    bool done = relq_device_open(NULL, &device, &error) == RELQ_OK &&
                make_counts(&counts, &error) == RELQ_OK &&
                relq_analyze(counts, device, &settings, &analysis, &error) == RELQ_OK;
    if (done)
        print_irrelevant(counts, &analysis->tests[0]);
    else
        fprintf(stderr, "%s\n", error.message);

    relq_analysis_free(analysis);
    relq_counts_free(counts);
    relq_device_close(device);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
