/* From the evidence to a verdict for each context. */
#ifndef RELQ_ANALYSIS_VERDICTS_H
#define RELQ_ANALYSIS_VERDICTS_H

#include "analysis/evidence.h"
#include "analysis/needs.h"

/* What a verdict rests on: sampled MDPs, or tests on Q tables. The first three calls are as in
 * evidence.h, and `served` gives a candidate's p_irrelevant. */
typedef struct {
    double (*holds)(const void *known, uint32_t pair);
    threat (*threat)(const void *known, uint32_t pair, double allowance);
    double (*chance)(const void *known, double margin);
    double (*served)(const void *known, uint32_t candidate);
    const void *known;
    const problem *posed;
    bool enough_samples;
} testimony;

testimony testimony_of_samples(const evidence *known);

typedef struct {
    testimony given;
    const context_set *contexts;
    needs *wanted;
    /* Scratch, [action]. */
    threat *threats;
    uint32_t *tried_in, *met;
} judge;

bool judge_prepare(judge *deciding, testimony given, const context_set *contexts, needs *wanted,
                   arena *owner);

/* Fewer samples than 1 / (1 - confidence) cannot show that confidence. */
bool judge_has_enough_samples(const problem *posed);

/* Whether a candidate is good enough, step by step, in enough samples. */
bool judge_qualifies(const judge *deciding, uint32_t candidate);

/* Fills `test` but for its counts of verdicts, and the actions of its irrelevant contexts. Its
 * contexts are `*rows`, which go to `results`. */
relq_status judge_contexts(judge *deciding, const test_contexts *contexts, arena *results,
                           relq_test *test, relq_context **rows, relq_error *error);

void verdicts_count(relq_test *test);

#endif
