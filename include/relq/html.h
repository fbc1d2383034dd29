/* Results as one HTML file that needs nothing else, not even a network. */
#ifndef RELQ_HTML_H
#define RELQ_HTML_H

#include "relq/abstract.h"
#include "relq/qtables.h"
#include "relq/report.h"
#include "relq/transfer.h"

/* Zeroed fields are the defaults, and any page accepts NULL in its place. */
typedef struct {
    const char *title;          /* what the data is called */
    const char *const *command; /* the words after "relq-gpu" that made the result */
    size_t command_count;
    const relq_text_settings *view; /* its `axes` and `show` choose the map that opens */
} relq_html_settings;

/* The answer, a map of each test's verdicts, the data's coverage and the settings. Its size is
 * bounded: where contexts are too many, neighbours share a cell, and the page says so. */
RELQ_API relq_status relq_report_html(const relq_analysis *analysis,
                                      const relq_html_settings *settings, FILE *stream,
                                      relq_error *error);

/* The rules and the reduced policy's cost, above the same. */
RELQ_API relq_status relq_report_reduction_html(const relq_reduction *reduction,
                                                const relq_html_settings *settings, FILE *stream,
                                                relq_error *error);

/* The steps saved, and the learning curves. */
RELQ_API relq_status relq_report_transfer_html(const relq_transfer_result *result,
                                               const relq_html_settings *settings, FILE *stream,
                                               relq_error *error);

/* The ranking and its course. */
RELQ_API relq_status relq_report_vrl_html(const relq_vrl *result,
                                          const relq_html_settings *settings, FILE *stream,
                                          relq_error *error);

/* The measures beside plain Q-learning's, and the values that each learned. */
RELQ_API relq_status relq_report_nrl_html(const relq_nrl *result,
                                          const relq_html_settings *settings, FILE *stream,
                                          relq_error *error);

/* The answer and the maps, as for an analysis. */
RELQ_API relq_status relq_report_qtest_html(const relq_qtest *result,
                                            const relq_html_settings *settings, FILE *stream,
                                            relq_error *error);

#endif
