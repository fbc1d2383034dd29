/* VRL and NRL on an array that the caller owns. */
#include "base/error.h"
#include "qtable/lines.h"
#include "qtable/neighbourhood.h"

#include <math.h>

static relq_status count_states(const relq_qarray *array, uint32_t *count, relq_error *error)
{
    if (!array->floats == !array->doubles)
        return FAIL(error, RELQ_BAD_SETTING, "a Q array needs either floats or doubles");
    double states = 1;
    for (uint32_t v = 0; v < array->variable_count; v++)
        states *= array->sizes[v];
    if (!(states * array->action_count > 0) || array->variable_count == 0)
        return FAIL(error, RELQ_BAD_SETTING,
                    "a Q array needs a variable, a value of each variable, and an action");
    TRY(qtable_check_size(1, states, array->action_count, error));
    *count = (uint32_t)states;
    return RELQ_OK;
}

static relq_status measure_array(table_set *set, const relq_qarray *array,
                                 const relq_vrl_settings *settings, double *relevance,
                                 relq_error *error)
{
    uint32_t states;
    TRY(count_states(array, &states, error));
    if (settings->weighted && !array->visits)
        return FAIL(error, RELQ_BAD_SETTING, "weighting by visits needs the visits");
    TRY(tables_ready(set, error));
    TRY(tables_upload(set, (host_tables){array->floats, array->doubles, array->visits, NULL}, 1,
                      states, array->action_count, settings->weighted, error));
    TRY(lines_prepare(set, settings->weighted, settings->ranks, error));
    uint32_t outer = 1, inner = states * array->action_count;
    for (uint32_t v = 0; v < array->variable_count; outer *= array->sizes[v++]) {
        inner /= array->sizes[v];
        TRY(lines_strided(set, outer, array->sizes[v], inner, &relevance[v], error));
        relevance[v] = fmax(relevance[v], 0);
    }
    return RELQ_OK;
}

relq_status relq_vrl_array(const relq_qarray *array, relq_device *device,
                           const relq_vrl_settings *settings, double *relevance, relq_error *error)
{
    const relq_vrl_settings defaults = relq_vrl_defaults();
    settings = settings ? settings : &defaults;
    table_set set = {.device = device, .progress = &settings->progress};
    relq_status status = measure_array(&set, array, settings, relevance, error);
    tables_release(&set);
    return status;
}

relq_status relq_nrl_update(const relq_qarray *array, size_t entry, uint32_t trial,
                            const relq_neighbourhood *neighbourhood, relq_error *error)
{
    uint32_t states;
    TRY(count_states(array, &states, error));
    TRY(neighbourhood_check(neighbourhood, error));
    size_t count = (size_t)states * array->action_count;
    if (entry >= count)
        return FAIL(error, RELQ_BAD_SETTING, "there is no entry %zu among %zu", entry, count);
    double centre = array->floats ? array->floats[entry] : array->doubles[entry];
    if (!isfinite(centre))
        return FAIL(error, RELQ_BAD_DATA, "the updated entry is not finite");
    if (trial < neighbourhood->first_trial)
        return RELQ_OK;
    double decay = pow(neighbourhood->sigma_decay, trial - neighbourhood->first_trial);
    double sigma = fmax(neighbourhood->sigma * decay, neighbourhood->sigma_end);
    double sharpness = -0.5 / (sigma * sigma);
    for (size_t at = 0; at < count; at++) {
        double q = array->floats ? array->floats[at] : array->doubles[at], d = centre - q;
        double power = sharpness * (neighbourhood->kernel == RELQ_KERNEL_SQUARED ? d * d : fabs(d));
        /* Below this the move is under 1e-17 of d. Entries that are not finite fail too. */
        if (!(power > -40))
            continue;
        q += neighbourhood->eta * d * exp(power);
        if (array->floats)
            array->floats[at] = (float)q;
        else
            array->doubles[at] = q;
    }
    return RELQ_OK;
}
