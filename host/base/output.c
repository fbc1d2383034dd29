#include "relq/output.h"

#include "base/error.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct relq_output {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* empty where the stream writes directly, or once committed */
};

static relq_status fail_writing(const char *path, relq_error *error)
{
    return FAIL(error, RELQ_IO_FAILED, "cannot write %s: %s",
                strcmp(path, "-") == 0 ? "standard output" : path, strerror(errno ? errno : EIO));
}

/* Beside the target, because a rename is atomic only within one file system. */
static FILE *open_temporary(relq_output *output)
{
    const char *slash = strrchr(output->path, '/');
    int folder_length = slash ? (int)(slash - output->path) + 1 : 0;
    for (unsigned attempt = 0;; attempt++) {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.relq-%d-%u.tmp", folder_length,
                 output->path, (int)getpid(), attempt);
        FILE *stream = fopen(output->temporary, "wxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

static FILE *open_stream(relq_output *output, const char *path)
{
    struct stat old;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return stdout;
    if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? open_temporary(output) : NULL;
    if (!S_ISREG(old.st_mode))
        return fopen(path, "we");
    /* Replace what a link points to, and keep the file's permissions. */
    if (access(path, W_OK) != 0 || !realpath(path, output->path))
        return NULL;
    FILE *stream = open_temporary(output);
    if (stream)
        fchmod(fileno(stream), old.st_mode & 0777);
    return stream;
}

relq_status relq_output_open(const char *path, relq_output **output, relq_error *error)
{
    *output = calloc(1, sizeof **output);
    if (!*output)
        return FAIL_MEMORY(error);
    snprintf((*output)->path, sizeof(*output)->path, "%s", path);
    (*output)->stream = open_stream(*output, path);
    if ((*output)->stream)
        return RELQ_OK;
    relq_status status = fail_writing(path, error);
    free(*output);
    *output = NULL;
    return status;
}

FILE *relq_output_stream(relq_output *output)
{
    return output->stream;
}

relq_status relq_output_flush(relq_output *output, relq_error *error)
{
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        (output->temporary[0] && fsync(fileno(output->stream)) != 0))
        return fail_writing(output->path, error);
    return RELQ_OK;
}

relq_status relq_output_commit(relq_output *output, relq_error *error)
{
    TRY(relq_output_flush(output, error));
    if (output->temporary[0] && rename(output->temporary, output->path) != 0)
        return fail_writing(output->path, error);
    output->temporary[0] = '\0';
    return RELQ_OK;
}

void relq_output_free(relq_output *output)
{
    if (!output)
        return;
    if (output->stream != stdout)
        fclose(output->stream);
    if (output->temporary[0])
        unlink(output->temporary);
    free(output);
}
