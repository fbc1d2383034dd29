/* The search for the largest set of variables that can be ignored together everywhere. */
#ifndef RELQ_ABSTRACT_DROPPABLE_H
#define RELQ_ABSTRACT_DROPPABLE_H

#include "abstract/trial.h"

typedef struct {
    bool *set; /* [variable] */
    uint32_t size;
    trial tried; /* if the size is not 0 */
    bool complete;
} droppable;

/* Tries each of the analysis's tests alone, which fills `candidates`, and then their unions. */
relq_status droppable_find(const study *work, const relq_analysis *analysis,
                           relq_candidate *candidates, droppable *found, arena *owner);

#endif
