/* The variance of Q along lines, LANES neighbouring lines at a time: a strip. */
#include "kernels/table_arguments.h"

/* The nth piece of a work-item's share. Neighbouring work-items take neighbouring pieces. */
INLINE u32 piece_of(u32 item, u32 share, u32 nth)
{
    return (item / TEAM * share + nth) * TEAM + item % TEAM;
}

typedef struct {
    __global const float *values, *visits; /* at the strip's first column */
    __global const u32 *rows;
    u32 first, end, width;
} line_strip;

/* Sets `*q`, to NaN where it does not count, and returns its weight. */
INLINE vreal strip_entry(line_strip strip, u32 member, bool listed, u32 use_of_visits, vreal *q)
{
    size_t at = (size_t)(listed ? strip.rows[member] : member) * strip.width;
    *q = load_anywhere(strip.values + at);
    vreal weight = splat(1);
    if (use_of_visits != VISITS_UNKNOWN) {
        vreal seen = load_anywhere(strip.visits + at);
        *q = choose(seen > 0, *q, splat(NAN));
        weight = use_of_visits == VISITS_WEIGH ? seen : weight;
    }
    return choose(*q >= -INFINITY, weight, splat(0));
}

/* Adds each line's sum of w (q - mean)^2 over its degrees of freedom, W - sum(w^2) / W, which is
 * n - 1 without weights. Weighted lines count by those degrees, the others alike. */
INLINE void add_strip(line_strip strip, vint live, bool listed, u32 use_of_visits, vreal *totals,
                      vreal *weights)
{
    vreal q, mass = splat(0), sum = mass, crossed = mass;
    vreal low = splat(INFINITY), high = -low;
    for (u32 member = strip.first; member < strip.end; member++) {
        vreal weight = strip_entry(strip, member, listed, use_of_visits, &q);
        low = vmin(q, low);
        high = vmax(q, high);
        sum += choose(weight > 0, weight * q, splat(0));
        if (use_of_visits == VISITS_WEIGH)
            crossed += weight * mass;
        mass += weight;
    }
    /* The clamp gives equal values a variance of exactly 0. */
    vreal mean = vmin(vmax(sum / mass, low), high), scatter = splat(0);
    for (u32 member = strip.first; member < strip.end; member++) {
        vreal weight = strip_entry(strip, member, listed, use_of_visits, &q);
        vreal deviation = choose(weight > 0, q - mean, splat(0));
        scatter += (use_of_visits == VISITS_WEIGH ? weight * deviation : deviation) * deviation;
    }
    bool weighs = use_of_visits == VISITS_WEIGH;
    vreal degrees = weighs ? 2 * crossed / mass : mass - 1;
    vint counts = live & (degrees > 0);
    *totals += choose(counts, weighs ? scatter : scatter / degrees, splat(0));
    *weights += choose(counts, weighs ? degrees : splat(1), splat(0));
}

__kernel WHOLE_TEAM void sum_lines(TABLE_ARGUMENTS)
{
    u32 item = launch.first_item + (u32)get_global_id(0);
    if (item >= launch.item_end)
        return;
    lines_record shape = launch.lines;
    size_t table = (size_t)(item / shape.items_a_table) * launch.stride;
    u32 strips = (shape.width + LANES - 1) / LANES;
    __global const u32 *first = lines + shape.listed_at;
    bool listed = shape.listed_at != 0;
    vreal totals = splat(0), weights = splat(0);
    for (u32 nth = 0; nth < launch.share; nth++) {
        u32 piece = piece_of(item % shape.items_a_table, launch.share, nth);
        u32 bundle = piece / strips, column = piece % strips * LANES;
        if (bundle >= shape.bundle_count)
            break;
        __global const float *values = (shape.of_ranks ? ranks : tables) + table + column;
        line_strip strip = {values,
                            shape.use_of_visits ? visits + table + column : values,
                            listed ? first + shape.bundle_count + 1 : first,
                            listed ? first[bundle] : bundle * shape.length,
                            listed ? first[bundle + 1] : (bundle + 1) * shape.length,
                            shape.width};
        vint live = lane_numbers() < shape.width - column;
        /* A caller's array is the large case, and gets a copy without branches. */
        if (!listed && shape.use_of_visits == VISITS_UNKNOWN)
            add_strip(strip, live, false, VISITS_UNKNOWN, &totals, &weights);
        else
            add_strip(strip, live, listed, shape.use_of_visits, &totals, &weights);
    }
    line_sum sum = {lanes_sum(totals), lanes_sum(weights)};
    ((__global line_sum *)lines)[item] = sum;
}

/* An entry's mid-rank among those of its state that count, from 0 to 1; NaN if it is alone. */
__kernel WHOLE_TEAM void rank_actions(TABLE_ARGUMENTS)
{
    u32 item = launch.first_item + (u32)get_global_id(0), actions = launch.action_count;
    bool masked = launch.lines.use_of_visits != VISITS_UNKNOWN;
    for (u32 nth = 0; nth < launch.share && item < launch.item_end; nth++) {
        u32 entry = piece_of(item, launch.share, nth), within = entry % launch.stride;
        if (entry >= launch.table_count * launch.stride)
            return;
        u32 row = entry - within % actions, below = 0, others = 0;
        float own = tables[entry];
        bool counts = within < launch.state_count * actions && own >= -INFINITY;
        for (u32 other = row; counts && other < row + actions; other++) {
            float q = tables[other];
            if (other == entry || !(q >= -INFINITY) || (masked && !(visits[other] > 0)))
                continue;
            below += (u32)(q < own) + (u32)(q <= own);
            others += 2;
        }
        ranks[entry] = others ? (float)below / (float)others : NAN;
    }
}
