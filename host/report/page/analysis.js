// The page of `analyze`: the answer, the maps, and how well the data covers the states.
/* global html, number, count, figure, percent, listed, named, section, note, facts, choice, stack,
   histogram, badge, readMap, findSplit, MapView, VERDICT_ORDER */
/* exported prose, verdictParts, analysisPage */

const MAX_TEST_ROWS = 64;

const irrelevantShare = (test) => test.irrelevant / test.contexts;

function splitInWords(map, { index, inside, outside }) {
  const direct = inside.labels.length <= outside.labels.length;
  const values = listed((direct ? inside : outside).labels.map(named), "or");
  return [outside.irrelevant ? "Mostly where " : "Only where ", named(map.variables[index].name),
    direct ? " is " : " is not ", values,
    ` (${number(inside.irrelevant)} of ${number(inside.all)} there, ` +
    `${number(outside.irrelevant)} of ${number(outside.all)} elsewhere). `];
}

function analysisAnswer(tests, opening) {
  const tested = tests.filter((test) => test.contexts > 0);
  if (tested.length === 0)
    return { headline: "This data has no contexts to compare, so it gives no verdict." };
  const best = tested.reduce((one, other) =>
    (irrelevantShare(other) > irrelevantShare(one) ? other : one));
  const test = opening.test.irrelevant > 0 ? opening.test : best;
  if (test.irrelevant === 0) {
    const subject = tested.length === 1 ? named(test.ignored) : "any tested variable";
    return { headline: tested.some((each) => each.undecided > 0)
      ? ["The data does not show that ", subject, " can be ignored anywhere."]
      : ["There is no context in which ", subject, " can be ignored."] };
  }
  return {
    headline: [named(test.ignored), " can be ignored in ", test.irrelevant === test.contexts
      ? "every context that could be tested."
      : `${number(test.irrelevant)} of ${count(test.contexts, "context")}.`],
    lead: [test === opening.test && opening.split && splitInWords(opening.map, opening.split),
      test.relevant > 0 && `It matters in ${count(test.relevant, "context")}. `,
      test.undecided > 0 && `The data leaves ${number(test.undecided)} undecided. `,
      test.lone_contexts > 0 && `A further ${count(test.lone_contexts, "context")} had a single ` +
        "state, which is no evidence. ",
      test.loss !== null && "Acting on all its irrelevant verdicts loses " +
        (test.loss > 0 ? `up to ${figure(test.loss)} of value.` : "no value.")],
  };
}

function testInWords(test, words) {
  const causes = words.reasons.filter(({ word }) => test.reasons[word] > 0)
    .map(({ word, cause }) => `${number(test.reasons[word])} with ${cause}`);
  return [causes.length > 0 && `Undecided: ${causes.join(", ")}. `,
    test.lone_contexts > 0 &&
      `Left out: ${count(test.lone_contexts, "context")} with a single state. `,
    test.irrelevant > 0 && test.loss !== null &&
      `Most value lost by acting on all the irrelevant verdicts: ${figure(test.loss)}.`];
}

function testRows(tests, entries, words, open) {
  const tested = tests.filter((test) => test.contexts > 0);
  const mapOf = (test) => entries.findIndex((entry) => entry.test === test);
  const rows = tested.sort((one, other) => irrelevantShare(other) - irrelevantShare(one))
    .slice(0, MAX_TEST_ROWS).map((test) => {
      const kinds = VERDICT_ORDER.map((verdict) => words.verdicts[verdict].word);
      const opens = mapOf(test) >= 0 ? { click: () => open(mapOf(test)) } : { disabled: "" };
      return html("button", { class: "test", ...opens }, named(test.ignored),
        stack(kinds.map((kind) => [kind, test[kind]])),
        html("span", {}, kinds.map((kind, k) => html("span", { class: test[kind] ? "" : "zero" },
          badge(words, VERDICT_ORDER[k], [number(test[kind]),
            html("span", { class: "unseen" }, ` ${kind}`)])))));
    });
  const digits = Math.max(...tested.map((test) => number(test.contexts).length));
  return [html("div", { class: "tests", style: `--digits:${digits}ch` }, rows),
    html("div", { class: "legend" }, VERDICT_ORDER.map((verdict) => badge(words, verdict))),
    tested.length > entries.length && note(`${count(tested.length, "test")} have contexts. The ` +
      `${entries.length} with the most to ignore have maps, and ${rows.length} are listed. ` +
      "--json FILE lists them all, and --ignore NAME maps one.")];
}

