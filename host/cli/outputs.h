/* A command's outputs: checked before the long work, and written whole or not at all after it. */
#ifndef RELQ_CLI_OUTPUTS_H
#define RELQ_CLI_OUTPUTS_H

#include "relq/output.h"

enum { MAX_OUTPUTS = 8 };

typedef relq_status output_writer(const void *result, FILE *stream, relq_error *error);

typedef struct {
    const char *option;
    output_writer *write;
    /* In place of `write`, for a binary file that the library commits itself. At most one. */
    relq_status (*save)(const void *result, const char *path, relq_error *error);
    const char *path; /* NULL if it was not asked for */
    relq_output *opened;
    bool direct; /* standard output, a pipe or a device */
} output;

typedef struct {
    output items[MAX_OUTPUTS];
    output_writer *write_text; /* to standard output, unless an item goes there */
    bool stdout_taken;
} output_set;

/* Ends the process if an output cannot be written, or would overwrite another or the input, which
 * may be NULL. It leaves no temporary file, so the long work may end in any way. */
void outputs_check(output_set *outputs, const char *input);

/* Ends the process if an output would overwrite a further input. */
void outputs_protect(const output_set *outputs, const char *input);

/* Ends the process if it cannot. */
void outputs_write(output_set *outputs, const void *result);

#endif
