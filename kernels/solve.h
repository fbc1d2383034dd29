/* Value iteration on a tile, in rounds of Gauss-Seidel sweeps over the pairs that may win. */
#ifndef RELQ_KERNELS_SOLVE_H
#define RELQ_KERNELS_SOLVE_H

#include "kernels/extrapolate.h"
#include "kernels/tile.h"

/* Corrections have farther to travel in a large tile, whose history also costs more to keep. With
 * many successors a pair they arrive at once, and only extrapolation gains anything. */
INLINE u32 round_length(const tile_view *tile)
{
    cursor nodes = tile->node_end - tile->first_node, pair_end = tile->first_pair[tile->node_end];
    cursor slots = tile->runs[pair_end].first - tile->first_slot_of_tile;
    bool dense = 2 * slots >= 7 * (pair_end - tile->first_pair_of_tile);
    return nodes < 2048 ? (dense ? 3 : 6) : nodes < 16384 ? 12 : 24;
}

/* Each lane's largest Bellman residual. */
INLINE vreal tile_measure(const tile_view *tile)
{
    vreal largest = splat(0);
    FOR_MY_NODES (node) {
        cursor pair = tile->first_pair[node], end = tile->first_pair[node + 1];
        vreal best = OF_PAIR(gap, pair);
        while (++pair < end)
            best = vmax(best, OF_PAIR(gap, pair));
        OF_NODE(best, node) = best;
        largest = vmax(largest, vabs(best));
    }
    return team_max(tile->self, largest);
}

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

/* Gauss-Seidel over the active pairs, ROWS nodes at a time. Returns each lane's largest change. */
INLINE vreal tile_sweep(const tile_view *tile, bool stretched)
{
    vreal change = splat(0);
    for (cursor first = tile->first_node; first < tile->node_end; first += ROWS) {
        cursor node = first + tile->self.row;
        vreal value = splat(0);
        if (node < tile->node_end) {
            cursor pair = tile->first_pair[node], end = OF_NODE(active_end, node);
            vreal own = step_of(tile, node - tile->first_node),
                  move = tile_back_up(tile, pair, own, stretched);
            while (++pair < end)
                move = vmax(move, tile_back_up(tile, pair, own, stretched));
            change = vmax(change, vabs(move));
            value = own + move;
        }
        team_sync();
        if (node < tile->node_end)
            set_step(tile, node, value);
        team_sync();
    }
    return team_max(tile->self, change);
}

/* Sweeps until every lane's change is under its goal, or has all but stopped falling. Returns
 * whether the tile is slow; its rounds then have one length, which extrapolation relies on. */
INLINE bool tile_sweep_round(const tile_view *tile, vreal goal, bool slow, u32 *sweeps)
{
    real excess = 0, halved = INFINITY;
    u32 done = 0, end = round_length(tile);
    do {
        excess =
            block_max(tile->self, (slow ? tile_sweep(tile, false) : tile_sweep(tile, true)) / goal);
        done++;
        if (!slow && excess < halved / 2) {
            halved = excess;
            end = done - 1 + round_length(tile);
        }
    } while (excess > 1 && done < end);
    *sweeps += done;
    return excess > 1;
}

/* Runs until the residual of every pair's equation, active or not, is within `target`, or the
 * sweeps reach `sweep_end`. Returns the residual. */
INLINE real tile_solve(const tile_view *tile, real target, u32 sweep_end, u32 *sweeps)
{
    extrapolation past = extrapolation_begin();
    bool slow = false;
    vreal residual = tile_measure(tile);
    for (u32 round = 0;; round++) {
        real largest = block_max(tile->self, residual);
        if (!(largest > target && largest < DIVERGED && *sweeps < sweep_end))
            return largest;
        /* The first round only has to find out which actions matter. */
        vreal goal = vmax(residual * (round ? 1e-5f : 0.2f), splat(target));
        tile_begin_round(tile, residual * (round ? 1 : 0.5f));
        slow = tile_sweep_round(tile, goal, slow, sweeps);
        if (slow)
            extrapolate_step(tile, &past);
        else
            past = extrapolation_begin();
        residual = tile_take_step(tile);
    }
}

#endif
