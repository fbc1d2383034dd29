#include "solve/band.h"

#include <math.h>

/* Elimination may take this many operations, or as many as this many sweeps. */
#define MOST_OPERATIONS 1e7
#define MOST_SWEEPS 16.0
/* A move of more residuals than this is mostly the leak's floor. */
#define MOST_HORIZON 1e13

/* Row i says: step[i] = gain[i] + the sum over j of weight(i, j) step[j]. */
typedef struct {
    uint32_t size, behind, ahead;
    uint32_t *pair;                /* [row]: its node's best */
    double *weights, *gain, *leak; /* the leak is 1 less the row's weights */
} band;

static double *weight_at(const band *rows, uint32_t from, uint32_t to)
{
    return &rows->weights[(size_t)from * (rows->behind + rows->ahead) + rows->behind + to];
}

static uint32_t reach_end(const band *rows, uint32_t row, uint32_t reach)
{
    return row + reach < rows->size ? row + reach + 1 : rows->size;
}

static void choose_pairs(band *rows, const tile_view *tile)
{
    for (uint32_t row = 0; row < rows->size; row++) {
        const uint32_t *first = &tile->first_pair[tile->first_node + row];
        uint32_t best = first[0];
        for (uint32_t pair = best + 1; pair < first[1]; pair++)
            if (OF_PAIR(gap, pair) > OF_PAIR(gap, best))
                best = pair;
        rows->pair[row] = best;
        for (uint32_t slot = tile->runs[best].first; slot < tile->runs[best].inner_end; slot++) {
            uint32_t column = tile->target[slot];
            if (column + rows->behind < row)
                rows->behind = row - column;
            if (column > row + rows->ahead)
                rows->ahead = column - row;
        }
    }
}

static void fill(const band *rows, const tile_view *tile)
{
    for (uint32_t row = 0; row < rows->size; row++) {
        uint32_t pair = rows->pair[row];
        rows->gain[row] = OF_PAIR(gap, pair);
        rows->leak[row] = OF_PAIR(leak, pair);
        for (uint32_t slot = tile->runs[pair].first; slot < tile->runs[pair].inner_end; slot++)
            *weight_at(rows, row, tile->target[slot]) += WEIGHT(slot);
    }
}

/* Leaves each row with weights on later rows alone. The pivot is a sum, not 1 less the way back, so
 * that a tiny leak keeps its digits (Grassmann, Taksar and Heyman 1985). */
static void eliminate(const band *rows)
{
    for (uint32_t row = 0; row < rows->size; row++) {
        uint32_t end = reach_end(rows, row, rows->ahead);
        double pivot = rows->leak[row];
        for (uint32_t column = row + 1; column < end; column++)
            pivot += *weight_at(rows, row, column);
        for (uint32_t column = row + 1; column < end; column++)
            *weight_at(rows, row, column) /= pivot;
        rows->gain[row] /= pivot;
        rows->leak[row] /= pivot;

        for (uint32_t later = row + 1; later < reach_end(rows, row, rows->behind); later++) {
            double weight = *weight_at(rows, later, row);
            rows->gain[later] += weight * rows->gain[row];
            rows->leak[later] += weight * rows->leak[row];
            for (uint32_t column = row + 1; column < end; column++)
                *weight_at(rows, later, column) += weight * *weight_at(rows, row, column);
        }
    }
}

static double jump(const band *rows, const tile_view *tile)
{
    fill(rows, tile);
    eliminate(rows);
    double size = 0, residual = 0;
    for (uint32_t row = rows->size; row-- > 0;) {
        double step = rows->gain[row];
        for (uint32_t column = row + 1; column < reach_end(rows, row, rows->ahead); column++)
            step += *weight_at(rows, row, column) * tile->step[column];
        tile->step[row] = step;
        size = fmax(size, fabs(step));
        residual = fmax(residual, fabs(OF_PAIR(gap, rows->pair[row])));
    }
    if (size > MOST_HORIZON * residual)
        return 0;
    tile_take_step(tile);
    return size;
}

bool band_jump(const tile_view *tile, double *size)
{
    arena scratch = {0};
    band rows = {.size = tile->node_end - tile->first_node};
    rows.pair = ARENA_NEW(&scratch, uint32_t, rows.size);
    if (!rows.pair)
        return false;
    choose_pairs(&rows, tile);

    *size = 0;
    uint32_t slots = tile->runs[tile->first_pair[tile->node_end]].first - tile->first_slot_of_tile;
    if (rows.size * (rows.behind + 1.0) * (rows.ahead + 1.0) <=
        fmax(MOST_OPERATIONS, MOST_SWEEPS * slots)) {
        rows.weights =
            ARENA_NEW(&scratch, double, (size_t)(rows.behind + rows.ahead + 1) * rows.size);
        rows.gain = ARENA_NEW(&scratch, double, rows.size);
        rows.leak = ARENA_NEW(&scratch, double, rows.size);
        if (!scratch.failed)
            *size = jump(&rows, tile);
    }
    bool enough_memory = !scratch.failed;
    arena_free(&scratch);
    return enough_memory;
}
