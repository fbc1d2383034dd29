"""Do the rules hold, and is their cost right? Draws logs from known MDPs and checks on the truth.

Exits with 1 if the talk's rule comes first in under 95% of the Taxi explorations, or if over 5% of
the reduced policies truly lose more than --max-loss beyond the full-state one.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

import known_mdps
import logs
from calibration import ROOT, truly_irrelevant
from known_mdps import GAMMA, Floats, Indices, Mdp
from tables import Record

TALK_RULE = "destination is irrelevant where passenger is not taxi"
STEPS = {"taxi": (10_000, 30_000, 100_000, 1_000_000), "sepsis": (100_000, 1_000_000, 5_000_000)}
RANDOM_STEPS = (3_000, 30_000, 300_000)
COLUMNS = (
    "logs",
    "rules",
    "contexts",
    "wrong contexts",
    "policies",
    "too costly",
    "above",
    "below",
)


def run(*words: object) -> Record:
    done = subprocess.run([*map(str, words), "--json=-"], check=True, stdout=subprocess.PIPE)
    return dict(json.loads(done.stdout))


def talk_rule_first(command: Path, seed: int, folder: Path) -> bool:
    run(command, "explore", "taxi", f"--seed={seed}", "-o", folder / "taxi.bin")
    rules = run(command, "abstract", folder / "taxi.bin")["rules"]
    return bool(rules) and rules[0]["text"] == TALK_RULE


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def actions_of(mdp: Mdp, rows: list[dict[str, str]], seen: Indices) -> Indices:
    """The first row that agrees decides. Where the log never acted, the best action stands in."""
    actions = mdp.q.argmax(axis=1)
    for row in reversed(rows):
        labels = np.array([row[name] for name in mdp.variables])
        agrees = ((mdp.states[seen] == labels) | (labels == "")).all(axis=1)
        actions[seen[agrees]] = int(row["action"])
    return np.asarray(actions)


def true_values(mdp: Mdp, actions: Indices) -> Floats:
    states = np.arange(len(actions))
    chosen = (states, actions)
    matrix = np.eye(len(actions))
    weights = GAMMA * mdp.probability[chosen] * ~mdp.ends[chosen]
    np.subtract.at(matrix, (states[:, None], mdp.next[chosen]), weights)
    rewards = (mdp.probability[chosen] * mdp.reward[chosen]).sum(axis=1)
    return np.asarray(np.linalg.solve(matrix, rewards), float)


def covered_truths(mdp: Mdp, counts: Indices, tolerance: float, rule: Record) -> list[bool]:
    """For each variable of the rule, and each of its contexts under the rule: is it irrelevant?"""

    def holds(key: tuple[str, ...]) -> bool:
        labels = dict(zip(mdp.variables, key, strict=True))
        return all(
            (labels[term["variable"]] in term.get("is", term.get("is_not"))) == ("is" in term)
            for term in rule["where"]
        )

    places = [mdp.variables.index(name) for name in rule["ignore"]]
    truths = [truly_irrelevant(mdp, counts, tolerance, place) for place in places]
    return [truth for contexts in truths for key, truth in contexts.items() if holds(key)]


def trial(command: Path, mdp: Mdp, counts: Indices, folder: Path) -> Counter[str]:
    policy, q_values = folder / "policy.csv", folder / "q.csv"
    options = [f"--gamma={GAMMA}", f"--policy={policy}", f"--q-values={q_values}"]
    options += [f"--tolerance={mdp.tolerance}"] if mdp.tolerance else []
    report = run(command, "abstract", folder / "log.csv", *options)
    tally = Counter(logs=1, rules=len(report["rules"]))
    for rule in report["rules"]:
        truths = covered_truths(mdp, counts, report["settings"]["tolerance"], rule)
        tally.update({"contexts": len(truths), "wrong contexts": truths.count(False)})
    if not report["rules"]:
        return tally

    visits = counts.sum(axis=(1, 2))
    best_first = sorted(read_rows(q_values), key=lambda row: -float(row["estimate"]))
    full, reduced = (
        true_values(mdp, actions_of(mdp, rows, np.flatnonzero(visits)))
        for rows in (best_first, read_rows(policy))
    )
    excess = float(np.average(full - reduced, weights=visits))
    interval = report["policy"]["reduced"]["excess"]
    margin = report["solver"]["accuracy"]
    tally["policies"] += 1
    tally["too costly"] += excess > report["settings"]["max_loss"]
    tally["above"] += excess > interval["high"] + margin
    tally["below"] += excess < interval["low"] - margin
    return tally


def study(command: Path, name: str, mdp: Mdp, seeds: range, folder: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for steps in STEPS.get(name, RANDOM_STEPS):
        row: Counter[str] = Counter()
        for seed in seeds:
            for share in (0, logs.GREEDY_SHARE):
                random = np.random.default_rng([seed, steps, zlib.crc32(f"{name}{share}".encode())])
                counts = logs.episodes(mdp, steps, share, random)
                logs.write_table(mdp, counts, folder / "log.csv", random)
                row += trial(command, mdp, counts, folder)
        print(f"| {name} | {steps:,} | {' | '.join(str(row[c]) for c in COLUMNS)} |", flush=True)
        total += row
    return total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", type=Path, help="the relq-gpu executable")
    add("models", nargs="*", help=f"of: taxi, sepsis, {', '.join(known_mdps.RANDOM_KINDS)} (all)")
    add("--seeds", type=int, default=4, metavar="N", help="logs a row for each behaviour (4)")
    add("--explorations", type=int, default=20, metavar="N", help="of Taxi (20)")
    add("--sepsis", type=Path, metavar="FILE", help="the sepsis counts; skipped if absent")
    parser.set_defaults(sepsis=ROOT.parent / "shared/data/sepsis/sepsis_counts.csv")
    options = parser.parse_intermixed_args()
    mdps = {"taxi": known_mdps.taxi(options.command)}
    if options.sepsis.exists():
        mdps["sepsis"] = known_mdps.sepsis(options.sepsis)
    mdps |= {kind: known_mdps.random_mdp(kind, 1) for kind in known_mdps.RANDOM_KINDS}

    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        explorations = range(1, options.explorations + 1)
        first = sum(talk_rule_first(options.command, seed, folder) for seed in explorations)
        print(f'"{TALK_RULE}" is first in {first} of {len(explorations)} explorations.\n')
        print(f"| model | steps | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 2)}|")
        for name in options.models or mdps:
            total += study(options.command, name, mdps[name], range(options.seeds), folder)
    print(f"| all | | {' | '.join(str(total[c]) for c in COLUMNS)} |")
    return int(first < 0.95 * len(explorations) or total["too costly"] > 0.05 * total["policies"])


if __name__ == "__main__":
    sys.exit(main())
