// The map of one test: its controls, its grids, and the details of the tile that is pointed at.
/* global html, number, count, figure, sum, listed, named, note, facts, choice, whenResized, NONE,
   VERDICT_ORDER, UNDECIDED, IRRELEVANT, MARKS, makeAxis, makeGrids, meanScore, labelWidth,
   gridPicture */
/* exported badge, MapView */

const [MAX_GRIDS, MAX_LISTED] = [24, 8];
const [GRID_GAP, LEAST_TILE, MAX_TILE, MAX_GRID_HEIGHT] = [14, 3, 96, 640]; // in pixels
const ROLES = [["down", "Down"], ["across", "Across"], ["panel", "One grid for each"]];

function badge(words, verdict, text) {
  const word = words.verdicts[verdict].word;
  return html("span", { class: "badge" },
    html("b", { class: word, "aria-hidden": true }, MARKS[verdict]), text || word);
}

class MapView {
  constructor(map, test, words, split) {
    Object.assign(this, { map, test, words, scores: false });
    const find = (wanted) => map.variables.findIndex(wanted);
    this.down = find((variable) => variable.axis === "down");
    this.across = find((variable) => variable.axis === "across");
    this.slice = map.variables.map((variable) => variable.shown);
    const spare = (variable) => !variable.axis && variable.shown === NONE &&
      variable.labels.length > 1 && variable.labels.length <= 12;
    this.panel = split && spare(map.variables[split.index]) ? split.index : find(spare);
    this.controls = html("div");
    this.grids = html("div", { class: "grids" });
    this.notes = html("div", { class: "notes" });
    this.tip = html("div", { class: "tip", role: "status" });
    this.node = html("div", { class: "map" }, this.controls, this.grids, this.notes, this.tip);
    whenResized(this.grids, () => this.draw());
    this.showControls();
  }

  // A variable has one role, so the role that it leaves takes the variable that it replaces.
  assign(role, index) {
    for (const [other] of ROLES) if (index !== NONE && this[other] === index) {
      this[other] = this[role];
      break;
    }
    this[role] = index;
    for (const axis of [this.down, this.across]) if (axis !== NONE) this.slice[axis] = NONE;
    const position = ROLES.findIndex(([name]) => name === role);
    this.showControls();
    this.controls.querySelectorAll("select")[position].focus();
    this.draw();
  }

  showControls() {
    const { variables, detailed } = this.map;
    const names = [[NONE, "(nothing)"], ...variables.map((variable, v) => [v, variable.name])];
    const roles = ROLES.map(([role, label]) =>
      choice(label, names, this[role], (index) => this.assign(role, index)));
    const colouring = choice("Colour by", [[0, "verdict"], [1, "score"]], Number(this.scores),
      (scores) => {
        this.scores = Boolean(scores);
        this.draw();
      });
    const slices = variables.map((variable, v) => v !== this.down && v !== this.across &&
      variable.labels.length > 1 &&
      choice(variable.name, [[NONE, "all"], ...variable.labels.entries()], this.slice[v],
        (place) => {
          this.slice[v] = place;
          this.draw();
        })).filter(Boolean);
    this.controls.replaceChildren(html("div", { class: "controls" },
      html("div", {}, variables.length > 0 && roles, detailed && colouring),
      slices.length > 0 && html("div", { class: "slice", role: "group", "aria-label": "Slice" },
        html("b", {}, "Only where"), slices)));
  }

