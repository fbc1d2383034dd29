/* What the fuzz targets share. */
#ifndef RELQ_TESTS_FUZZ_REQUIRE_H
#define RELQ_TESTS_FUZZ_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(#condition))

static inline _Noreturn void fail_at(const char *condition)
{
    fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static inline memory_file memory_file_of(const void *bytes, size_t size)
{
    memory_file file = {.descriptor = memfd_create("input", 0)};
    REQUIRE(write(file.descriptor, bytes, size) == (ssize_t)size);
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

#endif
