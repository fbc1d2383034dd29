"""Times relq.analyze on a DataFrame against `relq-gpu analyze` on the same rows as CSV.

PYTHONPATH=build/python build/venv/bin/python bench/python_speed.py build/relq-gpu
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import relq

SIDE, COLOURS, EPISODE_STEPS = 10, 5, 100
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
ACTIONS = np.array(["north", "south", "west", "east"])


def logs(rows: int) -> dict[str, pd.DataFrame]:
    """A slippery walk on a torus, in the forms that logs take."""
    random = np.random.default_rng(1)
    action = random.integers(4, size=rows)
    moves = MOVES[np.where(random.random(rows) < 0.8, action, random.integers(4, size=rows))]
    after = moves.cumsum(axis=0) % SIDE
    before = (after - moves) % SIDE
    episode = np.arange(rows) // EPISODE_STEPS
    colour = episode % COLOURS
    state = {"row": before[:, 0], "col": before[:, 1], "colour": colour}
    following = {"next_row": after[:, 0], "next_col": after[:, 1], "next_colour": colour}
    reward = (after == 0).all(axis=1).astype(int)
    step = {"action": action, "reward": reward, "terminated": 0}
    whole = pd.DataFrame(state | step | following)
    return {
        "transitions, integers": whole,
        "transitions, text actions, noisy rewards": whole.assign(
            action=ACTIONS[action], reward=reward + random.normal(0, 0.1, rows), terminated=False
        ),
        "steps, integers": pd.DataFrame(
            {"episode": episode, **{f"obs_{n}": x for n, x in enumerate(state.values())}, **step}
        ).assign(terminated=np.arange(rows) % EPISODE_STEPS == EPISODE_STEPS - 1),
    }


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    wall, used = time.perf_counter(), sum(os.times()[:4])
    job()
    return time.perf_counter() - wall, sum(os.times()[:4]) - used


def compare(frame: pd.DataFrame, program: str, device: str, repeats: int) -> list[float]:
    """Both give the report and the table of contexts. Each is warmed up, and they take turns."""
    with tempfile.TemporaryDirectory() as folder:
        table, contexts = Path(folder, "log.csv"), Path(folder, "contexts.csv")
        frame.to_csv(table, index=False)
        line = [program, "analyze", str(table), "--gamma=0.9", f"--device={device}"]

        def command() -> object:
            return subprocess.run([*line, "--contexts", contexts], check=True, capture_output=True)

        def python() -> object:
            result = relq.analyze(frame, gamma=0.9, device=device)
            return str(result), result.contexts

        runs = [(*timed(command), *timed(python)) for _ in range(repeats + 1)][1:]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--device", default="0")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print("| log | command, s (processor) | Python, s (processor) |\n|---|---|---|")
    for name, frame in logs(options.rows).items():
        times = compare(frame, options.program, options.device, options.repeats)
        print("| {} | {:.3f} ({:.2f}) | {:.3f} ({:.2f}) |".format(name, *times))


if __name__ == "__main__":
    main()
