// One grid as a picture that answers to a mouse, a finger and the arrow keys.
/* global html, sum, IRRELEVANT, VERDICT_ORDER */
/* exported MARKS, meanScore, labelWidth, gridPicture */

// The terminal's marks, by verdict. They and lightness carry the meaning as well as hue does.
const MARKS = ["?", "=", "!"];
const KINDS = ["undecided", "irrelevant", "relevant"];
const MAX_LABEL_PIXELS = 96;
const font = (pixels, weight = 400) => `${weight} ${pixels}px system-ui, sans-serif`;
const ruler = document.createElement("canvas").getContext("2d");

function labelWidth(labels) {
  ruler.font = font(12);
  const widest = labels.reduce((most, text) => Math.max(most, ruler.measureText(text).width), 0);
  return Math.min(Math.ceil(widest), MAX_LABEL_PIXELS);
}

function writeWithin(pen, text, x, y, room) {
  const letters = [...text];
  while (letters.length > 1 && pen.measureText(letters.join("")).width > room)
    letters.splice(-2, 2, "\u2026");
  pen.fillText(letters.join(""), x, y);
}

function meanScore(tile) {
  const scores = tile.cells.map((cell) => cell.score).filter((score) => score !== null);
  return scores.length ? sum(scores) / scores.length : null;
}

// As .ramp in the styles.
const scoreColour = (score) => `hsl(175, 55%, ${94 - 76 * score}%)`;

// A mark, and under it a caption if there is room.
function paintWords(pen, mark, caption, [x, y, width, height]) {
  if (Math.min(width, height) < 11) return;
  pen.font = font(width < 44 ? 9.5 : 12);
  const captioned = caption && height >= 26 && width >= (/^[\d.]+$/.test(caption) ? 26 : 36);
  const [middle, centre] = [y + height / 2, x + width / 2];
  if (captioned) writeWithin(pen, caption, centre, middle + (mark ? 7 : 1), width - 1);
  pen.font = font(Math.min(14, height - 1), 700);
  pen.fillText(mark, centre, middle + (captioned ? -6 : 1));
}

function paintVerdict(pen, verdict, caption, box, look) {
  pen.fillStyle = look.colour(KINDS[verdict]);
  pen.fillRect(...box);
  pen.fillStyle = look.colour(`on-${KINDS[verdict]}`);
  paintWords(pen, MARKS[verdict], caption, box);
}

// One square a context, as large as lets the fullest tile hold its own. False if that is too small.
function paintSquares(pen, tile, [x, y, width, height], look) {
  const holds = (side) => Math.floor((width - 3) / side) * Math.floor((height - 3) / side);
  let side = Math.floor(Math.min(width, height));
  while (side >= 6 && holds(side) < look.fullest) side--;
  if (side < 6) return false;
  const perRow = Math.floor((width - 3) / side);
  const [left, top] = [[x, width], [y, height]].map(([from, size]) =>
    from + 2 + Math.floor(((size - 3) % side) / 2));
  pen.fillStyle = look.colour("paper");
  pen.fillRect(x, y, width, height);
  VERDICT_ORDER.flatMap((verdict) => Array(tile.tally[verdict]).fill(verdict)).forEach(
    (verdict, i) => paintVerdict(pen, verdict, "",
      [left + (i % perRow) * side, top + Math.floor(i / perRow) * side, side - 1, side - 1], look));
  return true;
}

// A rare verdict keeps a stripe, so that it does not vanish among the others.
function paintShares(pen, tile, [x, y, width, height], look) {
  const present = VERDICT_ORDER.filter((verdict) => tile.tally[verdict] > 0);
  const least = Math.max(1, width / 10);
  const perContext = (width - least * present.length) / sum(tile.tally);
  for (const verdict of present) {
    const share = least + perContext * tile.tally[verdict];
    paintVerdict(pen, verdict, "", [x, y, share, height], look);
    x += share;
  }
}

function paintTile(pen, tile, box, look) {
  const verdict = tile.tally.indexOf(sum(tile.tally));
  if (look.scores) {
    const score = meanScore(tile);
    pen.fillStyle = score === null ? look.colour("empty") : scoreColour(score);
    pen.fillRect(...box);
    pen.fillStyle = score > 0.8 ? "#fff" : "#000";
    paintWords(pen, MARKS[verdict] || "", score === null ? "n/a" : score.toFixed(2), box);
  } else if (look.fullest === 1) {
    paintVerdict(pen, verdict, verdict === IRRELEVANT && look.actionOf(tile.cells[0]), box, look);
  } else if (!paintSquares(pen, tile, box, look)) {
    paintShares(pen, tile, box, look);
  }
}

