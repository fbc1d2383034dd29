#include "learn/planner.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

#define LINKS_PER_REPORT 100000000U

bool planner_init(planner *plan, const relq_environment *environment, double gamma,
                  const relq_progress *progress)
{
    *plan = (planner){.environment = environment, .gamma = gamma, .progress = progress};
    size_t states = environment->state_count;
    plan->values = ARENA_NEW(&plan->owner, double, states);
    plan->policy = ARENA_NEW(&plan->owner, uint32_t, states);
    plan->choice_end = ARENA_NEW(&plan->owner, uint32_t, states);
    plan->choices =
        ARENA_NEW(&plan->owner, planner_choice, states * environment->actions.label_count);
    plan->scratch = ARENA_NEW(&plan->owner, transition, environment->max_outcomes);
    return !plan->owner.failed;
}

void planner_free(planner *plan)
{
    free(plan->links);
    arena_free(&plan->owner);
}

/* Adds to the choice being written, or to `*stay` where the outcome leads back to `state`. */
static bool add_link(planner *plan, uint32_t state, uint32_t next, double probability, double *stay)
{
    if (next == state) {
        *stay += probability;
        return true;
    }
    if (!ARRAY_RESERVE(plan->links, plan->link_capacity, plan->link_count + 1))
        return false;
    plan->links[plan->link_count++] = (planner_link){next, plan->gamma * probability};
    return true;
}

/* Solving for the state's own value spares the many sweeps that a loop on it would take. */
static void end_choice(planner *plan, uint32_t action, double reward, double stay)
{
    double repeats = 1 / (1 - plan->gamma * stay);
    size_t first = plan->choice_count ? plan->choices[plan->choice_count - 1].link_end : 0;
    for (size_t link = first; link < plan->link_count; link++)
        plan->links[link].weight *= repeats;
    plan->choices[plan->choice_count++] =
        (planner_choice){reward * repeats, action, (uint32_t)plan->link_count};
}

static bool add_true_choice(planner *plan, uint32_t state, uint32_t action)
{
    uint32_t count = environment_outcomes(plan->environment, state, action, plan->scratch);
    double reward = 0, stay = 0;
    for (const transition *way = plan->scratch; way < plan->scratch + count; way++) {
        reward += way->probability * way->reward;
        if (!way->terminated && !add_link(plan, state, way->next, way->probability, &stay))
            return false;
    }
    if (count)
        end_choice(plan, action, reward, stay);
    return true;
}

bool planner_load_environment(planner *plan, const uint32_t *policy)
{
    plan->choice_count = plan->link_count = 0;
    for (uint32_t state = 0; state < plan->environment->state_count; state++) {
        for (uint32_t action = 0; action < plan->environment->actions.label_count; action++)
            if ((!policy || policy[state] == action) && !add_true_choice(plan, state, action))
                return false;
        plan->choice_end[state] = (uint32_t)plan->choice_count;
    }
    return true;
}

static bool add_learned_choice(planner *plan, const learner *agent, uint32_t state, uint32_t action)
{
    const learner_pair *pair = &agent->pairs[(size_t)state * agent->action_count + action];
    if (!pair->tries) {
        if (environment_outcomes(plan->environment, state, action, plan->scratch))
            end_choice(plan, action, -plan->environment->reward_bound, 1);
        return true;
    }
    double stay = 0;
    for (uint32_t o = pair->first_outcome; o; o = agent->outcomes[o].next_of_pair) {
        const learner_outcome *way = &agent->outcomes[o];
        if (!way->seen.terminated &&
            !add_link(plan, state, way->seen.next, way->count * pair->weight, &stay))
            return false;
    }
    end_choice(plan, action, pair->rewards * pair->weight, stay);
    return true;
}

bool planner_load_learner(planner *plan, const learner *agent)
{
    plan->choice_count = plan->link_count = 0;
    for (uint32_t state = 0; state < agent->state_count; state++) {
        for (uint32_t action = 0; action < agent->action_count; action++)
            if (!add_learned_choice(plan, agent, state, action))
                return false;
        plan->choice_end[state] = (uint32_t)plan->choice_count;
    }
    return true;
}

/* Returns how far the state's value moved. */
static double back_up(planner *plan, uint32_t state)
{
    uint32_t choice = state ? plan->choice_end[state - 1] : 0, action = RELQ_NONE;
    uint32_t link = choice ? plan->choices[choice - 1].link_end : 0;
    double best = choice < plan->choice_end[state] ? -INFINITY : 0;
    for (; choice < plan->choice_end[state]; choice++) {
        double q = plan->choices[choice].reward;
        for (; link < plan->choices[choice].link_end; link++)
            q += plan->links[link].weight * plan->values[plan->links[link].next];
        action = q > best ? plan->choices[choice].action : action;
        best = q > best ? q : best;
    }
    double change = fabs(best - plan->values[state]);
    plan->values[state] = best;
    plan->policy[state] = action;
    return change;
}

/* Gauss-Seidel, back and forth. A sweep contracts by gamma, which bounds the error. */
relq_status planner_solve(planner *plan, double accuracy, relq_error *error)
{
    uint32_t states = plan->environment->state_count;
    double largest = INFINITY;
    size_t work = 0;
    for (bool back = false; isinf(largest) || largest * plan->gamma > accuracy * (1 - plan->gamma);
         back = !back) {
        work += plan->link_count;
        if (work >= LINKS_PER_REPORT) {
            work = 0;
            TRY(progress_report(plan->progress, "solving", -1, error));
        }
        largest = 0;
        for (uint32_t done = 0; done < states; done++) {
            double change = back_up(plan, back ? states - 1 - done : done);
            largest = change > largest ? change : largest;
        }
    }
    return RELQ_OK;
}

double planner_start_value(const planner *plan)
{
    double mean = 0;
    for (uint32_t state = 0; state < plan->environment->state_count; state++)
        mean += plan->environment->starts[state] * plan->values[state];
    return mean;
}
