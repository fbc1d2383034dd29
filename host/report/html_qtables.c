/* The pages of the Q-table methods. */
#include "base/error.h"
#include "report/html_analysis.h"
#include "report/qsource.h"

enum { MAX_DRAWN_STATES = 2000 };

static relq_status vrl_text_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_vrl_text(subject->result, subject->view, stream, error);
}

static relq_status vrl_json_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_vrl_json(subject->result, stream, error);
}

static relq_status vrl_figures(const html_subject *subject, json_t **figures, relq_error *error)
{
    (void)error;
    const relq_vrl *result = subject->result;
    json_t *noise = json_array();
    for (uint32_t v = 0; v < result->source.counts->variable_count; v++)
        noise = with_item(noise, json_boolean(vrl_is_noise(result, &result->variables[v])));
    *figures = json_pack("{so}", "noise", noise);
    return RELQ_OK;
}

relq_status relq_report_vrl_html(const relq_vrl *result, const relq_html_settings *settings,
                                 FILE *stream, relq_error *error)
{
    static const html_kind kind = {"vrl", vrl_text_part, vrl_json_part, vrl_figures};
    return html_write(&kind, result, settings, stream, error);
}

static relq_status nrl_text_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_nrl_text(subject->result, subject->view, stream, error);
}

static relq_status nrl_json_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_nrl_json(subject->result, stream, error);
}

/* The [true, plain, NRL] values of evenly spaced states. */
static relq_status nrl_figures(const html_subject *subject, json_t **figures, relq_error *error)
{
    (void)error;
    const relq_nrl *result = subject->result;
    json_t *values = json_array();
    uint32_t stride = result->state_count / (MAX_DRAWN_STATES + 1) + 1;
    for (uint32_t s = 0; s < result->state_count; s += stride) {
        const relq_nrl_state *state = &result->states[s];
        values = with_item(values,
                           json_pack("[ooo]", as_number(state->true_value),
                                     as_number(state->plain_value), as_number(state->nrl_value)));
    }
    *figures = json_pack("{so}", "values", values);
    return RELQ_OK;
}

relq_status relq_report_nrl_html(const relq_nrl *result, const relq_html_settings *settings,
                                 FILE *stream, relq_error *error)
{
    static const html_kind kind = {"nrl", nrl_text_part, nrl_json_part, nrl_figures};
    return html_write(&kind, result, settings, stream, error);
}

static relq_status qtest_text_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_qtest_text(subject->result, subject->view, stream, error);
}

static relq_status qtest_json_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    return relq_report_qtest_json(subject->result, stream, error);
}

static relq_status qtest_advice_part(const html_subject *subject, FILE *stream, relq_error *error)
{
    (void)error;
    qtest_print_advice(&(page){.stream = stream, .width = HTML_UNWRAPPED}, subject->result);
    return RELQ_OK;
}

static relq_status qtest_figures(const html_subject *subject, json_t **figures, relq_error *error)
{
    const relq_qtest *result = subject->result;
    TRY(html_verdict_figures(&(html_subject){&result->analysis, subject->view}, figures, error));
    return html_add_text(figures, "advice", qtest_advice_part, subject, error);
}

relq_status relq_report_qtest_html(const relq_qtest *result, const relq_html_settings *settings,
                                   FILE *stream, relq_error *error)
{
    static const html_kind kind = {"qtest", qtest_text_part, qtest_json_part, qtest_figures};
    return html_write(&kind, result, settings, stream, error);
}
