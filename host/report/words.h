/* The words by which tables and JSON name verdicts and settings. Users' scripts rely on them. */
#ifndef RELQ_REPORT_WORDS_H
#define RELQ_REPORT_WORDS_H

#include "relq/analysis.h"

static inline const char *verdict_word(relq_verdict verdict)
{
    static const char *const words[] = {[RELQ_UNDECIDED] = "undecided",
                                        [RELQ_IRRELEVANT] = "irrelevant",
                                        [RELQ_RELEVANT] = "relevant"};
    return words[verdict];
}

static inline const char *reason_word(relq_reason reason)
{
    static const char *const words[] = {
        [RELQ_REASON_NONE] = "",
        [RELQ_REASON_UNTRIED] = "untried_actions",
        [RELQ_REASON_FEW_VISITS] = "few_visits",
        [RELQ_REASON_NEAR_TIE] = "near_tie",
        [RELQ_REASON_ACCUMULATED_LOSS] = "accumulated_loss",
        [RELQ_REASON_FEW_SAMPLES] = "few_samples",
    };
    _Static_assert(sizeof words / sizeof *words == RELQ_REASON_COUNT, "a reason has no word");
    return words[reason];
}

static inline const char *prior_word(relq_prior prior)
{
    return prior == RELQ_PRIOR_OBSERVED ? "observed" : "auto";
}

static inline const char *untried_word(relq_untried untried)
{
    return untried == RELQ_UNTRIED_UNAVAILABLE ? "unavailable" : "unknown";
}

#endif
