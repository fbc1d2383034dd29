/* A slice holds the contexts that differ only along the axes, and becomes one grid. */
#ifndef RELQ_REPORT_SLICES_H
#define RELQ_REPORT_SLICES_H

#include "report/view.h"

typedef struct {
    const relq_context *context;
    uint32_t filter;
} slice_member;

typedef struct {
    const slice_member *members;
    uint32_t size;
} slice;

typedef struct {
    slice *items; /* in the order of the filters, then of their values */
    uint32_t count;
    bool *fixed; /* [variable]: kept, and not an axis */
} slices;

/* False when out of memory. */
bool slices_find(slices *found, arena *owner, const view *chosen);

/* Drops all but the `limit` slices with the most contexts. */
void slices_keep_fullest(slices *found, uint32_t limit);

#endif
