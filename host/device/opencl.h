/* The OpenCL side of a device, shared by the files of this folder alone. */
#ifndef RELQ_DEVICE_OPENCL_H
#define RELQ_DEVICE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include "device/device.h"

#include <CL/cl.h>
#include <pthread.h>

extern const char kernel_source[];

/* The build parameters of kernels/lanes.h. */
typedef struct {
    unsigned lanes, columns, rows;
} kernel_shape;

struct relq_device {
    char *choice;
    pthread_t starter;
    bool starting;
    relq_error start_error;

    device_traits traits;
    kernel_shape shape;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[KERNEL_COUNT];
    size_t group_sizes[KERNEL_COUNT];
    cl_mem buffers[BUFFER_COUNT];
};

/* RELQ_OK for CL_SUCCESS. `doing` completes "the device failed ...". */
relq_status opencl_check(cl_int code, const char *doing, relq_error *error);

relq_status opencl_choose(const char *choice, cl_device_id *id, relq_device_info *info,
                          relq_error *error);

/* Builds `source` for the device's shape. */
relq_status opencl_compile(const relq_device *device, const char *source, cl_program *program,
                           relq_error *error);

/* Chooses a shape that the device can run, and makes the kernels. */
relq_status opencl_build_kernels(relq_device *device, relq_error *error);
void opencl_release_kernels(relq_device *device);

#endif
