#include "analysis_options.h"

option_group analysis_options(relq_analysis_settings *settings, word_list *ignore,
                              const char **device)
{
    return (option_group){
        "Analysis:",
        {
            {"ignore", "A[,B]", "a variable, or a set, to test; repeatable (each variable alone)",
             .list = ignore},
            {"gamma", "X", "the discount (what the counts file records, else 0.99)",
             .number = &settings->gamma, .most = 1},
            {"tolerance", "X",
             "a loss that does not matter, in reward units (chosen from the data)",
             .number = &settings->tolerance},
            {"max-loss", "X", "the most that ignoring a variable may lose (10 tolerances)",
             .number = &settings->max_loss},
            {"confidence", "X", "needed for a verdict (0.95)", .number = &settings->confidence,
             .most = 1},
            {"prior", "auto|observed",
             "keep room for outcomes not yet seen, or trust that all were (auto)",
             .choice = &settings->prior},
            {"untried", "unknown|unavailable",
             "an untried action is of unknown value, or cannot be taken (unknown)",
             .choice = &settings->untried},
            {"samples", "N", "MDPs to draw and solve (1024)", .small = &settings->samples,
             .least = 1, .most = RELQ_MAX_SAMPLES},
            {"seed", "N", "for the draws (fixed)", .large = &settings->seed},
            {"device", "WHICH",
             "an index or part of a name from relq-gpu devices, or cpu for no OpenCL (the first)",
             .text = device},
            {"batch", "N", "most samples on the device at once; changes no result",
             .small = &settings->batch},
        }};
}
