/* One Gauss-Seidel sweep over the pairs that may win. */
#ifndef RELQ_KERNELS_SWEEP_H
#define RELQ_KERNELS_SWEEP_H

#include "kernels/tile.h"

INLINE vreal step_of(const tile_view *tile, cursor place)
{
    return IS_NEAR ? AT(tile->near_step, place) : AT(tile->step, place);
}

INLINE void set_step(const tile_view *tile, cursor node, vreal step)
{
    OF_NODE(step, node) = step;
    if (IS_NEAR)
        OF_NODE(near_step, node) = step;
}

/* Pairs are sorted by their mean value, so those that may win within `margin` are a short prefix.
 */
INLINE void tile_begin_round(const tile_view *tile, vreal margin)
{
    FOR_MY_NODES (node) {
        cursor first = tile->first_pair[node], last = tile->first_pair[node + 1] - 1;
        vreal bar = OF_NODE(best, node) - margin;
        while (last > first && lanes_max(OF_PAIR(gap, last) - bar) < 0)
            last--;
        OF_NODE(active_end, node) = (u32)last + 1;
        set_step(tile, node, splat(0));
    }
    team_sync();
}

/* How far a pair would move its node from `own`. */
INLINE vreal tile_back_up(const tile_view *tile, cursor pair, vreal own, bool stretched)
{
    slot_runs runs = tile->runs[pair];
    vreal value = OF_PAIR(gap, pair) - own;
    FOR_SLOTS(runs.first, runs.inner_end,
              value += live * WEIGHT(slot) * step_of(tile, tile->target[slot]));
    return stretched ? value * runs.stretch : value;
}

/* ROWS nodes at a time. Returns each lane's largest change. */
INLINE vreal tile_sweep(const tile_view *tile, cursor from, cursor to, bool stretched)
{
    vreal change = splat(0);
    for (cursor first = from; first < to; first += ROWS) {
        cursor node = first + tile->self.row;
        vreal value = splat(0);
        if (node < to) {
            cursor pair = tile->first_pair[node], end = OF_NODE(active_end, node);
            vreal own = step_of(tile, node - tile->first_node),
                  move = tile_back_up(tile, pair, own, stretched);
            while (++pair < end)
                move = vmax(move, tile_back_up(tile, pair, own, stretched));
            change = vmax(change, vabs(move));
            value = own + move;
        }
        team_sync();
        if (node < to)
            set_step(tile, node, value);
        team_sync();
    }
    return team_max(tile->self, change);
}

#endif
