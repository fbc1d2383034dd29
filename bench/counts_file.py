"""Reads a counts file into NumPy arrays. The format is in docs/counts-file.md."""

import io
import struct
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAGIC_AND_VERSION = b"\x89RELQ\r\n\x1a" + struct.pack("<I", 1)
HEADER = struct.Struct("<5IQd")
KNOWN_MODEL_FLAG = 1
OUTCOME = np.dtype(
    [
        ("next", "<u4"),
        ("terminated", "<u4"),
        ("count", "<f8"),
        ("reward_mean", "<f8"),
        ("reward_scatter", "<f8"),
    ]
)


@dataclass(frozen=True)
class Counts:
    """The arrays of relq_counts in include/relq/counts.h."""

    variables: dict[str, list[str]]  # name to labels
    actions: list[str]
    state_values: NDArray[np.int64]  # [state, variable]: a label's index
    starts: NDArray[np.float64]  # [state]
    first_pair: NDArray[np.int64]  # [states + 1]
    pair_action: NDArray[np.int64]  # [pair]
    first_outcome: NDArray[np.int64]  # [pairs + 1]
    next: NDArray[np.int64]  # [outcome]; may be no state where terminated
    terminated: NDArray[np.bool_]
    count: NDArray[np.float64]
    reward_mean: NDArray[np.float64]
    reward_scatter: NDArray[np.float64]
    gamma: float  # NaN where the file records none
    known_model: bool

    @property
    def pair_state(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.state_values)), np.diff(self.first_pair))

    def pair_labels(self) -> list[tuple[str, ...]]:
        """For each pair, the labels of its state's variables and then of its action."""
        labels = list(self.variables.values())
        states = [tuple(labels[v][i] for v, i in enumerate(row)) for row in self.state_values]
        pairs = zip(self.pair_state, self.pair_action, strict=True)
        return [(*states[state], self.actions[action]) for state, action in pairs]


def read(path: Path) -> Counts:
    """For files that relq-gpu has just written: the checksum is not verified."""
    file = io.BytesIO(path.read_bytes())

    def take(size: int) -> bytes:
        data = file.read(size)
        if len(data) < size:
            raise ValueError(f"{path} is cut short")
        return data

    def array(kind: str | np.dtype[Any], count: int) -> NDArray[Any]:
        return np.frombuffer(take(count * np.dtype(kind).itemsize), kind)

    def indices(count: int) -> NDArray[np.int64]:
        return array("<u4", count).astype(np.int64)

    if file.read(len(MAGIC_AND_VERSION)) != MAGIC_AND_VERSION:
        raise ValueError(f"{path} is not a counts file of version 1")
    flags, variables, states, pairs, outcomes, text_size, gamma = HEADER.unpack(take(HEADER.size))
    label_counts = indices(variables + 1)
    words = iter(take(text_size).decode().split("\0"))
    *columns, (_, actions) = [(next(words), list(islice(words, n))) for n in label_counts]
    state_values = indices(states * variables).reshape(states, variables)
    starts = array("<f8", states)
    first_pair, pair_action, first_outcome = map(indices, (states + 1, pairs, pairs + 1))
    records = array(OUTCOME, outcomes)
    return Counts(
        variables=dict(columns),
        actions=actions,
        state_values=state_values,
        starts=starts,
        first_pair=first_pair,
        pair_action=pair_action,
        first_outcome=first_outcome,
        next=records["next"].astype(np.int64),
        terminated=records["terminated"] != 0,
        count=records["count"],
        reward_mean=records["reward_mean"],
        reward_scatter=records["reward_scatter"],
        gamma=gamma,
        known_model=bool(flags & KNOWN_MODEL_FLAG),
    )
