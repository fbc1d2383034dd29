#include "report/html_page.h"

#include "report/json_parts.h"
#include "report/phrase.h"
#include "report/stream.h"

#include <stdlib.h>

enum { MAX_LABEL_WIDTH = 80, FIGURE_DIGITS = 6 };

extern const char page_script[], page_styles[];

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>relq-gpu</title>\n";

json_t *html_label(const char *text)
{
    return json_string(phrase_fit(text, MAX_LABEL_WIDTH).text);
}

static relq_status capture(html_part *part, const html_subject *subject, json_t **text,
                           relq_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return FAIL_MEMORY(error);
    relq_status status = part(subject, stream, error);
    *text = fclose(stream) == 0 && status == RELQ_OK ? json_stringn(bytes, size) : NULL;
    free(bytes);
    return status == RELQ_OK && !*text ? FAIL_MEMORY(error) : status;
}

relq_status html_add_text(json_t **figures, const char *key, html_part *part,
                          const html_subject *subject, relq_error *error)
{
    json_t *text = NULL;
    TRY(capture(part, subject, &text, error));
    *figures = with_key(*figures, key, text);
    return RELQ_OK;
}

/* Only "<" can end an element early, and only "&" can start an entity. */
static void write_escaped(const char *text, const char *less, const char *ampersand, FILE *stream)
{
    while (*text) {
        size_t plain = strcspn(text, "<&");
        fwrite(text, 1, plain, stream);
        text += plain;
        if (*text)
            fputs(*text++ == '<' ? less : ampersand, stream);
    }
}

static void write_data(const char *id, const char *json, FILE *stream)
{
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    write_escaped(json, "\\u003c", "&", stream);
    fputs("</script>\n", stream);
}

/* NULL when out of memory. */
static char *dump_page(const html_kind *kind, const relq_html_settings *settings, json_t *figures)
{
    json_t *command = json_array();
    for (size_t w = 0; w < settings->command_count; w++)
        command = with_item(command, as_text(settings->command[w]));
    json_t *root = json_pack("{ss so so sO}", "kind", kind->name, "title",
                             html_label(settings->title ? settings->title : ""), "command", command,
                             "figures", figures);
    char *dump = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(FIGURE_DIGITS));
    json_decref(root);
    return dump;
}

static relq_status write_document(const char *text, const char *summary, const char *data,
                                  FILE *stream, relq_error *error)
{
    /* The text report is what shows where scripts do not run. */
    fprintf(stream, "%s<style>\n%s</style>\n</head>\n<body>\n<main><pre id=\"text\">", head,
            page_styles);
    write_escaped(text, "&lt;", "&amp;", stream);
    fputs("</pre></main>\n", stream);
    write_data("summary", summary, stream);
    write_data("page", data, stream);
    fprintf(stream, "<script>\n\"use strict\";\n%s</script>\n</body>\n</html>\n", page_script);
    return stream_flush(stream, error);
}

relq_status html_write(const html_kind *kind, const void *result,
                       const relq_html_settings *settings, FILE *stream, relq_error *error)
{
    static const relq_html_settings defaults = {0};
    settings = settings ? settings : &defaults;
    relq_text_settings view = settings->view ? *settings->view : (relq_text_settings){0};
    view.colour = false;
    view.width = 0;
    html_subject subject = {result, &view};
    json_t *text = NULL, *summary = NULL, *figures = json_null();
    char *data = NULL;
    page locale = page_open(NULL, 0);
    relq_status status = capture(kind->text, &subject, &text, error);
    if (status == RELQ_OK)
        status = capture(kind->json, &subject, &summary, error);
    if (status == RELQ_OK && kind->figures)
        status = kind->figures(&subject, &figures, error);
    if (status == RELQ_OK) {
        data = dump_page(kind, settings, figures);
        status = data ? write_document(json_string_value(text), json_string_value(summary), data,
                                       stream, error)
                      : FAIL_MEMORY(error);
    }
    page_close(&locale);
    free(data);
    json_decref(figures);
    json_decref(text);
    json_decref(summary);
    return status;
}
