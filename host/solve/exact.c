#include "solve/exact.h"

#include "base/error.h"
#include "kernels/solve.h"
#include "solve/band.h"
#include "solve/patience.h"
#include "solve/sweep_order.h"

#include <string.h>

#define JUMPS_A_ROUND 8
/* A guess or a jump that is this many times the answer leaves its rounding errors behind. */
#define WILD 16

typedef struct {
    const mdp *model;
    layout laid;
    double *td, *offset, *scratch;
    const relq_progress *progress;
    relq_error *error;
} solver;

static relq_status solver_prepare(solver *work, const double *state_rank, arena *owner)
{
    layout_options options = {.state_rank = state_rank, .merge_ends = true};
    if (!layout_build(&work->laid, work->model, &options, owner, owner))
        return FAIL_MEMORY(work->error);
    work->td = ARENA_NEW(owner, double, work->laid.slot_count);
    work->offset = ARENA_NEW(owner, double, work->laid.node_count);
    work->scratch = ARENA_NEW(owner, double, work->laid.most_scratch);
    return owner->failed ? FAIL_MEMORY(work->error) : RELQ_OK;
}

static double largest_size(const double *numbers, uint32_t count)
{
    double largest = 0;
    for (uint32_t at = 0; at < count; at++)
        largest = vmax(largest, fabs(numbers[at]));
    return largest;
}

static void pose_tile(const layout *laid, const tile_view *tile, uint32_t slots, bool resume)
{
    memcpy(tile->weight, laid->weight + tile->first_slot_of_tile, slots * sizeof *tile->weight);
    for (uint32_t pair = tile->first_pair_of_tile; pair < laid->first_pair[tile->node_end]; pair++)
        tile_fold_pair(tile, pair, 0);
    tile_start(tile, resume);
}

/* Raises `farthest` to the largest move. */
static relq_status try_jumps(const solver *work, const tile_view *tile, double target,
                             double *farthest)
{
    double size = 1;
    for (int jumps = 0; jumps < JUMPS_A_ROUND && size > 0 && tile_measure(tile) > target; jumps++) {
        if (!band_jump(tile, &size))
            return FAIL_MEMORY(work->error);
        *farthest = vmax(*farthest, size);
    }
    return RELQ_OK;
}

static relq_status solve_tile(const solver *work, uint32_t number, double target)
{
    const layout *laid = &work->laid;
    tile_view tile = {.stride = laid->tile_strides[number],
                      .gamma = work->model->gamma,
                      .one_minus_gamma = 1 - work->model->gamma,
                      .first_pair = laid->first_pair,
                      .runs = laid->runs,
                      .target = laid->target,
                      .td = work->td,
                      .offset = work->offset};
    tile_place(&tile, laid->first_node[number], laid->first_node[number + 1], work->scratch);
    uint32_t slots = layout_tile_slots(laid, number), sweeps = 0;
    pose_tile(laid, &tile, slots, false);

    double farthest = 0;
    for (patience watch = {.no_loop_pays = true};;) {
        double residual = tile_solve(&tile, target, sweeps + patience_budget(slots, 128), &sweeps);
        TRY(progress_report(work->progress, "solving the mean MDP",
                            (double)tile.first_node / laid->node_count, work->error));
        if (residual > target || isnan(residual)) {
            TRY(patience_check(&watch, work->model, laid, number, residual, sweeps, "the mean MDP",
                               work->error));
            TRY(try_jumps(work, &tile, target, &farthest));
        } else if (farthest > WILD * (1 + largest_size(tile.offset + tile.first_node,
                                                       tile.node_end - tile.first_node))) {
            pose_tile(laid, &tile, slots, true);
            farthest = 0;
        } else {
            return RELQ_OK;
        }
    }
}

/* Solves for the offsets, in units of the largest td so that DIVERGED means what it should. */
static relq_status solve_offsets(const solver *work, double target)
{
    const layout *laid = &work->laid;
    double largest = vmax(target, largest_size(work->td, laid->slot_count));
    double unit = largest > 0 ? ldexp(1, ilogb(largest)) : 1;
    for (uint32_t slot = 0; slot < laid->slot_count; slot++)
        work->td[slot] /= unit;
    for (uint32_t tile = 0; tile < laid->tile_count; tile++)
        TRY(solve_tile(work, tile, target / unit));
    for (uint32_t node = 0; node < laid->node_count; node++)
        work->offset[node] *= unit;
    return RELQ_OK;
}

static relq_status improve(const solver *work, double *values, double target)
{
    const layout *laid = &work->laid;
    uint32_t state_count = work->model->graph->counts->state_count;
    for (uint32_t state = 0; state < state_count; state++)
        values[state] = values[work->model->leader[state]];
    for (uint32_t node = 0; node < laid->node_count; node++) {
        layout_look_ahead(laid, work->model->graph->counts, node);
        for (uint32_t pair = laid->first_pair[node]; pair < laid->first_pair[node + 1]; pair++)
            for (uint32_t slot = laid->runs[pair].first; slot < laid->runs[pair + 1].first; slot++)
                work->td[slot] = layout_td(laid, work->model, values, pair, slot, 0);
    }
    TRY(solve_offsets(work, target));
    for (uint32_t state = 0; state < state_count; state++)
        if (laid->node_of[state] != RELQ_NONE)
            values[state] += work->offset[laid->node_of[state]];
    return RELQ_OK;
}

