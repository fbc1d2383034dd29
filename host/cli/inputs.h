/* The several inputs of an import: keeping them safe from its outputs, and merging them. */
#ifndef RELQ_CLI_INPUTS_H
#define RELQ_CLI_INPUTS_H

#include "options.h"
#include "relq/io.h"

/* Ends the process if an input is given twice, or an output would overwrite one. `json` may be
 * NULL. `store` may be an input that is a counts file: then other imports into it wait until this
 * process ends, so that none loses what another adds. */
void inputs_guard(const word_list *inputs, const char *store, const char *json);

/* `gamma` is as for relq_merger_new. Ends the process if it cannot. */
relq_counts *inputs_merge(const word_list *inputs, const char *store,
                          const relq_read_settings *settings, double gamma);

#endif
