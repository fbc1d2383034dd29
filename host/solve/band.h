/* Policy iteration by elimination, for tiles in which every node leads only to nodes near it.
 * Sweeps are at their worst on such chains: they need at least as many as the chain is long. */
#ifndef RELQ_SOLVE_BAND_H
#define RELQ_SOLVE_BAND_H

#include "base/memory.h"
#include "kernels/tile.h"

/* Moves the tile to the values of its best pairs, and sets `size` to the largest move. That is 0,
 * and nothing moves, if the band is too wide or those pairs hardly ever leave. False when out of
 * memory. */
bool band_jump(const tile_view *tile, double *size);

#endif
