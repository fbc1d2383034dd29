"""Prints the tables of docs/qtables.md that do not depend on the machine's speed.

python3 bench/qtable_study.py build/relq-gpu [vrl | nrl | kernels | steps]...
"""

import csv
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tables import markdown_row

TUNING_SEED = 1001
TEST = "--tolerance 0.25 --contexts -"

Row = dict[str, str]


def output(words: str) -> str:
    return subprocess.check_output(
        [sys.argv[1], *words.split()], stderr=subprocess.DEVNULL, text=True
    )


def summary(words: str) -> Any:  # noqa: ANN401
    return json.loads(output(f"{words} --json -"))


def print_heads(*heads: str) -> None:
    print(f"\n{markdown_row(list(heads))}\n|---|{'--:|' * (len(heads) - 1)}")


def interval(spread: dict[str, float]) -> str:
    return f"{spread['mean']:.3g} ({spread['low']:.2g} to {spread['high']:.2g})"


def vrl() -> None:
    print_heads("goal, z", "x", "y", "z", "noise floor", "runs with z below x")
    for goal, extra in itertools.product(("cell", "line"), ("copy", "random", "noise", "walk")):
        words = f"vrl gridworld --goal {goal} --extra {extra}"
        found = summary(words)
        runs = [float(row[2]) for row in csv.reader(output(f"{words} --by-run -").split()[1:])]
        below = sum(z < x for x, z in zip(runs[::3], runs[2::3], strict=True))
        figures = [f"{value:.3g}" for value in [*found["relevance"].values(), found["noise_floor"]]]
        print(markdown_row([f"{goal}, {extra}", *figures, str(below)]))


def nrl() -> None:
    print_heads("trials, rule", "variance in groups", "gain", "overlap", "error")
    courses = {
        kernel: summary(f"nrl gridworld --runs 1000 --every 5 --trials 120 --kernel {kernel}")[
            "course"
        ]
        for kernel in ("printed", "squared")
    }
    for trial in (50, 100, 105, 120):
        at = {kernel: course[trial // 5 - 1] for kernel, course in courses.items()}
        rows = [("plain", at["squared"]["plain"], "")]
        rows += [(kernel, own["nrl"], interval(own["gain"])) for kernel, own in at.items()]
        for name, measures, gain in rows:
            means = [f"{measures[key]['mean']:.2g}" for key in ("overlap", "error")]
            print(markdown_row([f"{trial}, {name}", interval(measures["variance"]), gain, *means]))


def kernels() -> None:
    """The gain after 100 trials, on the seed with which the defaults were chosen."""
    print_heads("alpha, epsilon", "printed", "squared")
    for alpha, epsilon in itertools.product((0.3, 0.4, 0.5), (1, 0.5)):
        words = f"nrl gridworld --runs 1000 --every 100 --seed {TUNING_SEED} --alpha {alpha}"
        gains = [
            interval(summary(f"{words} --epsilon {epsilon} --kernel {kernel}")["course"][0]["gain"])
            for kernel in ("printed", "squared")
        ]
        print(markdown_row([f"{alpha}, {epsilon}", *gains]))


def contexts(words: str) -> dict[tuple[str, ...], Row]:
    rows = csv.DictReader(output(f"{words} {TEST}").splitlines())
    names = ("ignored", "row", "col", "passenger", "destination")
    return {tuple(row[name] for name in names): row for row in rows}


def print_grade(name: str, count: int, words: str, truth: dict[tuple[str, ...], Row]) -> None:
    found = contexts(words)
    pairs = [(row, truth[key]["verdict"]) for key, row in found.items()]
    decided = [row["verdict"] == right for row, right in pairs if row["verdict"] != "undecided"]
    pattern = sum(
        row["ignored"] == "destination"
        and (float(row["score"] or 0) < 0.05) == (right == "relevant")
        for row, right in pairs
    )
    figures = (count, pattern, len(decided), decided.count(False))
    print(markdown_row([name, *(f"{figure:,}" for figure in figures)]), flush=True)


def steps() -> None:
    """Against the known model, restricted to the states that episodes reach."""
    print_heads("method", "steps", "pattern, of 125", "decided, of 425", "wrong")
    with tempfile.TemporaryDirectory() as folder:
        counts, model = Path(folder, "counts.bin"), Path(folder, "model.csv")
        output(f"explore taxi --known-model -o {counts}")
        head, *rows = output(f"export {counts}").splitlines()
        model.write_text("\n".join([head, *(r for r in rows if len(set(r.split(",")[2:4])) == 2)]))
        truth = contexts(f"analyze {model}")
        for count in (30_000, 100_000, 300_000, 1_000_000):
            output(f"explore taxi --steps {count} -o {counts}")
            print_grade("`explore`, `analyze`", count, f"analyze {counts}", truth)
    for options in (
        "--runs 10 --trials 200 --alpha 0.5",
        "--runs 10 --trials 500 --alpha 0.5",
        "--runs 10 --trials 2000",
        "--runs 10 --trials 5000 --alpha 0.5",
        "--runs 10 --trials 10000 --alpha 0.3",
        "--runs 10",
        "",
    ):
        words = f"qtest taxi {options}".strip()
        print_grade(f"`{words}`", summary(words)["steps"], words, truth)


if __name__ == "__main__":
    for study in (vrl, nrl, kernels, steps):
        if study.__name__ in sys.argv[2:] or not sys.argv[2:]:
            study()
