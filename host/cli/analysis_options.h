/* The options of the commands that run an analysis. */
#ifndef RELQ_CLI_ANALYSIS_OPTIONS_H
#define RELQ_CLI_ANALYSIS_OPTIONS_H

#include "options.h"
#include "relq/analysis.h"

option_group analysis_options(relq_analysis_settings *settings, word_list *ignore,
                              const char **device);

#endif
