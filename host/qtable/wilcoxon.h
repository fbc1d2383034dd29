/* Wilcoxon's signed-rank test. Zero differences are dropped and ties get mid-ranks. As in SciPy,
 * the p-value is exact for up to 50 differences with no tie or zero and for any 13, and otherwise
 * normal, with the correction for ties. */
#ifndef RELQ_QTABLE_WILCOXON_H
#define RELQ_QTABLE_WILCOXON_H

#include <stdint.h>

enum { EXACT_UNTIED = 50, EXACT_RANK_SUMS = EXACT_UNTIED * (EXACT_UNTIED + 1) / 2 + 1 };

/* P(the sum of the positive ranks <= w) for n untied differences, as [n][w]. */
typedef struct {
    double at_most[EXACT_UNTIED + 1][EXACT_RANK_SUMS];
} wilcoxon_table;

/* Fills a table that was zeroed. */
void wilcoxon_prepare(wilcoxon_table *table);

/* Each is small if the differences lie on that side of 0; both are 1 if all of them are 0. */
typedef struct {
    double less, greater;
} wilcoxon_p;

/* Of the differences `sorted` + `shift`, in rising order. */
wilcoxon_p wilcoxon_test(const wilcoxon_table *table, const double *sorted, uint32_t count,
                         double shift);

#endif
