#include "base/error.h"
#include "io/counts_load.h"
#include "io/transitions.h"
#include "relq/io.h"

relq_status relq_counts_read(const char *path, const relq_read_settings *settings,
                             relq_counts **counts, relq_error *error)
{
    const relq_read_settings defaults = {0};
    if (!settings)
        settings = &defaults;
    *counts = NULL;
    byte_source *source;
    TRY(source_open(path, &settings->progress, &source, error));
    bool is_counts_file = false;
    relq_status status = counts_file_ahead(source, &is_counts_file, error);
    if (status == RELQ_OK)
        status = is_counts_file ? counts_load(source, counts, error)
                                : transitions_read(source, settings, counts, error);
    if (status == RELQ_BAD_DATA)
        error_prefix(error, "%s: ", source_name(source));
    source_free(source);
    return status;
}
