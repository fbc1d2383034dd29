/* One sampled MDP a lane. This header lets the same source serve three shapes:
 *   a CPU under OpenCL   LANES = 8 or 16, one work-item a group
 *   a GPU                LANES = 1 or 4, COLUMNS work-items side by side, ROWS sharing out the
 * states the host's solver    plain C, one lane of float64 (solve.h only) A block is the LANES *
 * COLUMNS samples that one group solves together. */
#ifndef RELQ_KERNELS_LANES_H
#define RELQ_KERNELS_LANES_H

#ifdef __OPENCL_C_VERSION__

typedef float real;
#define EPSILON FLT_EPSILON
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)
#if LANES == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, LANES)
#endif
typedef WIDE(float) vreal;
typedef WIDE(uint) vuint;
typedef WIDE(int) vint;
#define vreal_from_int WIDE(convert_float)
#define vreal_from_bits WIDE(as_float)
#define bits_of WIDE(as_uint)
#define signed_bits_of WIDE(as_int)

INLINE float sum_of_8(float8 x)
{
    float4 four = x.lo + x.hi;
    float2 two = four.lo + four.hi;
    return two.x + two.y;
}

INLINE float max_of_8(float8 x)
{
    float4 four = x.lo > x.hi ? x.lo : x.hi;
    float2 two = four.lo > four.hi ? four.lo : four.hi;
    return two.x > two.y ? two.x : two.y;
}

INLINE real lanes_max(vreal x)
{
#if LANES == 1
    return x;
#elif LANES == 4
    return max_of_8((float8)(x, x));
#elif LANES == 8
    return max_of_8(x);
#else
    return max_of_8(x.lo > x.hi ? x.lo : x.hi);
#endif
}

#else

#include <float.h>
#include <math.h>
#define LANES 1
#define COLUMNS 1
#define ROWS 1
#define INLINE static inline
#define UNROLLED
#define __global
#define __local
typedef double real;
#define EPSILON DBL_EPSILON
typedef double vreal;

INLINE real lanes_max(vreal x)
{
    return x;
}

#endif

#define BLOCK (LANES * COLUMNS)

/* Arrays of lanes interleave the columns, so that neighbouring work-items read neighbouring words.
 */
#define AT(array, index) (array)[(size_t)(index)*COLUMNS]

/* Unlike fmax, this is one instruction on every device. */
INLINE vreal vmax(vreal a, vreal b)
{
    return a > b ? a : b;
}

INLINE vreal vmin(vreal a, vreal b)
{
    return a < b ? a : b;
}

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
        folded = add ? folded + other : vmax(folded, other);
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
