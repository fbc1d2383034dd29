#include "io/transitions.h"

#include "base/error.h"

#include <math.h>

relq_status transitions_begin(transition_reader *reader, gathering *work)
{
    *reader = (transition_reader){.work = work, .gamma = NAN};
    const relq_read_settings *settings = work->settings;
    if (settings->episode || settings->time || settings->into || settings->reused_ids)
        return FAIL(work->error, RELQ_BAD_SETTING,
                    "--episode, --time, --into and --reused-ids are for one row a step, but this "
                    "table has the next state in each row (column '%.60s')",
                    work->cells.header->cells[work->plan.next[0]].text);
    return RELQ_OK;
}

static relq_status read_export(transition_reader *reader, const table_row *row, uint32_t state,
                               relq_outcome *outcome)
{
    gathering *work = reader->work;
    double starts = 0, gamma = reader->gamma;
    TRY(gathering_number(work, row, ROLE_SCATTER, &outcome->reward_scatter, NULL));
    TRY(gathering_number(work, row, ROLE_STARTS, &starts, NULL));
    TRY(gathering_number(work, row, ROLE_GAMMA, &gamma, NULL));
    if (!isnan(reader->gamma) && gamma != reader->gamma)
        return CELL_REFUSE(&work->cells, row->line, work->plan.role[ROLE_GAMMA],
                           "earlier rows have %g", reader->gamma);
    reader->gamma = gamma;
    return relq_builder_start(work->shape.builder, state, starts, work->error);
}

/* An episode's length shows only where its rows follow one another. */
static relq_status follow_chain(transition_reader *reader, uint32_t state, size_t line,
                                step_end *end)
{
    gathering *work = reader->work;
    bool broken = reader->chain && state != reader->chain_at;
    if (broken && work->settings->time_limit)
        return FAIL(work->error, RELQ_BAD_DATA,
                    "line %zu: --time-limit needs each episode's rows together and in order, but "
                    "this row does not begin where the one above ends",
                    line);
    reader->chain = broken ? 1 : reader->chain + 1;
    TRY(ends_measure(&work->ends, reader->chain, line, end));
    if (end->terminated || end->truncated)
        reader->chain = 0;
    return RELQ_OK;
}

relq_status transitions_row(transition_reader *reader, const table_row *row)
{
    gathering *work = reader->work;
    const column_plan *plan = &work->plan;
    relq_outcome outcome = {.count = 1};
    uint32_t state, action;
    step_end end;
    int digits = 0;
    TRY(lookup_state(&work->lookup, row, &work->state, false, &state));
    TRY(gathering_number(work, row, ROLE_COUNT, &outcome.count, NULL));
    TRY(gathering_number(work, row, ROLE_PROBABILITY, &outcome.count, &digits));
    if (work->cells.export) {
        TRY(read_export(reader, row, state, &outcome));
        if (outcome.count == 0 && !row->cells[plan->role[ROLE_ACTION]].length)
            return RELQ_OK;
    }
    TRY(lookup_action(&work->lookup, row, plan->role[ROLE_ACTION], false, &action));
    TRY(gathering_reward(work, row, &outcome.reward_mean));
    TRY(ends_read(&work->ends, row, false, &end));
    if (work->ends.done_alone)
        TRY(follow_chain(reader, state, row->line, &end));
    outcome.terminated = end.terminated;
    TRY(lookup_state(&work->lookup, row, &work->next, end.terminated, &outcome.next));
    reader->chain_at = outcome.next;

    if (plan_has(plan, ROLE_PROBABILITY))
        TRY(sums_add(&reader->sums, plan, row,
                     (written_probability){state, action, outcome.count, digits}, work->error));
    if (!plan_marks_ends(plan) && outcome.count > 0)
        TRY(arrivals_add(&reader->arrived, outcome.next, row->line, end.truncated, work->error));
    return gathering_add(work, state, action, &outcome, row->line);
}

relq_status transitions_finish(transition_reader *reader, relq_counts **counts)
{
    gathering *work = reader->work;
    relq_open_ends choice = work->settings->open_ends;
    TRY(sums_check(&reader->sums, work->error));
    TRY(ends_check(&work->ends));
    TRY(gathering_finish(work, reader->gamma, counts));
    if (plan_marks_ends(&work->plan))
        return open_ends_check_marked(choice, *counts, work->error);
    return open_ends_settle(&reader->arrived, &work->lookup, choice, *counts, work->error);
}

void transitions_free(transition_reader *reader)
{
    arrivals_free(&reader->arrived);
    sums_free(&reader->sums);
}
