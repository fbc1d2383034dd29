#include "reading.h"

#include "console.h"

option_group reading_options(relq_read_settings *settings)
{
    *settings = (relq_read_settings){.progress = console_progress};
    return (option_group){
        "Reading a table:",
        {
            {"open-ends", "terminal|unknown",
             "what a state that is never left means, in a table with no terminated column",
             .choice = &settings->open_ends, .least = RELQ_OPEN_ENDS_TERMINAL},
            {"encoding", "NAME", "such as latin1 or UTF-16 (UTF-8)", .text = &settings->encoding},
        }};
}

relq_counts *reading_load(const char *path, const relq_read_settings *settings)
{
    relq_error error;
    relq_counts *counts = NULL;
    console_require(relq_counts_read(path, settings, &counts, &error), &error);
    return counts;
}
