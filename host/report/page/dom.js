// Building the page. Strings only ever become text nodes, so users' labels cannot become markup.
/* exported html, svg, number, count, figure, percent, sum, listed, named, section, note, facts,
   table, choice, whenResized */

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const number = (value) => value.toLocaleString("en-US");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

// Three digits, but a whole number keeps all of its own.
function figure(value) {
  if (value === null) return "none";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4))
    return Number(value.toPrecision(3)).toExponential();
  return size >= 100 ? number(Math.round(value)) : String(Number(value.toPrecision(3)));
}

// Only none is 0%, and only all is 100%.
function percent(part, whole) {
  const rounded = Math.round((100 * part) / whole);
  if (rounded === 0 && part > 0) return "<1%";
  return rounded === 100 && part < whole ? ">99%" : `${rounded}%`;
}

// "a, b or c", of strings or nodes.
function listed(items, conjunction) {
  const before = (i) => (i === items.length - 1 ? ` ${conjunction} ` : ", ");
  return items.map((item, i) => [i > 0 && before(i), item]);
}

// A user's name or label within a sentence. Its own direction of writing ends with it.
const named = (text) => html("bdi", { class: "name" }, text === "" ? "(empty)" : text);

const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const note = (...children) => html("p", { class: "note" }, children);

function facts(pairs) {
  return html("dl", { class: "facts" }, pairs.filter(Boolean).map(([term, value]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, value))));
}

function table(headings, rows) {
  return html("div", { class: "scroll", tabindex: 0 }, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))))));
}

// A labelled drop-down list of [number, text].
function choice(label, options, current, choose) {
  const select = html("select", { name: label, change: () => choose(Number(select.value)) },
    options.map(([value, text]) => html("option", { value }, text)));
  select.value = current;
  return html("label", {}, html("span", {}, label), select);
}

// Calls `draw` once the node is on the page, and again whenever its width changes.
function whenResized(node, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    if (width > 0) requestAnimationFrame(draw);
  }).observe(node);
}
