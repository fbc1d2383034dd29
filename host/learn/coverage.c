/* Exploration goes in rounds, each asking more tries of every pair than the last, so that the data
 * is spread evenly whenever it stops. With sharing, the rounds are run twice: borrowed tries count
 * the first time, and only a pair's own the second, for nothing else shows a rare difference. */
#include "learn/coverage.h"

#include "base/error.h"
#include "learn/episodes.h"

#include <math.h>

#define ROUND_GROWTH 4U
#define REPORT_INTERVAL 4096U
/* A round is given up after this many steps for each try that it asks for. */
#define PATIENCE 16.0
/* Lets small problems wait for rare states. */
#define FREE_STEPS 1e6
/* The episodes over which the value of a fresh start is averaged. */
#define START_MEMORY 64
/* With this many tries of its own, a pair has more to lose from a loan than to gain. */
#define SELF_RELIANT_TRIES 32U

/* The user's discount plays no part: a short-sighted learner would leave distant states alone.
 * Optimism is four times what any policy can earn, so it outweighs rewards for most of a horizon.
 * It fades by about 4 rewards a step, and a threshold as large as that would hide the way to it. */
static learner_settings explorer_settings(const relq_environment *environment, uint32_t planning)
{
    double lookahead = environment->horizon;
    double reward = environment->reward_bound > 0 ? environment->reward_bound : 1;
    return (learner_settings){.gamma = 1 - 1 / lookahead,
                              .optimism = 4 * reward * lookahead,
                              .threshold = reward / 4,
                              .updates_per_step = planning,
                              .tries = 1};
}

/* The tries that the round asks for, if they are of the kind that ends the exploration. */
static uint64_t firm_tries(const episodes *run)
{
    return run->shared.pools ? run->agent.settings.own_tries : run->agent.settings.tries;
}

static bool round_over(const episodes *run, bool last)
{
    const learner *agent = &run->agent;
    uint64_t tries = firm_tries(run) ? firm_tries(run) : agent->settings.tries;
    double asked = (double)tries * agent->reached_pairs;
    double allowed = last ? PATIENCE * asked + FREE_STEPS : 2 * asked;
    return run->steps > 0 && (!agent->scarce_pairs || (double)run->steps >= allowed);
}

static double fraction_done(const episodes *run, const relq_explore_settings *settings)
{
    if (settings->steps)
        return (double)run->steps / (double)settings->steps;
    const learner *agent = &run->agent;
    double pairs = fmax(agent->reached_pairs, 1);
    return fmax((double)firm_tries(run) - (double)agent->wanted_tries / pairs, 0) / settings->tries;
}

/* The learner values an episode's end at 0 and would put it off, though some states are reached
 * only by starting in them. So an episode is cut where a fresh start promises more. */
static void cut_if_unpromising(episodes *run, double *start_value)
{
    const learner_state *states = run->agent.states;
    if (run->episode_steps == 1)
        *start_value += (states[run->start].published - *start_value) / START_MEMORY;
    if (run->state != RELQ_NONE && !states[run->state].scarce_pairs &&
        states[run->state].published < *start_value)
        episodes_cut(run);
}

/* One round asks for just the tries that the user wants. */
static uint64_t more_tries(uint64_t tries, uint64_t wanted)
{
    uint64_t more = tries ? tries * ROUND_GROWTH : 1;
    return tries < wanted && more > wanted ? wanted : more;
}

static void begin_round(episodes *run, uint64_t wanted)
{
    const learner_settings *asked = &run->agent.settings;
    if (run->shared.pools && asked->tries >= wanted)
        learner_audit(&run->agent, more_tries(asked->own_tries, wanted), asked->optimism);
    else
        learner_demand(&run->agent, more_tries(asked->tries, wanted));
}

static relq_status explore_in_rounds(episodes *run, const relq_explore_settings *settings,
                                     relq_error *error)
{
    double start_value = 0;
    while (!settings->steps || run->steps < settings->steps) {
        bool last = !settings->steps && firm_tries(run) == settings->tries;
        if (round_over(run, last)) {
            if (last)
                break;
            begin_round(run, settings->tries);
        }
        if (run->steps % REPORT_INTERVAL == 0)
            TRY(progress_report(&settings->progress, "exploring", fraction_done(run, settings),
                                error));
        if (!episodes_step(run))
            return FAIL_MEMORY(error);
        cut_if_unpromising(run, &start_value);
    }
    return RELQ_OK;
}

/* Loans stand in only for the tries that a limit on the steps has denied. Elsewhere the policy
 * rests on the pairs' own tries, as it does without sharing. */
static void settle_loans(learner *agent, const relq_explore_settings *settings)
{
    for (uint32_t state = 0; state < agent->state_count; state++) {
        const learner_pair *pairs = agent->pairs + (size_t)state * agent->action_count;
        for (uint32_t action = 0; action < agent->action_count; action++)
            if (!settings->steps || pairs[action].own_tries >= SELF_RELIANT_TRIES)
                learner_give_back(agent, state, action);
    }
}

static relq_status conclude(episodes *run, const relq_explore_settings *settings, grader *judge,
                            relq_explore_summary *summary, relq_error *error)
{
    if (run->shared.pools)
        settle_loans(&run->agent, settings);
    learner_audit(&run->agent, settings->tries, run->agent.settings.optimism);
    learner_demand(&run->agent, settings->tries);
    summary->steps = (double)run->steps;
    summary->episodes = run->episodes;
    summary->scarce_pairs = run->agent.scarce_pairs;
    for (uint32_t pool = 0; pool < run->shared.members.count; pool++)
        summary->pools += groups_size(&run->shared.members, pool) > 1;
    summary->contradicted_pools = run->shared.dissolved_pools;
    return judge ? grader_grade(judge, &run->agent, error) : RELQ_OK;
}

relq_status coverage_run(const relq_environment *environment, const relq_explore_settings *settings,
                         const coverage_extras *extras, relq_builder *builder,
                         relq_explore_summary *summary, relq_error *error)
{
    learner_settings explorer = explorer_settings(environment, settings->planning);
    explorer.own_tries = settings->tries == 1;
    episodes run;
    bool ready = episodes_init(&run, environment, &explorer, settings->seed) &&
                 (!extras->alike || episodes_share(&run, extras->alike, settings->tries));
    relq_status status = ready ? explore_in_rounds(&run, settings, error) : FAIL_MEMORY(error);
    summary->unused_rules = extras->alike ? extras->alike->unused_rules : 0;
    if (status == RELQ_OK)
        status = conclude(&run, settings, extras->judge, summary, error);
    if (status == RELQ_OK)
        status = episodes_record(&run, &settings->progress, builder, error);
    episodes_free(&run);
    return status;
}
