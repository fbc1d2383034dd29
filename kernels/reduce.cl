/* Adds a solved batch to the tallies. A work-item reads 8 samples at a time in every shape. Float
 * sums never span more than a chunk, and go on as integers, so batches can be cut anywhere between
 * chunks. */
#include "kernels/arguments.h"
#include "kernels/lanes.h"

#define STRIP 8U

typedef struct {
    __global const float *values;
    size_t block_stride;
    u32 sample_count;
} batch_view;

INLINE float8 strip_of(batch_view batch, u32 item, u32 sample)
{
    __global const float *lanes =
        batch.values + sample / BLOCK * batch.block_stride + (size_t)item * BLOCK;
    return ((__global const float8 *)lanes)[sample % BLOCK / STRIP];
}

/* All bits set in the lanes that hold one of the samples asked for. */
INLINE int8 live_lanes(batch_view batch, u32 sample)
{
    return (int8)(0, 1, 2, 3, 4, 5, 6, 7) < (int)(batch.sample_count - sample);
}

INLINE float8 where(int8 mask, float8 x)
{
    return as_float8(mask & as_int8(x));
}

/* Comparisons give -1 where they hold. */
INLINE u32 count_held(int8 masks)
{
    int4 four = masks.lo + masks.hi;
    int2 two = four.lo + four.hi;
    return (u32)(-two.x - two.y);
}

INLINE void sum_add(exact_sum *sum, float8 terms)
{
    float total = sum_of_8(terms);
    i64 high = (i64)(total * (1 / SUM_HIGH_UNIT));
    sum->high += high;
    sum->low += (i64)((total - (float)high * SUM_HIGH_UNIT) * SUM_LOW_STEPS);
}

/* Runs the statement for each strip of a chunk. Its copy for whole strips has a constant mask,
 * which the compiler removes. */
#define FOR_STRIPS(chunk_start, statement)                                                         \
    do {                                                                                           \
        u32 end = min((chunk_start) + chunk, batch.sample_count), sample = chunk_start;            \
        for (const int8 live = -1; sample + STRIP <= end; sample += STRIP)                         \
            statement;                                                                             \
        const int8 live = live_lanes(batch, sample);                                               \
        if (sample < end)                                                                          \
            statement;                                                                             \
    } while (0)

/* Returns the pair's largest advantage. */
INLINE float tally_moments(batch_view batch, u32 chunk, u32 pair, u32 offset_item, pair_rivals own,
                           __global pair_tally *stored)
{
    pair_tally tally = *stored;
    float8 highest = -INFINITY;
    int8 keeps_up = 0;
    for (u32 start = 0; start < batch.sample_count; start += chunk) {
        float8 q_sum = 0, q_squares = 0, advantage_sum = 0;
        FOR_STRIPS(start, {
            float8 advantage = strip_of(batch, pair, sample);
            float8 deviation = where(live, advantage - own.advantage);
            float8 q = deviation + where(live, strip_of(batch, offset_item, sample));
            highest = highest > advantage ? highest : advantage;
            keeps_up +=
                live & (strip_of(batch, own.state_begin, sample) - advantage <= own.allowance);
            advantage_sum += deviation;
            q_sum += q;
            q_squares += q * q;
        });
        sum_add(&tally.q, q_sum);
        sum_add(&tally.q_squared, q_squares);
        sum_add(&tally.advantage, advantage_sum);
    }
    tally.keeps_up += count_held(keeps_up);
    *stored = tally;
    return max_of_8(highest);
}

INLINE void tally_comparison(batch_view batch, u32 chunk, u32 first, u32 second, float mean,
                             __global comparison_tally *stored)
{
    comparison_tally tally = *stored;
    int8 first_holds = 0, second_holds = 0;
    for (u32 start = 0; start < batch.sample_count; start += chunk) {
        float8 squares = 0;
        FOR_STRIPS(start, {
            float8 difference = strip_of(batch, first, sample) - strip_of(batch, second, sample);
            float8 deviation = where(live, difference - mean);
            first_holds += live & (difference >= -1);
            second_holds += live & (difference <= 1);
            squares += deviation * deviation;
        });
        sum_add(&tally.difference_squared, squares);
    }
    tally.first_holds += count_held(first_holds);
    tally.second_holds += count_held(second_holds);
    *stored = tally;
}

__kernel void reduce_pairs(KERNEL_ARGUMENTS)
{
    u32 pair = launch.first_item + (u32)get_global_id(0);
    if (pair >= launch.item_end)
        return;
    batch_view batch = {values, VALUES_A_SAMPLE * BLOCK, launch.sample_count};
    __global const pair_rivals *rivals = MODEL(pair_rivals, MODEL_RIVALS);
    pair_rivals own = rivals[pair];
    __global float *highest = TALLY(float, TALLY_HIGHEST);
    highest[pair] = tally_moments(batch, launch.chunk, pair, launch.pair_count + own.node, own,
                                  TALLY(pair_tally, TALLY_PAIRS) + pair);
    __global comparison_tally *tally =
        TALLY(comparison_tally, TALLY_COMPARISONS) + own.first_comparison;
    for (u32 rival = pair + 1; rival < own.state_end; rival++)
        tally_comparison(batch, launch.chunk, pair, rival, own.advantage - rivals[rival].advantage,
                         tally++);
}

/* One work-item for each candidate action of a context, and each chunk. */
__kernel void reduce_candidates(KERNEL_ARGUMENTS)
{
    u32 candidate = launch.first_item + (u32)get_global_id(0);
    if (candidate >= launch.item_end)
        return;
    __global const member_record *members = MODEL(member_record, MODEL_MEMBERS);
    u32 begin = MODEL(u32, MODEL_FIRST_MEMBER)[candidate];
    u32 member_end = MODEL(u32, MODEL_FIRST_MEMBER)[candidate + 1];
    /* Most candidates fail somewhere in every sample, and need no look at the batch. */
    for (u32 member = begin; member < member_end; member++)
        if (TALLY(float, TALLY_HIGHEST)[members[member].pair] < members[member].least)
            return;

    batch_view batch = {values, VALUES_A_SAMPLE * BLOCK, launch.sample_count};
    u32 chunk = launch.chunk;
    int8 served = 0;
    FOR_STRIPS((u32)get_global_id(1) * chunk, {
        int8 serves = live;
        for (u32 member = begin; member < member_end; member++)
            serves &= strip_of(batch, members[member].pair, sample) >= members[member].least;
        served += serves;
    });
    atomic_add(TALLY(u32, TALLY_CANDIDATES) + candidate, count_held(served));
}
