/* Solves one tile of an MDP: a run of nodes whose other successors are solved already.
 *
 * The unknown is each node's offset from a guess at its value. Every pair carries its gap, by
 * which it beats the current value, and each round of sweeps finds a step that is then folded into
 * the gaps. So rounding errors shrink with the step, and float32 reaches any residual, however
 * large the values or close gamma is to 1. */
#ifndef RELQ_KERNELS_SOLVE_H
#define RELQ_KERNELS_SOLVE_H

#include "kernels/lanes.h"
#include "kernels/records.h"

typedef struct {
    team self;
    u32 first_node, node_end, first_pair_of_tile, first_slot_of_tile;
    real gamma, one_minus_gamma;
    __global const u32 *first_pair;
    __global const slot_runs *runs;
    __global const u32 *target; /* a slot's node: counted within the tile for the inner ones */
    __global const real *td;    /* r + gamma V(s') - V(s), for the guess V */
    __global vreal *offset;     /* [node] */
    /* Scratch, counted within the tile. Self-loops are solved out: a pair's equation is divided
     * by its `share`, 1 - gamma P(stay). */
    __global vreal *weight;             /* [slot]: gamma P / share */
    __global vreal *gap, *leak, *share; /* [pair]; the leak is 1 less the inner weights */
    __global vreal *step, *best;        /* [node]; the best gap is the Bellman residual */
    __global u32 *active_end;           /* [node]: sweeps pass over the pairs from here on */
} tile_view;

/* Lays the scratch arrays out from `scratch`, which has room for TILE_SCRATCH. */
INLINE void tile_place(tile_view *tile, u32 first_node, u32 node_end, __global vreal *scratch)
{
    tile->first_node = first_node;
    tile->node_end = node_end;
    tile->first_pair_of_tile = tile->first_pair[first_node];
    tile->first_slot_of_tile = tile->runs[tile->first_pair_of_tile].first;
    u32 nodes = node_end - first_node;
    u32 pairs = tile->first_pair[node_end] - tile->first_pair_of_tile;
    tile->active_end = (__global u32 *)scratch + tile->self.column;
    tile->step = &AT(scratch, nodes) + tile->self.column;
    tile->best = &AT(tile->step, nodes);
    tile->gap = &AT(tile->best, nodes);
    tile->leak = &AT(tile->gap, pairs);
    tile->share = &AT(tile->leak, pairs);
    tile->weight = &AT(tile->share, pairs);
}

#define OF_NODE(array, node) AT(tile->array, (node)-tile->first_node)
#define OF_PAIR(array, pair) AT(tile->array, (pair)-tile->first_pair_of_tile)
#define WEIGHT(slot) AT(tile->weight, (slot)-tile->first_slot_of_tile)
#define FOR_MY_NODES(node)                                                                         \
    for (u32 node = tile->first_node + tile->self.row; (node) < tile->node_end; (node) += ROWS)

/* Turns a pair's unnormalised weights into its equation. `payoff` is any reward beyond the slots'
 * own, times its weight. Nothing is subtracted, so a tiny leak keeps its digits. */
INLINE void tile_fold_pair(const tile_view *tile, u32 pair, vreal payoff)
{
    slot_runs runs = tile->runs[pair];
    u32 end = tile->runs[pair + 1].first, slot = runs.first;
    vreal inner = 0, staying = 0, leaving = 0;
    for (; slot < runs.inner_end; slot++) {
        inner += WEIGHT(slot);
        payoff += WEIGHT(slot) * tile->td[slot];
    }
    for (; slot < runs.outer_end; slot++) {
        vreal known = tile->gamma * AT(tile->offset, tile->target[slot]);
        leaving += WEIGHT(slot);
        payoff += WEIGHT(slot) * (tile->td[slot] + known);
    }
    for (; slot < runs.self_end; slot++) {
        staying += WEIGHT(slot);
        payoff += WEIGHT(slot) * tile->td[slot];
    }
    for (; slot < end; slot++) {
        leaving += WEIGHT(slot);
        payoff += WEIGHT(slot) * tile->td[slot];
    }
    /* At gamma 1 a pure self-loop has no share; the floor makes its gap huge, not infinite. */
    vreal total = inner + staying + leaving;
    vreal leak = leaving + tile->one_minus_gamma * (inner + staying) + 1e-18f * total;
    vreal moving = leak + tile->gamma * inner, scale = 1 / moving;
    OF_PAIR(gap, pair) = payoff * scale;
    OF_PAIR(leak, pair) = leak * scale;
    OF_PAIR(share, pair) = moving / total;
    scale *= tile->gamma;
    for (slot = runs.first; slot < runs.inner_end; slot++)
        WEIGHT(slot) *= scale;
}

/* Moves the gaps by `factor` steps. Differences between neighbours stay small when a whole
 * component moves, which is why the weights multiply those and not the steps. */
INLINE void tile_shift_gaps(const tile_view *tile, vreal factor)
{
    FOR_MY_NODES (node) {
        vreal own = OF_NODE(step, node);
        u32 end = tile->first_pair[node + 1];
        for (u32 pair = tile->first_pair[node]; pair < end; pair++) {
            slot_runs runs = tile->runs[pair];
            vreal shift = -OF_PAIR(leak, pair) * own;
            for (u32 slot = runs.first; slot < runs.inner_end; slot++)
                shift += WEIGHT(slot) * (AT(tile->step, tile->target[slot]) - own);
            OF_PAIR(gap, pair) += factor * shift;
        }
        AT(tile->offset, node) += factor * own;
    }
    team_sync();
}

