// The pages of `vrl`, `nrl` and `qtest`.
/* global html, number, count, figure, percent, listed, named, section, note, table, histogram,
   curves, MAX_SERIES, intervalInWords, prose, verdictParts */
/* exported vrlPage, nrlPage, qtestPage */

const [MAX_RANKED, MAX_NAMED] = [64, 6];

// Of a long ranking, both ends.
const endsOf = (ranking, most) =>
  ranking.filter((_, at) => at < most / 2 || at >= ranking.length - most / 2);

const overTrials = (course, spreadAt) => course.map((at) => {
  const { mean, low, high } = spreadAt(at);
  return [at.trial, mean, low, high];
});

const bandsNote = ({ runs }) =>
  (runs > 1 ? `Means over ${count(runs, "run")}; the bands are their 95% intervals. ` : "");

function namesOf(variables) {
  return variables.length > MAX_NAMED ? count(variables.length, "variable")
    : listed(variables.map(({ name }) => named(name)), "and");
}

function vrlAnswer(ranking, floor, quantity) {
  const varied = ranking.filter((variable) => !variable.determined);
  const determined = ranking.filter((variable) => variable.determined);
  const noise = varied.filter((variable) => variable.noise);
  const placed = (like) => varied.filter((variable) => variable.place === like.place);
  const [first, last] = [varied[0], varied[varied.length - 1]];
  let headline = "No two visited states differ in one variable alone.";
  if (noise.length > 0)
    headline = [`${quantity} varies no more than noise along `, namesOf(noise), "."];
  else if (first && first.place !== last.place)
    headline = [`${quantity} varies least along `, namesOf(placed(last)), "."];
  else if (first)
    headline = ["The relevance of ", namesOf(varied), ` is ${figure(first.relevance.mean)}.`];
  return {
    headline,
    lead: [first && first.place !== last.place && !first.noise &&
      ["It varies most along ", namesOf(placed(first)), ". "],
    first && floor !== null && noise.length === 0 && "None is down at the noise floor. ",
    determined.length > 0 && ["A score of 0 for ", namesOf(determined), " says only that the " +
      "other variables determine it in the visited states. Of two that determine each other, " +
      "either can go, but not both."]],
  };
}

function rankingSection(ranking, { noise_floor: floor, settings: { runs } }) {
  const shown = endsOf(ranking, MAX_RANKED);
  const bars = shown.map(({ name, relevance }) =>
    [named(name), relevance.mean, figure(relevance.mean)]);
  if (floor !== null) bars.push([html("em", {}, "noise floor"), floor, figure(floor)]);
  return section("Relevance", html("div", { class: "halves" }, histogram(bars),
    runs > 1 && table(["variable", "mean (95% interval)", "sd", "runs lowest"],
      shown.map(({ name, relevance, lowest_share: lowest }) =>
        [named(name), intervalInWords(relevance), figure(relevance.sd), percent(lowest, 1)]))),
  note(floor === null ? "One table cannot show a noise floor; several, with a run column, do. "
    : "The noise floor is what a purely random variable would score. ",
  shown.length < ranking.length &&
    `These are the ${shown.length} highest and lowest; --json FILE lists them all.`));
}

function vrlCourseSection(ranking, { course, settings }) {
  const series = endsOf(ranking, MAX_SERIES).map(({ name }) =>
    ({ name, points: overTrials(course, (at) => at.relevance[name]) }));
  const floor = course.map((at) => [at.trial, at.noise_floor]);
  return section("Over the trials",
    curves([...series, { name: "noise floor", points: floor, reference: true }],
      { xLabel: "trial", yLabel: "relevance", logarithmic: true }),
    note(bandsNote(settings),
      series.length < ranking.length && `The ${series.length} highest and lowest are drawn.`));
}

function vrlPage(summary, { noise }) {
  const ranking = summary.variables.map((variable, v) => ({ ...variable, noise: noise[v] }))
    .sort((one, other) => one.place - other.place);
  const { ranks } = summary.settings;
  return {
    ...vrlAnswer(ranking, summary.noise_floor, ranks ? "The actions' order" : "Q"),
    hint: `Relevance is the variance of ${ranks ? "an action's rank" : "Q"} along a variable, ` +
      "with all else fixed. It is a mean over the states, so a variable that scores low may " +
      "still matter in a few.",
    sections: [rankingSection(ranking, summary),
      summary.course.length > 1 && vrlCourseSection(ranking, summary)],
  };
}

function nrlAnswer({ trial, gain, plain, nrl }) {
  const errors = `After ${count(trial, "trial")}, NRL's error against the true values is ` +
    `${figure(nrl.error.mean)}, and plain Q-learning's is ${figure(plain.error.mean)}.`;
  if (gain.low === null || gain.high === null)
    return { headline: "These runs give no interval for NRL's gain.", lead: errors };
  const effect = gain.low > 1 ? "lowers" : gain.high < 1 ? "raises" : "makes no clear change to";
  return { headline: `NRL ${effect} the variance within groups.`,
    lead: `Plain Q-learning's variance is ${intervalInWords(gain)} times NRL's. ${errors}` };
}

function nrlCourseSection({ course, settings }) {
  const chart = (measure, yLabel, logarithmic) => curves(
    [["plain", "plain"], ["nrl", "NRL"]].map(([kind, name]) =>
      ({ name, points: overTrials(course, (at) => at[kind][measure]) })),
    { xLabel: "trial", yLabel, logarithmic });
  return section("Over the trials", html("div", { class: "halves" },
    chart("variance", "variance within groups", true), chart("error", "error of the values", true),
    chart("overlap", "overlap", false), chart("clusters", "clusters", false)),
  note(bandsNote(settings), "Overlap is the share of neighbouring groups whose values mix, and " +
    "the error is the root mean square."));
}

function nrlValuesSection({ clusters, groups, reachable_states: states }, values) {
  const sorted = [...values].sort((one, other) => other[0] - one[0]);
  const column = (c) => sorted.map((row, at) => [at + 1, row[c]]);
  return section("The values at the end of the first run",
    curves([{ name: "plain", points: column(1) }, { name: "NRL", points: column(2) },
      { name: "true", points: column(0), reference: true }],
    { xLabel: "state", yLabel: "value" }),
    note(`NRL found ${count(clusters, "cluster")} among ${count(states, "state")}, which have ` +
      `${count(groups, "true value")} and are drawn in that order. `, values.length < states &&
      `Only ${number(values.length)} are drawn. `, "--clusters FILE lists every state."));
}

function nrlPage(summary, { values }) {
  return {
    ...nrlAnswer(summary.course[summary.course.length - 1]),
    hint: "A group is the states of one true value. NRL lets similar values attract each other; " +
      "plain Q-learning runs beside it on the same seeds.",
    sections: [nrlCourseSection(summary), nrlValuesSection(summary, values)],
  };
}

function qtestPage(summary, figures) {
  const parts = verdictParts(summary, figures);
  return { ...parts, sections: [parts.sections,
    section(`What ${count(summary.settings.runs, "run")} can tell`,
      prose(figures.advice.split("\n")))] };
}
