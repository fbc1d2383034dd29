#include "learn/recorder.h"

#include "base/error.h"

#include <string.h>

relq_status recorder_progress(const relq_progress *progress, const char *stage, uint32_t done,
                              uint32_t total, relq_error *error)
{
    return done % 1024 ? RELQ_OK : progress_report(progress, stage, (double)done / total, error);
}

static relq_status name_variables(const relq_environment *environment, relq_builder **builder,
                                  relq_error *error)
{
    const char *names[RELQ_MAX_VARIABLES];
    for (uint32_t v = 0; v < environment->variable_count; v++)
        names[v] = environment->variables[v].name;
    return relq_builder_new(names, environment->variable_count, builder, error);
}

relq_status recorder_open(const relq_environment *environment, const relq_progress *progress,
                          relq_builder **builder, relq_error *error)
{
    TRY(name_variables(environment, builder, error));
    uint32_t number;
    for (uint32_t v = 0; v < environment->variable_count; v++) {
        for (uint32_t label = 0; label < environment->variables[v].label_count; label++) {
            const char *text = environment->variables[v].labels[label];
            TRY(relq_builder_label(*builder, v, text, strlen(text), &number, error));
        }
    }
    for (uint32_t action = 0; action < environment->actions.label_count; action++) {
        const char *text = environment->actions.labels[action];
        TRY(relq_builder_action(*builder, text, strlen(text), &number, error));
    }
    for (uint32_t state = 0; state < environment->state_count; state++) {
        TRY(recorder_progress(progress, "listing states", state, environment->state_count, error));
        TRY(relq_builder_state(*builder, environment_state(environment, state), &number, error));
    }
    return RELQ_OK;
}
