"""The MDPs of the calibration study, each with its exact solution."""

import csv
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import counts_file

GAMMA = 0.99
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Mdp:
    """Outcomes are [state, action, slot] arrays, padded with a probability of 0."""

    variables: list[str]
    states: NDArray[np.str_]  # [state, variable]
    probability: Floats
    next: Indices
    ends: NDArray[np.bool_]
    reward: Floats
    noise: Floats  # the standard deviation of normal noise on the reward
    episode_limit: int
    tolerance: float | None = None  # None leaves it to relq-gpu

    @cached_property
    def live(self) -> Indices:
        return np.flatnonzero(self.probability[:, 0].sum(axis=1) > 0)

    @cached_property
    def q(self) -> Floats:
        reward = (self.probability * self.reward).sum(axis=2)
        weight = GAMMA * self.probability * ~self.ends
        q = reward
        while True:
            before, q = q, reward + (weight * q.max(axis=1)[self.next]).sum(axis=2)
            if np.abs(q - before).max() < 1e-11:
                return np.asarray(q)


def from_rows(
    variables: list[str],
    rows: list[tuple[tuple[str, ...], int, tuple[str, ...], bool, float, float]],
    episode_limit: int,
    tolerance: float,
) -> Mdp:
    """Rows are (state, action, next state, ends, reward, weight)."""
    states = sorted({row[0] for row in rows} | {row[2] for row in rows})
    number = {state: place for place, state in enumerate(states)}
    used = np.zeros((len(states), 1 + max(row[1] for row in rows)), int)
    places = []
    for state, action, *_ in rows:
        places.append((number[state], action, used[number[state], action]))
        used[number[state], action] += 1
    table = np.zeros((4, *used.shape, used.max()))
    for place, (_, _, after, *rest) in zip(places, rows, strict=True):
        table[(slice(None), *place)] = (number[after], *rest)
    after_states, ends, reward, weight = table
    probability = weight / np.maximum(weight.sum(axis=2, keepdims=True), 1e-300)
    outcomes = (probability, after_states.astype(np.int64), ends > 0, reward, 0 * reward)
    return Mdp(variables, np.array(states), *outcomes, episode_limit, tolerance)


def taxi(command: Path) -> Mdp:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "taxi.bin"
        words = [str(command), "explore", "taxi", "--known-model", "-o", str(path)]
        subprocess.run(words, check=True, capture_output=True)
        model = counts_file.read(path)
    labels = list(model.variables.values())
    names = [tuple(labels[v][i] for v, i in enumerate(state)) for state in model.state_values]
    pairs = np.repeat(np.arange(len(model.pair_action)), np.diff(model.first_outcome))
    state = model.pair_state[pairs]
    after = np.where(model.terminated, state, model.next)
    columns = (state, model.pair_action[pairs], after, model.terminated, model.reward_mean)
    rows = [
        (names[s], int(a), names[t], bool(end), float(r), float(p))
        for s, a, t, end, r, p in zip(*columns, model.count, strict=True)
    ]
    return from_rows(list(model.variables), rows, 200, 0.25)


def sepsis(path: Path) -> Mdp:
    with path.open(newline="") as file:
        records = list(csv.DictReader(file))
    variables = [name for name in records[0] if f"next_{name}" in records[0]]
    rows = [
        (
            tuple(record[name] for name in variables),
            int(record["action"]),
            tuple(record[f"next_{name}"] for name in variables),
            record["terminated"] == "1",
            float(record["reward"]),
            float(record["count"]),
        )
        for record in records
    ]
    return from_rows(variables, rows, 20, 0.02)


RANDOM_KINDS = (
    "sparse",
    "episodic",
    "many successors",
    "noisy rewards",
    "uneven noise",
    "rare bad endings",
    "rare fines",
    "tempting risk",
    "few random pairs",
    "one risky action",
    "close actions",
)


def random_mdp(kind: str, seed: int) -> Mdp:
    """80 values of x, 3 of y and 4 actions. In half of the x, y changes what the actions pay.

    Slot 0 ends the episode, and slot 1 is the rare event of the kinds that have one.
    """
    random = np.random.default_rng([seed, RANDOM_KINDS.index(kind)])
    xs, ys, actions = 80, 3, 4
    moves = {"many successors": 30, "few random pairs": 1, "one risky action": 1}.get(kind, 3)
    shape = (xs, ys, actions, moves + 2)

    def same_for_all_y(values: Floats) -> Floats:
        return np.array(np.broadcast_to(values, shape))

    after_x = same_for_all_y(random.integers(xs, size=(xs, 1, *shape[2:])).astype(float))
    after = after_x.astype(np.int64) * ys + random.integers(ys, size=shape)
    probability, noise, ends = np.zeros(shape), np.zeros(shape), np.zeros(shape, bool)
    probability[..., 2:] = random.dirichlet(np.ones(moves), size=(xs, 1, actions))
    ends[..., 0] = True
    if kind == "episodic":
        probability[..., 0] = 0.05
    elif moves == 1:
        probability[:8, ..., 0] = 1e9
    y_matters = random.random((xs, 1, 1, 1)) < 0.5
    pay = random.normal(size=(xs, 1, actions, 1)) + y_matters * random.normal(size=(*shape[:3], 1))
    reward = same_for_all_y(pay * (0.1 if kind == "close actions" else 1) - (moves == 1))

    chosen = random.random(shape[:3])
    if kind == "noisy rewards":
        noise += 1
    elif kind == "uneven noise":
        noise += np.where(chosen < 0.1, 5, 0.1)[..., None]
    elif kind in ("rare bad endings", "rare fines"):
        probability[..., 1] = 0.02 * (chosen < 0.3)
        reward[..., 1] -= 50
        ends[..., 1] = kind == "rare bad endings"
        after[..., 1] = after[..., 2]
    elif kind == "tempting risk":
        probability[..., 1] = 0.01 * (chosen < 0.5) * (np.arange(actions) == 0)
        reward[:, :, 0] += 1
        reward[..., 1] -= 200
    elif kind == "few random pairs":
        probability[..., 1] = 0.4 * (chosen < 0.1)
    elif kind == "one risky action":
        probability[..., 1] = 0.1 * (chosen < 0.25) * (np.arange(actions) > 1)
        reward[..., 1] -= 10
        ends[..., 1] = True
    probability /= probability.sum(axis=3, keepdims=True)

    states = np.array([(str(x), str(y)) for x in range(xs) for y in range(ys)])
    flat = (xs * ys, *shape[2:])
    outcomes = (probability.reshape(flat), after.reshape(flat), ends.reshape(flat))
    return Mdp(["x", "y"], states, *outcomes, reward.reshape(flat), noise.reshape(flat), 50)
