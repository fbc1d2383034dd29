/* Rounds for a large tile whose nodes lead only to nodes near them, as on a map. A whole sweep
 * carries news only one move against its order, and finds nothing in cache. So a window rolls
 * through the tile instead, and its nodes settle before those that depend on them begin. */
#ifndef RELQ_KERNELS_ROLLING_H
#define RELQ_KERNELS_ROLLING_H

#include "kernels/extrapolate.h"
#include "kernels/sweep.h"

/* A tile that needs more sweeps has slow modes that span it, and is left to extrapolate.h. */
#define ROLLING_SWEEPS 512U

/* The window takes in one stride for each sweep of it, and lets go of those that have met the goal
 * or had WINDOW_STRIDES sweeps. Returns the work done, in whole sweeps. */
INLINE u32 roll_window(const tile_view *tile, vreal goal)
{
    u32 nodes = tile->node_end - tile->first_node, strides = (nodes - 1) / tile->stride + 1;
    u32 swept = 0;
    for (u32 tail = 0, head = 0; tail < strides; head++) {
        for (u32 at = tail; at <= head && at < strides; at++, swept++) {
            cursor from = tile->first_node + at * tile->stride;
            cursor to = at + 1 < strides ? from + tile->stride : tile->node_end;
            bool met = block_max(tile->self, tile_sweep(tile, from, to, false) / goal) <= 1;
            if (at == tail && at < head && (met || head - at >= WINDOW_STRIDES - 1))
                tail++;
        }
    }
    return strides > 1 ? swept / strides : swept;
}

/* What is slow here are many small basins, each at its own rate, so each node takes the secant
 * through its last two steps. Going farther than half as far again unsettles its neighbours. */
INLINE void lengthen_steps(const tile_view *tile, bool has_past)
{
    FOR_MY_NODES (node) {
        vreal step = OF_NODE(step, node), factor = splat(1);
        if (has_past) {
            vreal secant = LAST_MOVE(node) / (LAST_STEP(node) - step);
            factor = choose(secant > 1, vmin(secant, splat(1.5f)), factor);
        }
        LAST_STEP(node) = step;
        LAST_MOVE(node) = OF_NODE(step, node) = factor * step;
    }
    team_sync();
}

#endif
