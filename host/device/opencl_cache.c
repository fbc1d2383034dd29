/* Keeps built programs on disk. PoCL has a cache of its own, but runs the preprocessor to look in
 * it, which takes half of a small analysis's time. A cache that fails costs only time. */
#include "base/memory.h"
#include "device/opencl.h"
#include "relq/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MOST_BINARY_BYTES (64 * MEBIBYTE)

bool opencl_cache_place(const opencl_device *device, const char *source, const char *options,
                        char path[PATH_MAX])
{
    static const cl_device_info facts[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache && *cache;
    if (!device->processor || !(named || home))
        return false;
    XXH64_hash_t key = XXH64(options, strlen(options), XXH64(source, strlen(source), 0));
    for (size_t fact = 0; fact < sizeof facts / sizeof *facts; fact++) {
        char text[1024] = "";
        clGetDeviceInfo(device->id, facts[fact], sizeof text - 1, text, NULL);
        key = XXH64(text, strlen(text), key);
    }
    int length = snprintf(path, PATH_MAX, named ? "%s" : "%s/.cache", named ? cache : home);
    if (length > PATH_MAX - 64)
        return false;
    mkdir(path, 0700);
    length += snprintf(path + length, 16, "/relq-gpu");
    mkdir(path, 0700);
    snprintf(path + length, 32, "/%016llx.bin", (unsigned long long)key);
    return true;
}

/* A file is a checksum and then the binary. */
cl_program opencl_cache_load(const opencl_device *device, const char *path, const char *options)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    XXH64_hash_t checksum;
    unsigned char *binary = malloc(MOST_BINARY_BYTES);
    size_t length = binary && fread(&checksum, sizeof checksum, 1, file) == 1
                        ? fread(binary, 1, MOST_BINARY_BYTES, file)
                        : 0;
    fclose(file);
    cl_program program = NULL;
    if (length && XXH64(binary, length, 0) == checksum)
        program = clCreateProgramWithBinary(device->context, 1, &device->id, &length,
                                            (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    if (program && clBuildProgram(program, 1, &device->id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

void opencl_cache_store(cl_program program, const char *path)
{
    relq_output *output;
    if (relq_output_open(path, &output, NULL) != RELQ_OK)
        return;
    size_t length = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    unsigned char *binary = length ? malloc(length) : NULL;
    if (binary && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
                      CL_SUCCESS) {
        XXH64_hash_t checksum = XXH64(binary, length, 0);
        fwrite(&checksum, sizeof checksum, 1, relq_output_stream(output));
        fwrite(binary, 1, length, relq_output_stream(output));
        relq_output_commit(output, NULL);
    }
    free(binary);
    relq_output_free(output);
}
