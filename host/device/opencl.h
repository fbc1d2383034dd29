/* The OpenCL side of a device, shared by the files of this folder alone. */
#ifndef RELQ_DEVICE_OPENCL_H
#define RELQ_DEVICE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include "device/backends.h"

#include <CL/cl.h>
#include <limits.h>

extern const char kernel_source[];

/* The build parameters of kernels/lanes.h. */
typedef struct {
    unsigned lanes, columns, rows;
} kernel_shape;

typedef struct {
    kernel_shape shape;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[KERNEL_COUNT];
    size_t group_sizes[KERNEL_COUNT];
    cl_mem buffers[BUFFER_COUNT];
    bool processor;
    void *backing[BUFFER_COUNT]; /* of a processor's buffers, so that they lie on huge pages */
} opencl_device;

/* RELQ_OK for CL_SUCCESS. `doing` completes "the device failed ...". */
relq_status opencl_check(cl_int code, const char *doing, relq_error *error);

/* Builds `source` for the device's shape. */
relq_status opencl_compile(const opencl_device *device, const char *source, cl_program *program,
                           relq_error *error);

/* The file that keeps a program, if this device's programs are kept. */
bool opencl_cache_place(const opencl_device *device, const char *source, const char *options,
                        char path[PATH_MAX]);
/* Built, or NULL if the file is absent, damaged or refused by the driver. */
cl_program opencl_cache_load(const opencl_device *device, const char *path, const char *options);
void opencl_cache_store(cl_program program, const char *path);

/* Chooses a shape that the device can run, and makes the kernels. */
relq_status opencl_build_kernels(opencl_device *device, relq_error *error);
void opencl_release_kernels(opencl_device *device);

#endif
