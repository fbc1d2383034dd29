#include "learn/survey.h"

#include "base/error.h"
#include "learn/recorder.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const relq_environment *environment;
    relq_builder *builder;
    double visits; /* 0 for the exact model */
    chance source;
    transition *outcomes;
} survey;

/* A multinomial is drawn one category at a time: each takes a binomial share of the draws that
 * are left. `mass` is that of this category and all that are still to come. */
static double take_share(chance *source, double *left, double probability, double mass)
{
    double count = chance_binomial(source, *left, probability / mass);
    *left -= count;
    return count;
}

/* The mean and scatter of `count` normal rewards are independent, and can be drawn directly. */
static relq_outcome draw_rewards(chance *source, const transition *way, double count)
{
    relq_outcome outcome = {way->next, way->terminated, count, way->reward, 0};
    if (way->reward_variance > 0 && count > 0) {
        outcome.reward_mean += sqrt(way->reward_variance / count) * chance_normal(source);
        outcome.reward_scatter = way->reward_variance * chance_chi_squared(source, count - 1);
    }
    return outcome;
}

static relq_status survey_pair(survey *work, uint32_t state, uint32_t action, uint32_t count,
                               relq_error *error)
{
    double left = work->visits, mass = 1;
    for (uint32_t o = 0; o < count; o++) {
        const transition *way = &work->outcomes[o];
        relq_outcome outcome = {way->next, way->terminated, way->probability, way->reward,
                                way->probability * way->reward_variance};
        if (work->visits > 0) {
            double drawn =
                o + 1 < count ? take_share(&work->source, &left, way->probability, mass) : left;
            outcome = draw_rewards(&work->source, way, drawn);
            mass = fmax(mass - way->probability, 0x1p-1000);
        }
        TRY(relq_builder_add(work->builder, state, action, &outcome, error));
    }
    return RELQ_OK;
}

static relq_status survey_pairs(survey *work, const relq_progress *progress, double *steps,
                                relq_error *error)
{
    const relq_environment *environment = work->environment;
    for (uint32_t state = 0; state < environment->state_count; state++) {
        TRY(recorder_progress(progress, "visiting", state, environment->state_count, error));
        for (uint32_t action = 0; action < environment->actions.label_count; action++) {
            uint32_t count = environment_outcomes(environment, state, action, work->outcomes);
            TRY(survey_pair(work, state, action, count, error));
            *steps += count ? work->visits : 0;
        }
    }
    return RELQ_OK;
}

/* Draws `visits` starts for each state in which an episode can start. */
static relq_status survey_starts(survey *work, const relq_progress *progress, uint64_t *episodes,
                                 relq_error *error)
{
    const relq_environment *environment = work->environment;
    uint32_t states = environment->state_count;
    double left = 0;
    for (uint32_t state = 0; state < states; state++)
        left += environment->starts[state] > 0 ? work->visits : 0;
    left = fmin(left, (double)RELQ_MAX_STEPS);
    *episodes = (uint64_t)left;
    for (uint32_t done = 0; done < states; done++) {
        TRY(recorder_progress(progress, "drawing starts", done, states, error));
        uint32_t state = states - 1 - done;
        double count = environment->starts[state];
        if (count > 0 && work->visits > 0)
            count = take_share(&work->source, &left, count, environment->starts_up_to[state]);
        TRY(relq_builder_start(work->builder, state, count, error));
    }
    return RELQ_OK;
}

relq_status survey_run(const relq_environment *environment, const relq_explore_settings *settings,
                       relq_builder *builder, relq_explore_summary *summary, relq_error *error)
{
    survey work = {environment, builder, (double)settings->visits,
                   chance_start(settings->seed, CHANCE_STEPS),
                   calloc(environment->max_outcomes, sizeof(transition))};
    if (!work.outcomes)
        return FAIL_MEMORY(error);
    relq_status status = survey_pairs(&work, &settings->progress, &summary->steps, error);
    free(work.outcomes);
    TRY(status);
    return survey_starts(&work, &settings->progress, &summary->episodes, error);
}
