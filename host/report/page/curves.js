// Curves, with a readout that follows a mouse, a finger or the arrow keys.
/* global html, svg, figure, whenResized */
/* exported MAX_SERIES, curves */

// Okabe and Ito's colours. Each has its own dashes too.
const STROKES = [["#0072b2", ""], ["#d55e00", "7 3"], ["#009e73", "2 3"], ["#cc79a7", "9 3 2 3"],
  ["#e69f00", "13 4"], ["#56b4e9", "4 4"], ["#18202b", "9 3 2 3 2 3"], ["#7a5c00", "1 5"]];
const MAX_SERIES = STROKES.length;
const CHART = { height: 300, left: 52, right: 18, top: 24, bottom: 42 };

function strokeOf(series, index) {
  const [stroke, dashes] = series.reference ? ["#7c8696", "3 3"] : STROKES[index];
  return { stroke, "stroke-dasharray": dashes, "stroke-width": series.reference ? 1.5 : 2.5,
    fill: "none", "stroke-linejoin": "round" };
}

// Places values between two pixels, and picks round ticks.
function makeScale(values, from, to, tickCount, logarithmic) {
  const warp = logarithmic ? Math.log10 : (value) => value;
  let low = values.reduce((least, value) => Math.min(least, warp(value)), Infinity);
  let high = values.reduce((most, value) => Math.max(most, warp(value)), -Infinity);
  if (!(high > low)) [low, high] = values.length ? [low, low + (Math.abs(low) || 1)] : [0, 1];
  const rough = Math.max((high - low) / tickCount, Number(logarithmic));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough)))
    .find((size) => size >= rough);
  const widened = logarithmic && (from > to || high - low < 2 * step); // up the page, or few ticks
  if (widened) [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const ticks = [];
  for (let k = Math.ceil(low / step); k * step <= high && ticks.length <= 2 * tickCount + 2; k++)
    ticks.push(logarithmic ? 10 ** (k * step) : k * step);
  const place = (value) => from + ((warp(value) - low) / (high - low)) * (to - from);
  return { ticks, place: (value) => Math.min(Math.max(place(value) || from, Math.min(from, to)),
    Math.max(from, to)) };
}

function drawAxes(x, y, width, { xLabel, yLabel }) {
  const floor = CHART.height - CHART.bottom;
  const text = (words, at, height, anchor) =>
    svg("text", { x: at, y: height, "text-anchor": anchor }, words);
  const brief = (value) => (Math.abs(value) < 1e4 ? figure(value)
    : value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }));
  return [
    y.ticks.map((tick) => [text(brief(tick), CHART.left - 6, y.place(tick) + 4, "end"),
      svg("path", { class: "rule", d: `M${CHART.left},${y.place(tick)}H${width - CHART.right}` })]),
    x.ticks.map((tick) => text(brief(tick), x.place(tick), floor + 17, "middle")),
    text(xLabel, width - CHART.right, floor + 36, "end"), text(yLabel, 0, 12, "start")];
}

function drawSeries(series, index, x, y) {
  const trace = (points, column) => points.map((p) => `${x.place(p[0])},${y.place(p[column])}`);
  const banded = series.points.filter((point) => Number.isFinite(point[2]));
  const stroke = strokeOf(series, index);
  return [
    svg("polygon", { fill: stroke.stroke, opacity: 0.14,
      points: [...trace(banded, 2), ...trace(banded, 3).reverse()].join(" ") }),
    svg("polyline", { ...stroke, points: trace(series.points, 1).join(" ") }),
    series.points.filter(([at]) => at === series.marked || series.points.length === 1).map(
      ([at, value]) => svg("circle", { cx: x.place(at), cy: y.place(value), r: 5,
        fill: stroke.stroke, stroke: "#fff", "stroke-width": 1.5 }))];
}

// A series has a `name` and `points` of [x, y] or [x, y, low, high], by rising x. It may be a grey
// `reference`, and may have a dot at the x that is `marked`. `options` has xLabel and yLabel, and
// may have `logarithmic`, `logarithmicX`, or a `floor` at which lower values are drawn.
function curves(given, options) {
  const all = given.map((series) =>
    ({ ...series, points: series.points.filter((point) => point[1] !== null) }));
  const points = all.flatMap((series) => series.points);
  const stops = [...new Set(points.map(([at]) => at))].sort((one, other) => one - other);
  const raised = (value) => (value < options.floor ? options.floor : value);
  const logarithmic = options.logarithmic === true &&
    points.every(([, value]) => raised(value) > 0);
  const heights = points.flatMap((point) => point.slice(1, logarithmic ? 2 : 4))
    .filter(Number.isFinite).map(raised);
  const yLabel = options.yLabel + (logarithmic ? " (log scale)" : "");
  const picture = svg("svg", { height: CHART.height, width: "100%" });
  const guide = svg("path", { class: "guide" });
  const readout = html("div", { class: "legend", role: "status" });
  let [x, stop] = [null, stops.length - 1];
  const read = (index) => {
    stop = Math.min(Math.max(index, 0), stops.length - 1);
    if (stop < 0) return;
    guide.setAttribute("d", `M${x.place(stops[stop])},${CHART.top}V${CHART.height - CHART.bottom}`);
    readout.replaceChildren(html("span", {}, `${options.xLabel} ${figure(stops[stop])}:`),
      ...all.map((series, s) => {
        const point = series.points.filter(([at]) => at <= stops[stop]).pop();
        return html("span", {}, svg("svg", { width: 26, height: 10 },
          svg("path", { ...strokeOf(series, s), d: "M0,5H26" })), " ", html("bdi", {}, series.name),
        " ", html("b", {}, point ? figure(point[1]) : "none"));
      }));
  };
  const follow = (event) => {
    const at = event.clientX - picture.getBoundingClientRect().left;
    const distance = (index) => Math.abs(x.place(stops[index]) - at);
    read(stops.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0));
  };
  const keydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) read(stop + step);
  };
  const node = html("div", { class: "curves", tabindex: 0, role: "application", keydown,
    "aria-label": `${yLabel} by ${options.xLabel}. The arrow keys read its values.`,
    pointermove: follow, click: follow }, picture, readout);
  whenResized(node, () => {
    const width = node.clientWidth;
    x = makeScale(stops, CHART.left, width - CHART.right, Math.max(2, width / 70),
      Boolean(options.logarithmicX) && stops[0] > 0);
    const y = makeScale(heights, CHART.height - CHART.bottom, CHART.top, 6, logarithmic);
    picture.replaceChildren(svg("g", {}, drawAxes(x, y, width, { ...options, yLabel }), guide,
      all.map((series, s) => drawSeries(series, s, x, y)).reverse()));
    read(stop);
  });
  return node;
}