  // The axes and the size of a tile with which the grids fill the width.
  shape(gridCount, cellCount) {
    const variables = this.map.variables;
    const down = makeAxis(variables[this.down], MAX_GRID_HEIGHT / LEAST_TILE);
    const left = labelWidth(down.labels) + 6;
    const columns = makeAxis(variables[this.across]).labels.length;
    const whole = this.grids.clientWidth + GRID_GAP;
    const crowded = cellCount > gridCount * down.labels.length * columns;
    const wanted = Math.min(columns * (crowded ? 60 : 30), 320);
    const fitting = Math.floor(whole / (left + wanted + GRID_GAP));
    const room = whole / Math.max(1, Math.min(fitting, gridCount)) - GRID_GAP - left;
    const across = makeAxis(variables[this.across], Math.floor(room / LEAST_TILE));
    const width = Math.min(MAX_TILE, Math.floor(room / across.labels.length));
    const rows = down.labels.length;
    const tallest = Math.floor(Math.min(width, MAX_TILE * 0.75, MAX_GRID_HEIGHT / rows));
    const height = Math.max(tallest, rows > 16 ? LEAST_TILE : 26);
    const needed = labelWidth(across.labels);
    const upright = needed + 2 <= width || needed <= 30 || width < 14;
    return { down, across, left, top: upright ? 20 : needed + 6, width, height, upright };
  }

  draw() {
    const { map } = this;
    const cells = map.cells.filter((cell) => this.slice.every((place, v) =>
      place === NONE || map.variables[v].places[cell.index] === place));
    const panel = makeAxis(map.variables[this.panel]);
    const shape = this.shape(new Set(cells.map(panel.placeOf)).size, cells.length);
    const grids = makeGrids(cells, panel, shape.down, shape.across);
    const styles = getComputedStyle(this.node);
    const colours = {};
    const fullest = grids.flatMap((grid) => [...grid.tiles.values()])
      .reduce((most, tile) => Math.max(most, sum(tile.tally)), 0);
    const look = { scores: this.scores, fullest,
      colour: (name) => colours[name] || (colours[name] = styles.getPropertyValue(`--${name}`)),
      actionOf: (cell) => (map.detailed ? map.texts[cell.grounds] : "") };
    this.tip.replaceChildren();
    this.grids.replaceChildren(...grids.slice(0, MAX_GRIDS).map((grid) => {
      const title = panel.variable ? `${panel.name} = ${panel.labels[grid.place]}` : "";
      const point = (row, column, cursor) => {
        if (!cursor) return this.tip.replaceChildren();
        const place = [[panel, grid.place], [shape.down, row], [shape.across, column]]
          .filter(([axis]) => axis.variable).map(([axis, at]) => `${axis.name}=${axis.labels[at]}`);
        this.showTip(grid.tiles.get(row * shape.across.labels.length + column), place, cursor);
      };
      return html("figure", {}, html("figcaption", { style: `padding-left:${shape.left}px` },
        title && html("b", { title }, title),
        html("span", {}, `${number(grid.tally[IRRELEVANT])} of ${number(sum(grid.tally))} ` +
          "irrelevant")), gridPicture(grid, shape, look, title || "Map", point));
    }));
    this.notes.replaceChildren(this.legend(shape),
      html("div", {}, this.caveats(grids, shape, fullest > 1)));
  }

  legend({ down, across }) {
    const axes = [[down, "\u2193"], [across, "\u2192"]].filter(([axis]) => axis.variable);
    return html("div", { class: "legend" },
      html("span", {}, axes.map(([axis, arrow]) => [arrow, " ", named(axis.name), " "])),
      VERDICT_ORDER.map((verdict) => {
        const { word, meaning } = this.words.verdicts[verdict];
        return badge(this.words, verdict, `${word}: ${meaning}`);
      }),
      html("span", {}, "\u00b7\u00a0no context"),
      this.scores && html("span", {}, "score 0 ", html("i", { class: "ramp" }), " 1"));
  }