function mapSections(tests, entries, words) {
  const holder = html("div");
  const open = (index) => {
    const entry = entries[index];
    entry.view = entry.view || new MapView(entry.map, entry.test, words, entry.split);
    picker.querySelector("select").value = index;
    holder.replaceChildren(entry.view.node, note(testInWords(entry.test, words)));
    if (holder.isConnected) entry.view.draw();
  };
  const picker = choice("Map of", entries.map(({ test }, i) => [i, test.ignored]), 0,
    open);
  const maps = html("section", { id: "maps" }, html("h2", { class: "picker" }, picker), holder);
  open(0);
  return [maps, tests.length > 1 && section("Each variable", testRows(tests, entries, words,
    (index) => {
      open(index);
      maps.scrollIntoView({ block: "nearest" });
    }))];
}

function coverageSection({ data }, { coverage, visits }) {
  const first = visits.findIndex((pairs) => pairs > 0);
  const range = (bin) => (bin === 0 ? "under 2"
    : `${figure(2 ** bin)}\u2013${figure(2 ** (bin + 1) - 1)}`);
  const rows = visits.map((pairs, bin) => [range(bin), pairs, number(pairs)]).slice(first);
  if (coverage.untried_pairs > 0)
    rows.unshift(["untried", coverage.untried_pairs, number(coverage.untried_pairs)]);
  const possible = coverage.possible_states;
  return section("What the data covers", html("div", { class: "halves" },
    facts([
      data.known_model ? ["data", "a known model"] : ["observations", figure(data.observations)],
      ["states", number(data.states)],
      possible !== null && ["of the possible states", percent(data.states, possible)],
      ["variables", number(data.variables.length)],
      ["actions", number(data.actions)],
      ["tried pairs", number(data.pairs)],
      ["untried pairs", number(coverage.untried_pairs)],
      ["states never left, of unknown value", number(data.open_states)],
      coverage.visits && ["median visits of a pair", figure(coverage.visits.median)],
    ]),
    coverage.visits && html("div", {}, note("Pairs of a state and an action, by their visits"),
      histogram(rows))));
}

// Lines of the text report, whose bullets and indents become the page's.
function prose(lines) {
  return lines.filter(Boolean).map((line) => {
    const [, indent, bullet, text] = /^( *)(- )?(.*)$/s.exec(line);
    return html("p", { class: bullet ? "bullet" : indent.length > 2 ? "item" : "" }, text);
  });
}

// The page of any result that has verdicts.
function verdictParts(summary, figures) {
  const entries = figures.maps.map((stored) => {
    const [map, test] = [readMap(stored), summary.tests[stored.test]];
    return { map, test, split: map.held === test.contexts && findSplit(map) };
  });
  return {
    ...analysisAnswer(summary.tests, entries[0]),
    hint: "A context is one value of all the other variables. A variable can be ignored there " +
      `if one action is best, within a tolerance of ${figure(summary.settings.tolerance)}, ` +
      "whatever its value.",
    sections: [entries.length > 0 && mapSections(summary.tests, entries, figures.words),
      figures.untested && section("What could not be tested", prose(figures.untested.split("\n")))],
  };
}

function analysisPage(summary, figures) {
  const parts = verdictParts(summary, figures);
  const [adviceTitle, ...advice] = figures.advice.trim().split("\n");
  return { ...parts, sections: [parts.sections, adviceTitle && section(adviceTitle, prose(advice)),
    coverageSection(summary, figures)] };
}