/* Starts from offsets of 0, or from those that an earlier launch left. */
INLINE void tile_start(const tile_view *tile, bool resume)
{
    FOR_MY_NODES (node) {
        if (resume)
            OF_NODE(step, node) = AT(tile->offset, node);
        AT(tile->offset, node) = 0;
        OF_NODE(best, node) = 0;
    }
    team_sync();
    if (resume)
        tile_shift_gaps(tile, 1);
}

typedef struct {
    vreal residual; /* the largest, for each lane */
    vreal further;  /* how many more of the last step would leave the least squared residual */
} tile_survey;

INLINE tile_survey tile_measure(const tile_view *tile)
{
    vreal largest = 0, along = 0, length = 0;
    FOR_MY_NODES (node) {
        u32 pair = tile->first_pair[node], end = tile->first_pair[node + 1];
        vreal best = OF_PAIR(gap, pair);
        while (++pair < end)
            best = vmax(best, OF_PAIR(gap, pair));
        vreal gained = OF_NODE(best, node) - best;
        OF_NODE(best, node) = best;
        largest = vmax(largest, fabs(best));
        along += best * gained;
        length += gained * gained;
    }
    tile_survey survey = {team_max(tile->self, largest),
                          team_sum(tile->self, along) / (team_sum(tile->self, length) + 1e-35f)};
    return survey;
}

/* Pairs are sorted by their mean value, so those that may win within `margin` are a short prefix.
 */
INLINE void tile_begin_round(const tile_view *tile, vreal margin)
{
    FOR_MY_NODES (node) {
        u32 first = tile->first_pair[node], last = tile->first_pair[node + 1] - 1;
        vreal bar = OF_NODE(best, node) - margin;
        while (last > first && lanes_max(OF_PAIR(gap, last) - bar) < 0)
            last--;
        OF_NODE(active_end, node) = last + 1;
        OF_NODE(step, node) = 0;
    }
    team_sync();
}

INLINE vreal tile_back_up(const tile_view *tile, u32 pair)
{
    slot_runs runs = tile->runs[pair];
    vreal value = OF_PAIR(gap, pair);
    for (u32 slot = runs.first; slot < runs.inner_end; slot++)
        value += WEIGHT(slot) * AT(tile->step, tile->target[slot]);
    return value;
}

/* Gauss-Seidel over the active pairs, ROWS nodes at a time. Returns each lane's largest change. */
INLINE vreal tile_sweep(const tile_view *tile)
{
    vreal change = 0;
    for (u32 first = tile->first_node; first < tile->node_end; first += ROWS) {
        u32 node = first + tile->self.row;
        vreal value = 0;
        if (node < tile->node_end) {
            u32 pair = tile->first_pair[node], end = OF_NODE(active_end, node);
            value = tile_back_up(tile, pair);
            while (++pair < end)
                value = vmax(value, tile_back_up(tile, pair));
            change = vmax(change, fabs(value - OF_NODE(step, node)));
        }
        team_sync();
        if (node < tile->node_end)
            OF_NODE(step, node) = value;
        team_sync();
    }
    return team_max(tile->self, change);
}

/* Sweeps until every lane's change is under its goal, and says whether it gave up first because
 * the change had all but stopped falling. */
INLINE bool tile_sweep_round(const tile_view *tile, vreal goal, u32 patience, u32 *sweeps)
{
    real excess = 0, before = 0;
    u32 done = 0;
    do {
        before = excess;
        excess = block_max(tile->self, tile_sweep(tile) / goal);
        done++;
    } while (excess > 1 && (done < patience || excess < 0.8f * before));
    *sweeps += done;
    return excess > 1;
}

/* Runs until the residual of every pair's equation, active or not, is within `target`, or the
 * sweeps reach `sweep_end`. Returns the residual. */
INLINE real tile_solve(const tile_view *tile, real target, u32 sweep_end, u32 *sweeps)
{
    tile_survey survey = tile_measure(tile);
    real residual = block_max(tile->self, survey.residual);
    for (u32 round = 0; residual > target && residual < DIVERGED && *sweeps < sweep_end; round++) {
        /* The first round only has to find out which actions matter. */
        vreal goal = vmax(survey.residual * (round ? 1e-5f : 0.03f), (vreal)target);
        tile_begin_round(tile, survey.residual * (round ? 4 : 0.25f));
        u32 patience = 5 + *sweeps / 32 < 32 ? 5 + *sweeps / 32 : 32;
        bool slow = tile_sweep_round(tile, goal, patience, sweeps);
        tile_shift_gaps(tile, 1);
        survey = tile_measure(tile);
        if (slow) {
            /* What sweeps leave is a slowly fading mode, and the step points along it. */
            tile_shift_gaps(tile, vmin(vmax(survey.further, (vreal)0), (vreal)1e4f));
            survey = tile_measure(tile);
        }
        residual = block_max(tile->self, survey.residual);
    }
    return residual;
}

#endif