function paintLabels(pen, { down, across, left, top, width, height, upright }) {
  pen.font = font(12);
  pen.textAlign = "right";
  down.labels.forEach((text, row) => {
    if (row % Math.ceil(18 / height) === 0)
      writeWithin(pen, text, left - 5, top + (row + 0.5) * height, left - 5);
  });
  const room = upright ? labelWidth(across.labels) : 12;
  pen.textAlign = upright ? "center" : "left";
  across.labels.forEach((text, column) => {
    if (column % Math.ceil((room + (width < 20 ? 10 : 2)) / width) !== 0) return;
    const x = left + (column + 0.5) * width;
    if (upright && x + room / 2 > left + across.labels.length * width + 2) return;
    pen.save();
    pen.translate(x, top - (upright ? 9 : 4));
    if (!upright) pen.rotate(-Math.PI / 2);
    writeWithin(pen, text, 0, 0, MAX_LABEL_PIXELS);
    pen.restore();
  });
}

function paintGrid(canvas, grid, shape, look) {
  const { down, across, left, top, width, height } = shape;
  const [wide, high] = [left + across.labels.length * width, top + down.labels.length * height + 4];
  const density = Math.max(2, Math.ceil(devicePixelRatio));
  Object.assign(canvas, { width: wide * density, height: high * density });
  canvas.style.width = `${wide}px`;
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  pen.textBaseline = "middle";
  pen.fillStyle = look.colour("faint");
  paintLabels(pen, shape);
  pen.textAlign = "center";
  const least = Math.min(width, height);
  const gap = least >= 24 ? 2 : least >= 9 ? 1 : 0;
  for (let row = 0; row < down.labels.length; row++) {
    for (let column = 0; column < across.labels.length; column++) {
      const tile = grid.tiles.get(row * across.labels.length + column);
      const [x, y] = [left + column * width, top + row * height];
      pen.fillStyle = look.colour("empty");
      if (tile) paintTile(pen, tile, [x, y, width - gap, height - gap], look);
      else if (gap) pen.fillRect(x + width / 2 - 2, y + height / 2 - 2, 2, 2);
    }
  }
}

// `shape` has the axes, the margins and a tile's size. `point` is told the row, the column and the
// cursor's node as the reader moves, and nothing when they leave.
function gridPicture(grid, shape, look, label, point) {
  const { down, across, left, top, width, height } = shape;
  const canvas = html("canvas");
  const cursor = html("span", { class: "cursor", hidden: "" });
  let at = [0, 0];
  const within = (row, column) =>
    row >= 0 && row < down.labels.length && column >= 0 && column < across.labels.length;
  const leave = () => {
    cursor.hidden = true;
    point();
  };
  const move = (row, column) => {
    at = [row, column];
    cursor.hidden = false;
    cursor.style.cssText = `left:${left + column * width - 1}px;top:${top + row * height - 1}px;` +
      `width:${width}px;height:${height}px`;
    point(row, column, cursor);
  };
  const follow = (event) => {
    const box = canvas.getBoundingClientRect();
    const row = Math.floor((event.clientY - box.top - top) / height);
    const column = Math.floor((event.clientX - box.left - left) / width);
    if (!within(row, column)) leave();
    else if (cursor.hidden || row !== at[0] || column !== at[1]) move(row, column);
  };
  const keydown = (event) => {
    const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const step = steps[event.key];
    if (event.key === "Escape") leave();
    if (!step) return;
    event.preventDefault();
    if (within(at[0] + step[0], at[1] + step[1])) move(at[0] + step[0], at[1] + step[1]);
  };
  paintGrid(canvas, grid, shape, look);
  return html("div", { class: "grid", tabindex: 0, role: "application", keydown, blur: leave,
    "aria-label": `${label}. The arrow keys read its cells.`, pointermove: follow, click: follow,
    pointerleave: (event) => event.pointerType === "mouse" && leave(),
    focus: (event) => event.target.matches(":focus-visible") && move(...at) }, canvas, cursor);
}
