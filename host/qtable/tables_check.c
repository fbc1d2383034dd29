/* Drivers can miscompile in silence, so the kernels first learn where the answer is known. Every
 * trial is one step from state 0 that pays 1, and only NRL's pull moves the value of state 1. */
#include "base/error.h"
#include "qtable/learning.h"
#include "qtable/lines.h"

#include <math.h>

static const uint32_t places[] = {0, 1, 2}, actions[] = {0, 0};
static const double starts[] = {1, 0};
static const relq_outcome outcomes[] = {{RELQ_NONE, true, 1, 1, 0}, {RELQ_NONE, true, 1, 0, 0}};
static const relq_learning settings = {
    .runs = 1, .trials = 6, .trial_steps = 1, .start_every = 1, .alpha = 0.5};
static const relq_neighbourhood pull = {RELQ_KERNEL_SQUARED, 0.25, 3, 1, 0.9, 0.1};

static relq_status check(learning *runs, relq_error *error)
{
    const relq_counts model = {.state_count = 2,
                               .pair_count = 2,
                               .outcome_count = 2,
                               .actions.label_count = 1,
                               .starts = starts,
                               .first_pair = places,
                               .pair_action = actions,
                               .first_outcome = places,
                               .outcomes = outcomes};
    double found, q[2] = {0};
    TRY(learning_begin(runs, &model, &settings, &pull, error));
    TRY(learning_advance(runs, settings.trials, error));
    TRY(lines_strided(&runs->tables, 1, 2, 1, &found, error));

    const relq_qarray array = {.sizes = &model.state_count, 1, 1, .doubles = q};
    for (uint32_t trial = 1; trial <= settings.trials; trial++) {
        q[0] += settings.alpha * (1 - q[0]);
        TRY(relq_nrl_update(&array, 0, trial, &pull, error));
    }
    double expected = (q[0] - q[1]) * (q[0] - q[1]) / 2;
    if (!(fabs(found / expected - 1) < 1e-4))
        return FAIL(error, RELQ_DEVICE_FAILED,
                    "%s gives wrong results (a variance of %g, not %g); choose another with "
                    "--device",
                    runs->tables.device->traits.info.name, found, expected);
    return RELQ_OK;
}

relq_status tables_ready(const table_set *set, relq_error *error)
{
    relq_device *device = set->device;
    TRY(device_ready(device, set->progress, error));
    if (device->traits.tables_trusted)
        return RELQ_OK;
    TRY(progress_report(set->progress, "starting the device", -1, error));
    TRY(device->backend->start_tables(device, error));
    learning runs = {.tables.device = device};
    relq_status status = check(&runs, error);
    tables_release(&runs.tables);
    device->traits.tables_trusted = status == RELQ_OK;
    return status;
}
