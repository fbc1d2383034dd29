// The page of `abstract`: the rules, what can go everywhere, and what the reduced policy costs.
/* global html, number, count, figure, percent, listed, named, section, note, facts, table,
   histogram, badge, analysisPage, VERDICT_ORDER */
/* exported intervalInWords, reductionPage */

// A policy that never ends loses infinitely much, which JSON writes as null.
function intervalInWords({ mean, low, high }) {
  const [middle, from, to] = [mean, low, high].map((end) =>
    (end === null ? "unbounded" : figure(end)));
  return from === to ? middle : `${middle} (${from} to ${to})`;
}

const mostlyUndecided = (coverage) => 2 * coverage.undecided > coverage.contexts;

function ruleItem({ text, coverage, cost }, place, { words, left_out: reasons }) {
  return html("li", { value: place }, html("b", {}, text),
    facts([["of the states", percent(coverage.state_share, 1)],
      ["of the visits", percent(coverage.visit_share, 1)],
      ["value lost beyond the full-state policy", intervalInWords(cost.excess)]]),
    html("div", { class: "legend" }, VERDICT_ORDER.map((verdict) => {
      const { word } = words.verdicts[verdict];
      return coverage[word] > 0 && badge(words, verdict, `${number(coverage[word])} ${word}`);
    })),
    mostlyUndecided(coverage) &&
      note("Mostly undecided: it may fail in states that were seldom visited."),
    reasons[place - 1] && note(`After the rules before it, ${reasons[place - 1]}.`));
}

function rulesSection(rules, figures) {
  const list = (used) => html("ol", { class: "rules" },
    rules.map((rule, r) => rule.in_policy === used && ruleItem(rule, r + 1, figures)));
  const spare = rules.filter((rule) => !rule.in_policy).length;
  return section("Rules", list(true), spare > 0 && html("details", {},
    html("summary", {}, `${count(spare, "more rule")}, not in the policy`), list(false)));
}

function outcomesSection({ candidates, droppable }, outcomes) {
  const title = droppable.length > 0 ? "What can go everywhere" : "Why nothing can go everywhere";
  return section(title, table(["outcome", "variables"],
    [...new Set(outcomes)].sort().map((outcome) => [outcome, listed(candidates
      .filter((_, c) => outcomes[c] === outcome).map((each) => named(each.variables.join("+"))),
    "and")])));
}

function policySection({ policy, data, settings, solver }) {
  const policies = [["full state", data.decision_states, policy.full],
    ["reduced", policy.rows, policy.reduced]];
  return section("The reduced policy", html("div", { class: "halves" },
    html("div", {}, note("Rows in the policy's table"),
      histogram(policies.map(([name, rows]) => [name, rows, number(rows)]))),
    table(["policy", "value", "value lost"], policies.map(([name, , cost]) =>
      [name, intervalInWords(cost.value), intervalInWords(cost.loss)]))),
  note(policy.starts === "recorded" ? "Values are from the start states. "
    : "No starts are recorded, so values are from all the states. ",
  !data.known_model && `Brackets hold ${figure(100 * settings.confidence)}% credible intervals ` +
    `over ${count(policy.samples, "freshly sampled MDP")}.`),
  policy.full.loss.mean > settings.tolerance + solver.error && html("p", { class: "warning" },
    "The data leaves the best actions in doubt. It also chose them, so the true values may lie " +
    "well below these."));
}

function reductionPage(summary, figures) {
  const { rules, droppable, policy } = summary;
  const analysis = analysisPage(summary, figures);
  const [first] = rules;
  let headline = "The data supports no rule for ignoring a variable.";
  if (droppable.length > 6) headline = `${droppable.length} variables can be dropped everywhere.`;
  else if (droppable.length > 0)
    headline = [listed(droppable.map(named), "and"), " can be dropped everywhere."];
  else if (first) headline = first.text.length <= 140 ? `${first.text}.`
    : `${count(rules.length, "rule")} to ignore variables by.`;
  return {
    headline,
    lead: [first && `With ${count(rules.filter((rule) => rule.in_policy).length, "rule")}, ` +
      `the reduced policy has ${count(policy.rows, "row")} for ` +
      `${count(summary.data.decision_states, "state")}, and loses ` +
      `${intervalInWords(policy.reduced.excess)} more value than the full-state policy. `,
    first && mostlyUndecided(first.coverage) &&
      "Most contexts of the first rule are undecided, so more data may overturn it. ",
    !summary.search_complete && "The search was cut short, so more may be droppable."],
    hint: analysis.hint,
    sections: [
      first && rulesSection(rules, figures), policySection(summary),
      outcomesSection(summary, figures.outcomes), analysis.sections],
  };
}
