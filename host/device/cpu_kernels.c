/* CMake compiles this file several times, with LANES, VARIANT and the instruction set's flags. */
#include "device/cpu_kernels.h"

#include "kernels/reduce.cl"
#include "kernels/solve.cl"

#define ARGUMENTS                                                                                  \
    shared, buffers[BUFFER_MODEL], buffers[BUFFER_TALLIES], buffers[BUFFER_VALUES],                \
        buffers[BUFFER_SCRATCH], buffers[BUFFER_JOBS], buffers[BUFFER_JOBS_TAKEN], item

static void run(kernel_id kernel, const launch_record *launch, void *const buffers[BUFFER_COUNT],
                uint32_t begin, uint32_t end, uint32_t row)
{
    const launch_record shared = *launch;
    for (u32 item[] = {begin, row}; item[0] < end; item[0]++) {
        if (kernel == KERNEL_SOLVE)
            solve_tiles(ARGUMENTS);
        else if (kernel == KERNEL_PAIRS)
            reduce_pairs(ARGUMENTS);
        else
            reduce_candidates(ARGUMENTS);
    }
}

const cpu_kernels VARIANT = {INSTRUCTIONS, LANES, run};
