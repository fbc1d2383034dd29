"""Times `relq-gpu import` on one log in three forms, each at two sizes ten times apart.

python3 bench/import_speed.py build/relq-gpu
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

SIDE = 10
PLACES = 5
EPISODE_STEPS = 100
BLOCK_ROWS = 100_000
MOVES = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
VARIABLES = "row,col,passenger,destination"

State = tuple[int, int, int, int]
Step = tuple[State, str, State, float]


def episode(chance: random.Random) -> Iterator[Step]:
    """A slippery walk on a grid, with noisy rewards."""
    row, col, passenger, destination = (chance.randrange(n) for n in (SIDE, SIDE, PLACES, PLACES))
    actions = list(MOVES)
    for _ in range(EPISODE_STEPS):
        state, action = (row, col, passenger, destination), chance.choice(actions)
        down, across = MOVES[action if chance.random() < 0.8 else chance.choice(actions)]
        row, col = (row + down) % SIDE, (col + across) % SIDE
        yield state, action, (row, col, passenger, destination), round(chance.gauss(-1, 0.3), 3)


def cells(*values: object) -> str:
    return ",".join(map(str, values))


def transition_row(number: int, step: Step) -> str:
    state, action, after, reward = step
    return cells(*state, action, *after, reward, int(number == EPISODE_STEPS - 1))


def step_row(number: int, step: Step) -> str:
    """The episode's id is filled in as the log is written."""
    state, action, _, reward = step
    return cells("@", number, *state, action, reward, int(number == EPISODE_STEPS - 1), 0, "run-a")


@dataclass(frozen=True)
class Form:
    name: str
    header: str
    row: Callable[[int, Step], str]
    options: tuple[str, ...] = ()
    gzipped: bool = False


NEXT = ",".join(f"next_{name}" for name in VARIABLES.split(","))
TRANSITIONS = f"{VARIABLES},action,{NEXT},reward,terminated"
STEPS = f"episode,step,{VARIABLES},action,reward,terminated,truncated,note"
FORMS = [
    Form("transitions", TRANSITIONS, transition_row),
    Form("steps", STEPS, step_row, ("--state", VARIABLES)),
    Form("transitions, gzip", TRANSITIONS, transition_row, gzipped=True),
]


def write_log(form: Form, rows: int, path: Path) -> None:
    """Repeats one block of episodes, so that both sizes have the same distinct outcomes."""
    chance = random.Random(1)
    block = [
        "".join(form.row(*numbered) + "\n" for numbered in enumerate(episode(chance)))
        for _ in range(BLOCK_ROWS // EPISODE_STEPS)
    ]
    with gzip.open(path, "wt", compresslevel=6) if form.gzipped else path.open("w") as log:
        log.write(form.header + "\n")
        for number in range(rows // EPISODE_STEPS):
            log.write(block[number % len(block)].replace("@", str(number)))


def peak_memory(command: list[str]) -> float:
    """In MiB. A child of this process would start with Python's own memory as its peak."""
    timed = ["/usr/bin/time", "--format=%M", *command]
    return int(subprocess.run(timed, capture_output=True, check=True).stderr.split()[-1]) / 1024


def best_seconds(command: list[str], rows: int, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        summary = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        times.append(time.perf_counter() - start)
        read = json.loads(summary)["data"]["observations"]
        if read != rows:
            raise SystemExit(f"{rows} rows were written, but {read} were read")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of relq-gpu")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the smaller log")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    given = parser.parse_args()
    if given.rows < BLOCK_ROWS or given.rows % EPISODE_STEPS or given.repeats < 1:
        parser.error(f"--rows takes a multiple of {EPISODE_STEPS} from {BLOCK_ROWS}")

    print(f"{'form':18}{'rows':>12}{'seconds':>9}{'rows a second':>15}{'peak MiB':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        log, counts = Path(folder, "log"), Path(folder, "counts.bin")
        for form in FORMS:
            command = [given.command, "import", str(log), *form.options]
            command += ["-o", str(counts), "--json", "-"]
            smaller = None
            for rows in (given.rows, 10 * given.rows):
                write_log(form, rows, log)
                os.sync()
                seconds = best_seconds(command, rows, given.repeats)
                ratio = f"{seconds / smaller:7.1f}" if smaller else ""
                figures = f"{seconds:9.3f}{rows / seconds:15,.0f}{peak_memory(command):10.1f}"
                print(f"{form.name:18}{rows:12,}{figures}{ratio}", flush=True)
                smaller = seconds


if __name__ == "__main__":
    main()
