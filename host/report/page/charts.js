// Bars and histograms.
/* global html, sum */
/* exported stack, histogram */

// One bar, shared out among [class, amount].
function stack(parts) {
  const whole = sum(parts.map(([, amount]) => amount));
  return html("span", { class: "stack", "aria-hidden": true }, parts.map(([kind, amount]) =>
    amount > 0 && html("span", { class: kind, style: `flex-grow:${(100 * amount) / whole}` })));
}

// Horizontal bars of [label, amount, the amount in words].
function histogram(rows) {
  const most = Math.max(...rows.map(([, amount]) => amount));
  return html("div", { class: "bars" }, rows.map(([label, amount, words]) => [
    html("span", {}, label),
    html("span", {}, amount > 0 && html("i", { style: `width:${(100 * amount) / most}%` })),
    html("span", {}, words),
  ]));
}
