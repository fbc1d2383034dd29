"""How often are the verdicts wrong? Draws logs from known MDPs and compares with the truth.

Exits with 1 if,  in some row, over 5% of the verdicts of one kind are wrong (a stray two aside).
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

import known_mdps
import logs
from known_mdps import GAMMA, Indices, Mdp

ROOT = Path(__file__).resolve().parent.parent
STEPS = {
    "taxi": (3_000, 10_000, 30_000, 100_000, 300_000, 3_000_000),
    "sepsis": (10_000, 100_000, 300_000, 1_000_000, 5_000_000),
}
RANDOM_STEPS = (800, 3_000, 10_000, 30_000, 100_000, 1_000_000)
EVEN_VISITS = (1, 2, 3, 5, 10, 30, 100)


@dataclass(frozen=True)
class Setting:
    model: str
    behaviour: str
    size: int  # steps; for `even`, visits a pair


def settings(model: str) -> Iterator[Setting]:
    for behaviour in ("random", "greedy"):
        yield from (Setting(model, behaviour, steps) for steps in STEPS.get(model, RANDOM_STEPS))
    yield from (Setting(model, "even", visits) for visits in EVEN_VISITS)


def truly_irrelevant(
    mdp: Mdp, counts: Indices, tolerance: float, variable: int
) -> dict[tuple[str, ...], bool]:
    """For each context: is one action within its allowance in all the states that the log tried?"""
    keys = mdp.states.copy()
    keys[:, variable] = ""
    context = np.unique(keys, axis=0, return_inverse=True)[1].reshape(-1)
    stays = ~mdp.ends & (context[mdp.next] == context[:, None, None])
    allowance = tolerance * (1 - GAMMA * (mdp.probability * stays).sum(axis=2))
    good = mdp.q >= mdp.q.max(axis=1, keepdims=True) - allowance - 1e-8
    members = defaultdict(list)
    for state in np.flatnonzero(counts.sum(axis=(1, 2))):
        members[tuple(keys[state])].append(state)
    return {key: bool(good[states].all(axis=0).any()) for key, states in members.items()}


def trial(mdp: Mdp, setting: Setting, seed: int, words: list[str], folder: Path) -> Counter[str]:
    random = np.random.default_rng([seed, zlib.crc32(repr(setting).encode())])
    if setting.behaviour == "even":
        counts = logs.even_visits(mdp, setting.size, random)
    else:
        share = logs.GREEDY_SHARE if setting.behaviour == "greedy" else 0
        counts = logs.episodes(mdp, setting.size, share, random)
    table, contexts = folder / "log.csv", folder / "contexts.csv"
    logs.write_table(mdp, counts, table, random)
    options = [f"--gamma={GAMMA}", f"--contexts={contexts}", "--json=-"]
    options += [f"--tolerance={mdp.tolerance}"] if mdp.tolerance else ["--ignore=y"]
    done = subprocess.run([*words, str(table), *options], check=True, stdout=subprocess.PIPE)
    tolerance = json.loads(done.stdout)["settings"]["tolerance"]

    truth = cache(partial(truly_irrelevant, mdp, counts, tolerance))
    tally: Counter[str] = Counter()
    with contexts.open(newline="") as file:
        for row in csv.DictReader(file):
            key = tuple(row[name] for name in mdp.variables)
            irrelevant = truth(mdp.variables.index(row["ignored"]))[key]
            tally["contexts"] += 1
            tally[row["verdict"]] += 1
            tally[f"wrong {row['verdict']}"] += irrelevant != (row["verdict"] == "irrelevant")
            tally["wrong by score"] += irrelevant != (float(row["score"] or 0) >= 0.05)
    return tally


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", type=Path, help="the relq-gpu executable")
    add("models", nargs="*", help=f"of: taxi, sepsis, {', '.join(known_mdps.RANDOM_KINDS)} (all)")
    add("--seeds", type=int, default=4, metavar="N", help="logs a row (4)")
    add("--first-seed", type=int, default=1, metavar="N")
    add("--prior", default="auto")
    add("--sepsis", type=Path, metavar="FILE", help="the sepsis counts; skipped if absent")
    parser.set_defaults(sepsis=ROOT.parent / "shared/data/sepsis/sepsis_counts.csv")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    makers: dict[str, Callable[[int], Mdp]] = {"taxi": lambda _: known_mdps.taxi(options.command)}
    if options.sepsis.exists():
        makers["sepsis"] = lambda _: known_mdps.sepsis(options.sepsis)
    makers |= {kind: partial(known_mdps.random_mdp, kind) for kind in known_mdps.RANDOM_KINDS}
    words = [str(options.command), "analyze", f"--prior={options.prior}"]
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    columns = ("contexts", "irrelevant", "wrong irrelevant", "relevant", "wrong relevant")
    print(f"Means over {len(seeds)} seeds.\n")
    print(f"| model | behaviour | size | {' | '.join(columns)} | wrong by score | |")
    print("|---" * (len(columns) + 5) + "|")

    failed = False
    for model in options.models or makers:
        mdps = {seed: makers[model](seed) for seed in seeds}
        for setting in settings(model):
            total: Counter[str] = Counter()
            with tempfile.TemporaryDirectory() as folder:
                for seed, mdp in mdps.items():
                    total += trial(mdp, setting, seed, words, Path(folder))
            kinds = ("irrelevant", "relevant")
            over = [k for k in kinds if total[f"wrong {k}"] > max(0.05 * total[k], 2)]
            failed = failed or bool(over)
            figures = " | ".join(
                f"{total[c] / len(seeds):.1f}" for c in (*columns, "wrong by score")
            )
            name = f"{model} | {setting.behaviour} | {setting.size:,}"
            print(f"| {name} | {figures} | {'OVER 5%' if over else ''} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
