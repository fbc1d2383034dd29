/* One sampled MDP a lane. These headers let the same source serve four shapes:
 *   a CPU under OpenCL   16 lanes, one work-item a group
 *   a GPU                few lanes, COLUMNS work-items side by side, ROWS sharing out the states
 *   the `cpu` device     C, with the processor's own vectors
 *   the host's solver    C, one lane of float64 (solve.h only)
 * A block is the LANES * COLUMNS samples that one group solves together. */
#ifndef RELQ_KERNELS_LANES_H
#define RELQ_KERNELS_LANES_H

#ifdef __OPENCL_C_VERSION__
#include "kernels/lanes_opencl.h"
#else
#include "kernels/lanes_c.h"
#endif

enum { BLOCK = LANES * COLUMNS };

/* Counts in inner loops. A processor's compiler turns one that cannot wrap into a pointer. */
#if ROWS * COLUMNS > 1
typedef unsigned cursor;
#else
typedef size_t cursor;
#endif
/* A group keeps the steps of a tile with this many nodes in local memory. */
#ifndef NEAR_NODES
#define NEAR_NODES 0
#endif

/* Arrays of lanes interleave the columns, so that neighbouring work-items read neighbouring words.
 */
#define AT(array, index) (array)[(size_t)(index)*COLUMNS]

#if LANES > 1
typedef union {
    vreal reals;
    vuint words;
    float real_at[LANES];
    unsigned word_at[LANES];
} lane_array;

INLINE vuint lane_numbers(void)
{
    lane_array numbers;
    UNROLLED for (unsigned lane = 0; lane < LANES; lane++) numbers.word_at[lane] = lane;
    return numbers.words;
}
#endif

/* A work-item's place in its group. */
typedef struct {
    unsigned row, column;
    __local vreal *exchange; /* [ROWS * COLUMNS] */
} team;

INLINE void team_sync(void)
{
#if ROWS * COLUMNS > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

/* Each lane's sum, or its largest value, over the rows; always in the same order. */
INLINE vreal team_fold(team self, vreal x, bool add)
{
    if (ROWS == 1)
        return x;
    self.exchange[self.row * COLUMNS + self.column] = x;
    team_sync();
    vreal folded = self.exchange[self.column];
    for (unsigned row = 1; row < ROWS; row++) {
        vreal other = self.exchange[row * COLUMNS + self.column];
        if (add)
            folded += other;
        else
            folded = vmax(folded, other);
    }
    team_sync();
    return folded;
}

INLINE vreal team_sum(team self, vreal x)
{
    return team_fold(self, x, true);
}

INLINE vreal team_max(team self, vreal x)
{
    return team_fold(self, x, false);
}

/* The largest over the whole block of a value on which the rows agree. */
INLINE real block_max(team self, vreal x)
{
    if (COLUMNS > 1) {
        if (self.row == 0)
            self.exchange[self.column] = x;
        team_sync();
        for (unsigned column = 0; column < COLUMNS; column++)
            x = vmax(x, self.exchange[column]);
        team_sync();
    }
    return lanes_max(x);
}

#endif
