/* What the grids show: the test, the two axes, and the slices that the user asked for. */
#ifndef RELQ_REPORT_VIEW_H
#define RELQ_REPORT_VIEW_H

#include "base/memory.h"
#include "relq/report.h"

enum { DOWN, ACROSS };

typedef struct {
    const relq_counts *counts;
    const relq_test *test; /* NULL where no suitable test has a context */
    uint32_t axes[2];      /* [DOWN or ACROSS]: a variable, or RELQ_NONE */
    bool *named;           /* [variable]: by the axes or a filter */
    uint32_t *filters;     /* [filter * variable_count + variable]: a label, or RELQ_NONE for any */
    size_t filter_count;   /* at least 1 after view_choose */
} view;

relq_status view_choose(view *chosen, arena *owner, const relq_analysis *analysis,
                        const relq_text_settings *settings, relq_error *error);

/* The same request for another test. If that ignores a variable which the request names, it gets
 * axes of its own, and no filter. */
view view_for_test(const view *chosen, const relq_test *test);

/* The first filter that lets the state through, or RELQ_NONE. */
uint32_t view_filter_of(const view *chosen, uint32_t state);

/* The share of its contexts that are irrelevant or may be so; -1 where it has none. */
double test_promise(const relq_test *test);

#endif
