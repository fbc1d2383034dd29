/* The frame that all the HTML reports share: a command's text and JSON reports, data for its
 * figures, and the script and styles of page/ that draw them. */
#ifndef RELQ_REPORT_HTML_PAGE_H
#define RELQ_REPORT_HTML_PAGE_H

#include "relq/html.h"

#include <jansson.h>

typedef struct {
    const void *result;
    const relq_text_settings *view;
} html_subject;

typedef relq_status html_part(const html_subject *subject, FILE *stream, relq_error *error);

typedef struct {
    const char *name; /* of the script's renderer */
    html_part *text, *json;
    /* What the page needs beyond the JSON report, as an object. May be NULL. */
    relq_status (*figures)(const html_subject *subject, json_t **figures, relq_error *error);
} html_kind;

relq_status html_write(const html_kind *kind, const void *result,
                       const relq_html_settings *settings, FILE *stream, relq_error *error);

/* A width for text that the browser will wrap. */
enum { HTML_UNWRAPPED = 400 };

/* Adds what `part` writes to the figures, as a string. */
relq_status html_add_text(json_t **figures, const char *key, html_part *part,
                          const html_subject *subject, relq_error *error);

/* A user's text, made printable and short. For use within `figures`. */
json_t *html_label(const char *text);

#endif