relq_status exact_refine(const mdp *model, const double *sweep_rank, double *values,
                         double residual, const relq_progress *progress, relq_error *error)
{
    arena scratch = {0};
    solver work = {.model = model, .progress = progress, .error = error};
    relq_status status = solver_prepare(&work, sweep_rank, &scratch);
    if (status == RELQ_OK)
        status = improve(&work, values, residual);
    arena_free(&scratch);
    return status;
}

static double mean_value(const relq_counts *counts, const double *values)
{
    double sum = 0, count = 0;
    for (uint32_t state = 0; state < counts->state_count; state++) {
        if (counts_tried(counts, state)) {
            sum += values[state];
            count++;
        }
    }
    return sum / count;
}

/* The open states' value x must be the mean of the values that it leads to. That mean is convex and
 * piecewise linear in x with a slope below 1, so secant steps find it in a few solves. */
static relq_status settle_open_states(const solver *work, double *values, double target,
                                      double reward_size)
{
    const links *graph = work->model->graph;
    double open_value = 0, last_value = 0, last_excess = 0;
    for (int round = 0; round < 60; round++) {
        double excess = mean_value(graph->counts, values) - open_value;
        if (fabs(excess) <= 1e-12 * (reward_size + fabs(open_value)))
            return RELQ_OK;
        double fall = round ? (last_excess - excess) / (open_value - last_value) : 1;
        last_value = open_value;
        last_excess = excess;
        open_value += excess / (fall > 1e-9 ? fall : 1);
        for (uint32_t state = 0; state < graph->counts->state_count; state++)
            if (graph->open[state])
                values[state] = open_value;
        TRY(improve(work, values, target));
    }
    return FAIL(work->error, RELQ_NOT_CONVERGED,
                "the best policy gains by heading for states that were never left, whose value is "
                "unknown, so the values have no limit; use a lower gamma");
}

/* The value, with a reward of 1 a step, of the policy that takes each node's best pair. */
static relq_status measure_horizon(const solver *work, solution *solved)
{
    const layout *laid = &work->laid;
    for (uint32_t node = 0; node < laid->node_count; node++) {
        uint32_t best = laid->first_pair[node];
        double best_advantage = -INFINITY;
        for (uint32_t pair = best; pair < laid->first_pair[node + 1]; pair++) {
            uint32_t origin = laid->pair_origin[pair];
            double advantage = origin == RELQ_NONE         ? 0
                               : work->model->idle[origin] ? -solved->values[laid->leader[node]]
                                                           : solved->advantages[origin];
            if (advantage > best_advantage) {
                best = pair;
                best_advantage = advantage;
            }
        }
        for (uint32_t pair = laid->first_pair[node]; pair < laid->first_pair[node + 1]; pair++)
            for (uint32_t slot = laid->runs[pair].first; slot < laid->runs[pair + 1].first; slot++)
                work->td[slot] = pair == best ? 1 : -1e13;
    }
    TRY(solve_offsets(work, 0.05));
    solved->horizon = 1;
    for (uint32_t node = 0; node < laid->node_count; node++)
        solved->horizon = vmax(solved->horizon, work->offset[node]);
    return RELQ_OK;
}

static relq_status solve_from_scratch(solver *work, solution *solved, arena *scratch)
{
    const mdp *model = work->model;
    const relq_counts *counts = model->graph->counts;
    if (!sweep_order_guess(model, solved->values, solved->sweep_rank))
        return FAIL_MEMORY(work->error);
    TRY(solver_prepare(work, solved->sweep_rank, scratch));

    double reward_size = 0;
    for (uint32_t o = 0; o < counts->outcome_count; o++)
        reward_size = vmax(reward_size, fabs(counts->outcomes[o].reward_mean));
    double target = reward_size * fmax(1e-13 * (1 - model->gamma), 1e-16);
    TRY(improve(work, solved->values, target));
    /* Once more after a wild guess, or where millions of steps let the leak's floor add up. */
    double moved = largest_size(work->offset, work->laid.node_count);
    if (moved > WILD * largest_size(solved->values, counts->state_count) ||
        moved > 1e7 * reward_size)
        TRY(improve(work, solved->values, target));
    if (model->graph->open_count)
        TRY(settle_open_states(work, solved->values, target, reward_size));
    for (uint32_t pair = 0; pair < counts->pair_count; pair++)
        solved->advantages[pair] = mdp_advantage(model, solved->values, pair);
    if (!sweep_order_follow(model, solved))
        return FAIL_MEMORY(work->error);
    if (model->gamma == 1)
        return measure_horizon(work, solved);
    solved->horizon = 1 / (1 - model->gamma);
    return RELQ_OK;
}

relq_status exact_solve(const mdp *model, solution *solved, arena *owner,
                        const relq_progress *progress, relq_error *error)
{
    solved->values = ARENA_NEW(owner, double, model->graph->counts->state_count);
    solved->advantages = ARENA_NEW(owner, double, model->graph->counts->pair_count);
    solved->sweep_rank = ARENA_NEW(owner, double, model->graph->counts->state_count);
    if (owner->failed)
        return FAIL_MEMORY(error);
    arena scratch = {0};
    solver work = {.model = model, .progress = progress, .error = error};
    relq_status status = solve_from_scratch(&work, solved, &scratch);
    arena_free(&scratch);
    return status;
}

uint32_t solution_best_pair(const solution *solved, const relq_counts *counts, uint32_t state)
{
    uint32_t best = counts->first_pair[state];
    FOR_PAIRS (pair, counts, state)
        if (solved->advantages[pair] > solved->advantages[best])
            best = pair;
    return best;
}
