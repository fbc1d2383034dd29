/* The two kinds of device, and how each is found. */
#ifndef RELQ_DEVICE_BACKENDS_H
#define RELQ_DEVICE_BACKENDS_H

#include "device/device.h"

#define MOST_DEVICES 64U
#define MEBIBYTE (1ULL << 20)
/* A processor is fastest with a batch that stays in its cache. */
#define PROCESSOR_BATCH_BYTES (16 * MEBIBYTE)

#define PROCESSOR_SWEEPS 256U
/* With fewer long jobs to a launch, cores wait for the slowest. */
#define PROCESSOR_JOBS 4U

typedef struct {
    const device_backend *backend;
    void *handle;
    relq_device_info info;
} found_device;

extern const device_backend opencl_backend;

/* Lists up to `capacity` OpenCL devices, best first, and returns how many. */
unsigned opencl_find(found_device *devices, unsigned capacity);

/* Whether this process is a fork of one that had loaded the drivers, whose threads it lacks. */
bool opencl_is_lost(void);

found_device cpu_find(void);

#endif
