// The page of `transfer`: the steps saved, the learning curves, and what was carried over.
/* global html, number, count, figure, named, section, note, table, choice, curves */
/* exported transferPage */

const LEARNERS = { plain: "plain", abstract: "with the abstraction", rules: "rules alone",
  effects: "effects alone" };

const learnersOf = (map) => Object.keys(LEARNERS).filter((kind) => map[kind]);
const ratioInWords = (ratio) => (ratio === null ? "none" : ratio.toFixed(2));

function transferAnswer({ median_ratio: { abstract: ratio }, maps, settings, source_steps }) {
  const where = count(maps.length, `random ${settings.size}\u00d7${settings.size} map`);
  if (ratio === null) {
    const failed = maps.filter((map) => map.abstract.ratio === null).length;
    return { headline: "Not every learner came close enough to the optimal value.",
      lead: `That happened on ${number(failed)} of ${where}, so there is no ratio to give.` };
  }
  return {
    headline: ratio > 1 ? `The abstraction takes ${ratioInWords(ratio)} times fewer steps.`
      : "The abstraction saves no steps here.",
    lead: `The ${maps.length > 1 ? "median " : ""}ratio of steps is ${ratioInWords(ratio)}, ` +
      `on ${where}. That counts the ` +
      `${count(source_steps, "step")} on the small map from which the abstraction was learned.`,
  };
}

function learningSection({ maps, settings: { margin } }, drawn) {
  const holder = html("div");
  const open = (index) => {
    const map = maps[index];
    const series = learnersOf(map).map((kind) =>
      ({ name: LEARNERS[kind], points: drawn[index][kind], marked: map[kind].steps }));
    const stops = series.flatMap(({ points }) => points.map(([steps]) => steps));
    const limit = [Math.min(...stops), Math.max(...stops)].map((steps) => [steps, margin]);
    holder.replaceChildren(curves([...series, { name: "margin", points: limit, reference: true }],
      { xLabel: "steps", yLabel: "value lost", logarithmic: true, logarithmicX: true,
        floor: Math.max(margin / 100, 1e-3) }));
  };
  open(0);
  return html("section", {},
    html("h2", { class: "picker" },
      choice("Learning on map", drawn.map((_, m) => [m, maps[m].map_seed]), 0, open)),
    holder, note("A dot marks where a learner is done. The small map's steps are left out. ",
      drawn.length < maps.length &&
        `The first ${drawn.length} maps are drawn; --curves FILE has them all.`));
}

function stepsSection({ maps, median_ratio: medians, source_steps }) {
  const kinds = learnersOf(maps[0]);
  const across = (steps, ratio) =>
    kinds.flatMap((kind) => (kind === "plain" ? [steps(kind)] : [steps(kind), ratio(kind)]));
  const rows = maps.map((map) => [map.map_seed, ...across(
    (kind) => (map[kind].steps === null ? "not done" : number(map[kind].steps)),
    (kind) => ratioInWords(map[kind].ratio))]);
  const median = (kind) => html("b", {}, ratioInWords(medians[kind]));
  if (maps.length > 1) rows.push(["median", ...across(() => "", median)]);
  return section("Steps until done",
    table(["map", ...across((kind) => LEARNERS[kind], () => "ratio")], rows),
    note(`A ratio is plain steps / (the learner's steps + ${number(source_steps)}).`));
}

function carriedSection({ abstraction }, { rules, effects }) {
  return section("What the small map taught",
    rules.length > 0 ? table(["for the policy"], rules.map((text) => [text]))
      : html("p", {}, "No rule for the policy stands on so few steps; --source-tries takes more."),
    effects.length > 0 && table(["action", "for its effect and reward"],
      effects.map((text, e) => [named(abstraction.effects[e].action), text])));
}

function transferPage(summary, figures) {
  return {
    ...transferAnswer(summary),
    hint: "A learner is done once its policy, evaluated on the true model, stays within a margin " +
      `of ${figure(summary.settings.margin)} of the optimal value.`,
    sections: [learningSection(summary, figures.curves), stepsSection(summary),
      carriedSection(summary, figures)],
  };
}
