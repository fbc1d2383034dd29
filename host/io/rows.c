#include "io/rows.h"

#include "base/error.h"

#include <csv.h>
#include <string.h>

enum { MAX_ROW_BYTES = 1 << 24, MAX_CELLS = 1 << 16 };

struct tokeniser {
    struct csv_parser parser;
    row_handler handler;
    void *user;
    relq_error *error;
    relq_status status;
    size_t line;       /* where the row in hand begins */
    size_t inner_ends; /* line ends within its quoted cells */
    bool after_return; /* the last row ended in CR, so an LF now ends no further line */
    bool notes_quotes, in_quotes;
    uint32_t count;
    size_t used;
    /* Sized to the limits: pages that no row reaches cost nothing. */
    table_cell cells[MAX_CELLS];
    bool quoted[MAX_CELLS];
    char text[MAX_ROW_BYTES];
};

tokeniser *tokeniser_new(void)
{
    tokeniser *rows = calloc(1, sizeof *rows);
    if (rows)
        rows->line = 1;
    return rows;
}

void tokeniser_start(tokeniser *rows, char delimiter, size_t line, row_handler handler, void *user,
                     relq_error *error)
{
    csv_free(&rows->parser);
    /* Strict, or a stray quote could swallow the rows after it. */
    csv_init(&rows->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    csv_set_blk_size(&rows->parser, 1 << 16);
    rows->handler = handler;
    rows->user = user;
    rows->error = error;
    rows->status = RELQ_OK;
    rows->line = line;
    rows->inner_ends = rows->used = rows->count = 0;
    rows->after_return = rows->in_quotes = false;
    rows->notes_quotes = true;
}

void tokeniser_note_quotes(tokeniser *rows, bool on)
{
    rows->notes_quotes = on;
}

static size_t count_line_ends(const char *text, size_t length, bool after_return)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += text[i] == '\r' || (text[i] == '\n' && !after_return);
        after_return = text[i] == '\r';
    }
    return count;
}

static void refuse(tokeniser *rows, const char *fault)
{
    if (rows->status == RELQ_OK)
        rows->status = FAIL(rows->error, RELQ_BAD_DATA, "line %zu, column %u: %s", rows->line,
                            rows->count + 1, fault);
}

static void refuse_long_row(tokeniser *rows)
{
    refuse(rows, "the row has over 65,536 cells or 16 MiB, or a quote is never closed");
}

static void take_cell(void *bytes, size_t length, void *user)
{
    tokeniser *rows = user;
    if (rows->count == MAX_CELLS || length >= MAX_ROW_BYTES - rows->used) {
        refuse_long_row(rows);
        return;
    }
    const char *text = bytes;
    char *copy = rows->text + rows->used;
    bool control = false;
    for (size_t i = 0; i < length; i++) {
        control |= (unsigned char)text[i] <= '\r';
        copy[i] = text[i];
    }
    copy[length] = '\0';
    if (control)
        rows->inner_ends += count_line_ends(copy, length, false);
    rows->quoted[rows->count] = rows->in_quotes;
    rows->in_quotes = false;
    rows->cells[rows->count++] = (table_cell){copy, length};
    rows->used += length + 1;
}

static void take_row(int ending, void *user)
{
    tokeniser *rows = user;
    if (rows->status == RELQ_OK && rows->used > rows->count)
        rows->status = rows->handler(
            rows->user, &(table_row){rows->cells, rows->count, rows->line, rows->quoted},
            rows->error);
    rows->line += rows->inner_ends + (ending != '\n' || !rows->after_return || rows->count);
    rows->after_return = ending == '\r';
    rows->inner_ends = rows->used = rows->count = 0;
}

static relq_status parse(tokeniser *rows, const char *text, size_t length)
{
    if (csv_parse(&rows->parser, text, length, take_cell, take_row, rows) < length) {
        if (csv_error(&rows->parser) != CSV_EPARSE)
            return FAIL_MEMORY(rows->error);
        refuse(rows, "a quote is misplaced or never closed; a cell that holds a quote must be "
                     "quoted, with the inner quote doubled");
    }
    if (csv_get_buffer_size(&rows->parser) > MAX_ROW_BYTES)
        refuse_long_row(rows);
    return rows->status;
}

/* libcsv does not say which cells were quoted. But strict text has quotes in those cells alone,
 * and a cell is handed over only after its last, so stopping behind each quote shows them. */
relq_status tokeniser_feed(tokeniser *rows, const char *text, size_t length)
{
    const char *end = text + length, *quote;
    while (rows->notes_quotes && (quote = memchr(text, '"', (size_t)(end - text)))) {
        TRY(parse(rows, text, (size_t)(quote + 1 - text)));
        rows->in_quotes = true;
        text = quote + 1;
    }
    return parse(rows, text, (size_t)(end - text));
}

relq_status tokeniser_finish(tokeniser *rows)
{
    if (csv_fini(&rows->parser, take_cell, take_row, rows) != 0)
        refuse(rows, "a quote is never closed");
    return rows->status;
}

size_t tokeniser_line_after(const tokeniser *rows, const char *text, size_t length)
{
    return rows->line + rows->inner_ends +
           count_line_ends(text, length, rows->after_return && !rows->count);
}

void tokeniser_free(tokeniser *rows)
{
    if (rows)
        csv_free(&rows->parser);
    free(rows);
}