  // Whatever the picture merges or leaves out.
  caveats(grids, { down, across }, shared) {
    const { map, test } = this;
    const merged = map.variables.filter((variable) => variable.merged);
    const squeezed = [down, across].filter((axis) => axis.step > 1);
    return [
      grids.length === 0 && note("No context lies in this slice."),
      grids.length > MAX_GRIDS && note(`These are the first ${MAX_GRIDS} of ` +
        `${count(grids.length, "grid")}. Choose another under \u201cOnly where\u201d.`),
      shared && note("Where a tile holds several contexts, it shows " +
        (this.scores ? "their mean score." : "a square for each, or stripes if crowded.")),
      this.scores && note("A score near 0 says that every action is beaten in some state. " +
        "Thin data also scores high: act on the verdict."),
      squeezed.length > 0 && note("To fit the screen, neighbouring values of ",
        listed(squeezed.map((axis) => named(axis.name)), "and"), " share a tile."),
      map.held < test.contexts && note(`This map holds only the ${count(map.held, "context")} ` +
        `that --show chose, of ${number(test.contexts)}. --contexts FILE writes them all.`),
      !map.detailed && note("To keep this file small, it counts the verdicts of all " +
        `${count(test.contexts, "context")} but has no details of any. `,
      merged.length > 0 && ["Neighbouring values of ",
        merged.length > MAX_LISTED ? count(merged.length, "variable")
          : listed(merged.map((variable) => named(variable.name)), "and"), " are merged. "],
      "--show A=x keeps the details of a slice, and --contexts FILE writes them all."),
    ];
  }

  grounds({ verdict, grounds, states }) {
    const texts = this.map.texts;
    if (verdict === UNDECIDED) return `Because of ${this.words.reasons[grounds].cause}.`;
    if (verdict === IRRELEVANT)
      return ["Action ", named(texts[grounds]), ` serves its ${count(states, "state")}.`];
    const [one, oneState, other, otherState] = grounds.map((place) => texts[place]);
    return ["The best action is ", named(one), ` with ${oneState}, but `, named(other),
      ` with ${otherState}.`];
  }

  placeOf(cell, wanted = () => true) {
    return this.map.variables.filter(wanted)
      .map(({ name, labels, places }) => `${name}=${labels[places[cell.index]]}`).join(", ");
  }

  details(tile, place) {
    const heading = (text) => html("p", { class: "place" }, text || "all states");
    if (!tile) return [heading(place.join(", ")), "No context: fewer than two states in the data."];
    const [first] = tile.cells;
    if (this.map.detailed && tile.cells.length === 1) {
      return [heading(this.placeOf(first)), badge(this.words, first.verdict),
        html("p", {}, this.grounds(first)),
        facts([["states", number(first.states)], ["score", figure(first.score)],
          ["p_irrelevant", figure(first.pIrrelevant)], ["p_value", figure(first.pValue)]])];
    }
    const differs = ({ places }) => tile.cells.some((c) => places[c.index] !== places[first.index]);
    const score = meanScore(tile);
    return [heading(place.join(", ")),
      html("p", {}, count(sum(tile.tally), "context"),
        score !== null && `, mean score ${score.toFixed(2)}`),
      VERDICT_ORDER.map((verdict) => tile.tally[verdict] > 0 && html("div", {}, badge(this.words,
        verdict, `${number(tile.tally[verdict])} ${this.words.verdicts[verdict].word}`))),
      this.map.detailed && tile.cells.length <= MAX_LISTED && html("ul", {}, tile.cells.map(
        (cell) => html("li", {}, badge(this.words, cell.verdict, this.placeOf(cell, differs)))))];
  }

  showTip(tile, place, cursor) {
    this.tip.replaceChildren(html("div", {}, this.details(tile, place)));
    const [at, frame] = [cursor, this.node].map((node) => node.getBoundingClientRect());
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    const left = Math.min(at.left + at.width / 2 - width / 2, frame.right - width) - frame.left;
    const above = at.bottom + height + 12 > innerHeight && at.top > height + 12;
    const top = (above ? at.top - height - 8 : at.bottom + 8) - frame.top;
    this.tip.style.cssText = `left:${Math.max(0, left)}px;top:${top}px`;
  }
}
