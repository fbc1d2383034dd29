/* The text report of verdicts, whichever method reached them. */
#ifndef RELQ_REPORT_TEXT_H
#define RELQ_REPORT_TEXT_H

#include "relq/report.h"
#include "report/phrase.h"

/* What the method says above the summary, and between that and the grids. */
typedef struct {
    void (*print_heading)(const page *out, const void *subject);
    void (*print_advice)(const page *out, const void *subject);
    const void *subject;
} text_frame;

relq_status text_of_verdicts(const relq_analysis *analysis, text_frame frame,
                             const relq_text_settings *settings, FILE *stream, relq_error *error);

#endif
