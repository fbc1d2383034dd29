/* For the pages of results that hold an analysis. */
#ifndef RELQ_REPORT_HTML_ANALYSIS_H
#define RELQ_REPORT_HTML_ANALYSIS_H

#include "report/html_page.h"

/* The maps, and what could not be tested. The subject's result is the analysis. */
relq_status html_verdict_figures(const html_subject *subject, json_t **figures, relq_error *error);

/* The same, with the advice and the coverage. */
relq_status html_analysis_figures(const html_subject *subject, json_t **figures, relq_error *error);

#endif
