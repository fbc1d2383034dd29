/* From the evidence to a verdict for each context. */
#ifndef RELQ_ANALYSIS_VERDICTS_H
#define RELQ_ANALYSIS_VERDICTS_H

#include "analysis/evidence.h"
#include "analysis/needs.h"

typedef struct {
    const evidence *known;
    const context_set *contexts;
    needs *wanted;
    /* Scratch, [action]. */
    threat *threats;
    uint32_t *tried_in, *met;
} judge;

bool judge_prepare(judge *deciding, const evidence *known, const context_set *contexts,
                   needs *wanted, arena *owner);

/* Fewer samples than 1 / (1 - confidence) cannot show that confidence. */
bool judge_has_enough_samples(const problem *posed);

/* Whether a candidate is good enough, step by step, in enough samples. */
bool judge_qualifies(const judge *deciding, uint32_t candidate);

/* All but the action of an irrelevant context, which accumulated_loss_check names. */
relq_context judge_context(judge *deciding, const test_contexts *test, uint32_t context);

#endif
