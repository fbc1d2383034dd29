// The cells of a test's map, and their grouping into the tiles of grids. Nothing here draws.
/* global sum */
/* exported NONE, VERDICT_ORDER, UNDECIDED, IRRELEVANT, readMap, findSplit, makeAxis, makeGrids */

const NONE = -1;
const [UNDECIDED, IRRELEVANT, RELEVANT] = [0, 1, 2];
const VERDICT_ORDER = [IRRELEVANT, RELEVANT, UNDECIDED];

// A cell has its verdicts' counts, and details if it is a single context.
function readMap(stored) {
  const cells = [];
  const texts = [];
  for (const [text, place] of Object.entries(stored.texts || {})) texts[place] = text;
  for (const [verdict, states, score, pIrrelevant, pValue, grounds] of stored.contexts || []) {
    const tally = [0, 0, 0];
    tally[verdict] = 1;
    cells.push({ index: cells.length, tally, verdict, states, pValue, grounds,
      score: score === null ? null : score / 1000, pIrrelevant: pIrrelevant / 1000 });
  }
  for (let at = 0; stored.tallies && at < stored.tallies.length; at += 3)
    cells.push({ index: cells.length, tally: stored.tallies.slice(at, at + 3), score: null });
  return { ...stored, cells, texts, detailed: !stored.tallies };
}

// The variable whose values best part the irrelevant contexts from the rest, if any does it well.
function findSplit(map) {
  let best = null;
  map.variables.forEach((variable, index) => {
    const values = variable.labels.map((label) => ({ label, irrelevant: 0, all: 0 }));
    for (const cell of map.cells) {
      const value = values[variable.places[cell.index]];
      value.irrelevant += cell.tally[IRRELEVANT];
      value.all += sum(cell.tally);
    }
    const [inside, outside] = [true, false].map((wanted) => {
      const part = values.filter((value) => 2 * value.irrelevant > value.all === wanted);
      return { labels: part.map((value) => value.label), all: sum(part.map((value) => value.all)),
        irrelevant: sum(part.map((value) => value.irrelevant)) };
    });
    const gap = inside.irrelevant / inside.all - outside.irrelevant / outside.all;
    const brief = Math.min(inside.labels.length, outside.labels.length) <= 5;
    if (brief && inside.irrelevant > outside.irrelevant && gap > (best ? best.gap : 0.5))
      best = { index, gap, inside, outside };
  });
  return best;
}

// At most `limit` places along a variable, which may be missing. Neighbours share one if need be.
function makeAxis(variable, limit = Infinity) {
  if (!variable) return { name: "", labels: [""], step: 1, placeOf: () => 0 };
  const all = variable.labels;
  const step = Math.max(1, Math.ceil(all.length / limit));
  const labels = [];
  for (let first = 0; first < all.length; first += step) {
    const last = Math.min(first + step, all.length) - 1;
    const ends = [all[first].split(" \u2026 ")[0], all[last].split(" \u2026 ").pop()];
    labels.push(first === last ? all[first] : ends.join(" \u2026 "));
  }
  return { name: variable.name, labels, step, variable,
    placeOf: (cell) => Math.floor(variable.places[cell.index] / step) };
}

// One grid for each place of `panel` that holds any of the cells. Tiles are listed by rows.
function makeGrids(cells, panel, down, across) {
  const grids = new Map();
  for (const cell of cells) {
    const place = panel.placeOf(cell);
    if (!grids.has(place)) grids.set(place, { place, tiles: new Map(), tally: [0, 0, 0] });
    const grid = grids.get(place);
    const [row, column] = [down.placeOf(cell), across.placeOf(cell)];
    const key = row * across.labels.length + column;
    if (!grid.tiles.has(key)) grid.tiles.set(key, { row, column, cells: [], tally: [0, 0, 0] });
    const tile = grid.tiles.get(key);
    tile.cells.push(cell);
    for (const verdict of VERDICT_ORDER) {
      tile.tally[verdict] += cell.tally[verdict];
      grid.tally[verdict] += cell.tally[verdict];
    }
  }
  return [...grids.values()].sort((one, other) => one.place - other.place);
}
