#include "qtable/wilcoxon.h"

#include <math.h>
#include <stdbool.h>

enum { EXACT_TIED = 13, TIED_RANK_SUMS = EXACT_TIED * (EXACT_TIED + 1) + 1 };

/* From the distribution function of a sum, that of the sum plus either 0 or `rank`. */
static void add_rank(const double *before, double *after, uint32_t size, uint32_t rank)
{
    for (uint32_t sum = size; sum-- > 0;)
        after[sum] = (before[sum] + (sum >= rank ? before[sum - rank] : 0)) / 2;
}

void wilcoxon_prepare(wilcoxon_table *table)
{
    for (uint32_t sum = 0; sum < EXACT_RANK_SUMS; sum++)
        table->at_most[0][sum] = 1;
    for (uint32_t n = 1; n <= EXACT_UNTIED; n++)
        add_rank(table->at_most[n - 1], table->at_most[n], EXACT_RANK_SUMS, n);
}

/* Ranks are doubled, so that mid-ranks are whole. */
typedef struct {
    uint32_t count;
    uint64_t positive, negative; /* sums */
    double squares;
    bool tied;
    uint32_t first[EXACT_TIED];
} signed_ranks;

/* Works outwards from 0, a run of equal sizes at a time. */
static signed_ranks rank_sizes(const double *sorted, uint32_t count, double shift)
{
    signed_ranks ranks = {0};
    uint32_t below = 0;
    while (below < count && sorted[below] + shift < 0)
        below++;
    uint32_t above = below;
    while (above < count && sorted[above] + shift == 0)
        above++;
    ranks.tied = above > below;
    while (below > 0 || above < count) {
        double size = fmin(below > 0 ? -(sorted[below - 1] + shift) : INFINITY,
                           above < count ? sorted[above] + shift : INFINITY);
        uint32_t negatives = 0, positives = 0;
        for (; below > 0 && sorted[below - 1] + shift == -size; below--)
            negatives++;
        for (; above < count && sorted[above] + shift == size; above++)
            positives++;
        uint32_t equal = negatives + positives, rank = 2 * ranks.count + equal + 1;
        ranks.positive += (uint64_t)rank * positives;
        ranks.negative += (uint64_t)rank * negatives;
        ranks.squares += (double)rank * rank * equal;
        ranks.tied |= equal > 1;
        for (uint32_t at = ranks.count; at < ranks.count + equal && at < EXACT_TIED; at++)
            ranks.first[at] = rank;
        ranks.count += equal;
    }
    return ranks;
}

wilcoxon_p wilcoxon_test(const wilcoxon_table *table, const double *sorted, uint32_t count,
                         double shift)
{
    signed_ranks ranks = rank_sizes(sorted, count, shift);
    if (ranks.count == 0)
        return (wilcoxon_p){1, 1};
    if (!ranks.tied && count <= EXACT_UNTIED)
        return (wilcoxon_p){table->at_most[count][ranks.positive / 2],
                            table->at_most[count][ranks.negative / 2]};
    if (count > EXACT_TIED) {
        double z = ((double)ranks.positive - (double)ranks.negative) / sqrt(ranks.squares);
        return (wilcoxon_p){erfc(-z * M_SQRT1_2) / 2, erfc(z * M_SQRT1_2) / 2};
    }
    double at_most[TIED_RANK_SUMS];
    for (uint32_t sum = 0; sum < TIED_RANK_SUMS; sum++)
        at_most[sum] = 1;
    for (uint32_t at = 0; at < ranks.count; at++)
        add_rank(at_most, at_most, TIED_RANK_SUMS, ranks.first[at]);
    return (wilcoxon_p){at_most[ranks.positive], at_most[ranks.negative]};
}
