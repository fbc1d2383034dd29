/* Writing CSV: quoted where needed, numbers that read back exactly, text that stays text. */
#ifndef RELQ_REPORT_CSV_WRITER_H
#define RELQ_REPORT_CSV_WRITER_H

#include "relq/counts.h"

#include <locale.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    const relq_progress *progress;
    uint64_t rows, expected_rows;
    bool row_started;
    locale_t locale_before;
} csv_writer;

/* Locks the stream and sets the thread's locale until csv_end. `progress` may be NULL. */
csv_writer csv_begin(FILE *stream, uint64_t expected_rows, const relq_progress *progress);
/* Returns `status`, or if that is fine, whether everything was written. */
relq_status csv_end(csv_writer *table, relq_status status, relq_error *error);

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. So does such text
 * after apostrophes of its own, which lets a reader undo it. */
void csv_text(csv_writer *table, const char *text);
/* The same; `quoted` adds quotes that CSV itself does not need. */
void csv_field(csv_writer *table, const char *text, bool quoted);
/* NaN leaves the field empty. */
void csv_number(csv_writer *table, double number);
/* One field a variable, empty where `omitted`, which may be NULL. */
void csv_state(csv_writer *table, const relq_counts *counts, uint32_t state, const bool *omitted);
/* Now and then reports progress, and stops at a failed write. */
relq_status csv_end_row(csv_writer *table, relq_error *error);

/* The header: `columns` up to their NULL, with the variables after the first `leading` of them. A
 * variable named like one of the columns gets "state_" in front, until its name is its own. */
relq_status csv_header(csv_writer *table, const relq_counts *counts, const char *const *columns,
                       size_t leading, relq_error *error);

#endif
