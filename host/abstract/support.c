#include "abstract/support.h"

#include <math.h>

/* The p-values' far tails come from a normal approximation, so Bonferroni's bound is taken at the
 * square of the usual level. */
support support_of_context(const study *work, const relq_context *context, double visits,
                           uint32_t context_count)
{
    double level = 1 - work->settings.confidence;
    bool irrelevant = context->verdict == RELQ_IRRELEVANT;
    bool relevant = context->verdict == RELQ_RELEVANT;
    return (support){.irrelevant = irrelevant,
                     .relevant = relevant,
                     .undecided = !irrelevant && !relevant,
                     .firm = relevant && context->p_value * context_count < level * level,
                     .visits = visits,
                     .irrelevant_visits = irrelevant ? visits : 0,
                     .gain = irrelevant};
}

void support_add(support *sum, const support *more, double times)
{
    sum->irrelevant += times * more->irrelevant;
    sum->relevant += times * more->relevant;
    sum->undecided += times * more->undecided;
    sum->firm += times * more->firm;
    sum->visits += times * more->visits;
    sum->irrelevant_visits += times * more->irrelevant_visits;
    sum->gain += times * more->gain;
}

/* P(X >= least) for X binomial; 1 unless `least` is above the mean, where the terms fall. */
static double binomial_tail(double trials, double least, double chance)
{
    if (least <= trials * chance)
        return 1;
    int sign;
    double term = exp(lgamma_r(trials + 1, &sign) - lgamma_r(least + 1, &sign) -
                      lgamma_r(trials - least + 1, &sign) + least * log(chance) +
                      (trials - least) * log1p(-chance));
    double sum = 0;
    for (uint64_t hits = (uint64_t)least; term > 1e-9 * sum; hits++) {
        sum += term;
        term *= (trials - (double)hits) / (double)(hits + 1) * chance / (1 - chance);
    }
    return sum;
}

bool support_refutes(const support *sum, double confidence)
{
    double level = 1 - confidence, decided = sum->irrelevant + sum->relevant;
    return sum->firm > 0 || binomial_tail(decided, sum->relevant, level) < 1.001 * level;
}

bool support_shows(const support *sum, double share)
{
    return sum->irrelevant > 0 &&
           (sum->irrelevant >= share * (sum->irrelevant + sum->relevant + sum->undecided) ||
            sum->irrelevant_visits >= share * sum->visits);
}

static double chance_of_share(double hits, double misses, double all_hits, double all_misses)
{
    return binomial_tail(hits + misses, hits, (all_hits + 1) / (all_hits + all_misses + 2));
}

bool support_stands_out(const support *part, const support *all, double choices, double confidence)
{
    double among_decided =
        chance_of_share(part->irrelevant, part->relevant, all->irrelevant, all->relevant);
    double among_all = chance_of_share(part->irrelevant, part->relevant + part->undecided,
                                       all->irrelevant, all->relevant + all->undecided);
    return fmin(among_decided, among_all) * choices < 1 - confidence;
}
