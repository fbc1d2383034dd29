/* The kernels compiled as C, once for each instruction set. */
#ifndef RELQ_DEVICE_CPU_KERNELS_H
#define RELQ_DEVICE_CPU_KERNELS_H

#include "device/device.h"

typedef struct {
    const char *instructions;
    uint32_t lanes;
    /* Runs the work-items from `begin` to `end` of one row. */
    void (*run)(kernel_id kernel, const launch_record *launch, void *const buffers[BUFFER_COUNT],
                uint32_t begin, uint32_t end, uint32_t row);
    void (*run_table)(table_kernel kernel, const table_launch *launch,
                      void *const buffers[BUFFER_COUNT], uint32_t group);
} cpu_kernels;

extern const cpu_kernels cpu_kernels_plain, cpu_kernels_avx2, cpu_kernels_avx512;

#endif
