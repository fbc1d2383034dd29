"""What the peers share: the MDP at its smallest, its draws, and the accuracy they must reach."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from counts_file import Counts

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

MAX_SWEEPS = 100_000
MAX_TRIALS = 8
TRIAL_OUTCOMES = 300_000  # over all the trials, unless one has more
COMMON_SHAPE = 16  # outcomes with one count, from which they get a call of their own


@dataclass(frozen=True)
class Mdp:
    """Only states with a choice. A pair's outcomes that end the episode come last."""

    gamma: float
    first_pair: Indices  # [states + 1]
    pair_action: Indices
    first_outcome: Indices  # [pairs + 1]
    next: Indices  # [outcome]; 0 where it ends
    ends: NDArray[np.bool_]
    count: Reals
    reward: Reals

    @property
    def states(self) -> int:
        return len(self.first_pair) - 1

    @property
    def pairs(self) -> int:
        return len(self.pair_action)

    @cached_property
    def widths(self) -> Indices:
        return np.diff(self.first_outcome)

    @cached_property
    def pair_state(self) -> Indices:
        return np.repeat(np.arange(self.states), np.diff(self.first_pair))

    @cached_property
    def outcome_pair(self) -> Indices:
        return np.repeat(np.arange(self.pairs), self.widths)

    @cached_property
    def shift_factor(self) -> float:
        """MacQueen's: if the task never ends, a change in all states recurs in every sweep."""
        return 0.0 if self.ends.any() or self.gamma == 1 else self.gamma / (1 - self.gamma)

    @cached_property
    def drawn(self) -> Indices:
        """The outcomes that are not their pair's only one: by count, the rare counts last."""
        drawn = np.flatnonzero(self.widths[self.outcome_pair] > 1)
        _, kind, times = np.unique(self.count[drawn], return_inverse=True, return_counts=True)
        return drawn[np.lexsort((kind, times[kind] < COMMON_SHAPE))]

    def sum_by_pair(self, terms: Reals) -> Reals:
        return np.add.reduceat(terms, self.first_outcome[:-1])

    def values_of(self, q: Reals) -> Reals:
        return np.maximum.reduceat(q, self.first_pair[:-1])

    def probabilities(self, draws: NDArray[np.floating]) -> Reals:
        mass = np.ones(len(self.count))
        mass[self.drawn] = draws
        mass *= np.repeat(1 / self.sum_by_pair(mass), self.widths)
        return mass


def check_supported(counts: Counts) -> None:
    """Refuses data for which relq-gpu samples more than the peers do."""
    left = np.diff(counts.first_pair) > 0
    if counts.known_model:
        raise ValueError("a known model has nothing to sample: give the workload visits")
    if not left[counts.next[~counts.terminated]].all():
        raise ValueError("the peers cannot value a state that is reached but never left")
    if counts.reward_scatter.any():
        raise ValueError("the peers do not sample rewards, and some outcome's reward varies")
    if counts.count.min() < 1:
        raise ValueError("the baseline's gamma draws need counts of 1 or more")


def from_counts(counts: Counts, gamma: float) -> Mdp:
    """Keeps the order of the pairs. Endings of equal reward merge, as Dirichlet weights may."""
    check_supported(counts)
    left = np.diff(counts.first_pair) > 0
    pair = np.repeat(np.arange(len(counts.pair_action)), np.diff(counts.first_outcome))
    target = (np.cumsum(left) - 1)[np.where(counts.terminated, left.argmax(), counts.next)]
    keys = np.stack([pair, counts.terminated, target, counts.reward_mean])
    keys = keys[:, order := np.lexsort(keys[::-1])]
    firsts = np.flatnonzero(np.r_[True, np.diff(keys).any(axis=0)])
    kept = order[firsts]
    return Mdp(
        gamma=gamma,
        first_pair=np.unique(counts.first_pair),
        pair_action=counts.pair_action,
        first_outcome=np.searchsorted(pair[kept], np.arange(len(counts.first_outcome))),
        next=target[kept],
        ends=counts.terminated[kept],
        count=np.add.reduceat(counts.count[order], firsts),
        reward=counts.reward_mean[kept],
    )


def numpy_draws(mdp: Mdp, lanes: int) -> Callable[[int], NDArray[np.float32]]:
    """A batch's gamma variates, as [drawn, lane]. NumPy is faster with a scalar shape."""
    shapes = mdp.count[mdp.drawn].astype(np.float32)
    runs = zip(*np.unique(shapes, return_index=True, return_counts=True), strict=True)
    common = [(shape, slice(at, at + n)) for shape, at, n in runs if n >= COMMON_SHAPE]
    rare = slice(max((place.stop for _, place in common), default=0), None)
    calls = [*common, (shapes[rare, None], rare)]

    def draw(batch: int) -> NDArray[np.float32]:
        generator = np.random.Generator(np.random.SFC64(batch))
        draws = np.empty((len(shapes), lanes), np.float32)
        for shape, place in calls:
            generator.standard_gamma(shape, dtype=np.float32, out=draws[place])
        return draws

    return draw


def solve(mdp: Mdp, draws: NDArray[np.floating], start: Reals, error: float) -> tuple[Reals, int]:
    """Value iteration in float64. Returns Q and the sweeps taken."""
    p = mdp.probabilities(draws)
    reward, weight = mdp.sum_by_pair(p * mdp.reward), np.where(mdp.ends, 0, mdp.gamma * p)
    values = start
    for sweeps in range(1, MAX_SWEEPS):
        q = reward + mdp.sum_by_pair(weight * values[mdp.next])
        before, values = values, mdp.values_of(q)
        change = values - before
        middle = (change.max() + change.min()) / 2 if mdp.shift_factor else 0
        if np.abs(change - middle).max() <= error * max(1 - mdp.gamma, 1e-4):
            return q + mdp.shift_factor * middle, sweeps
    raise ValueError(f"the reference did not converge in {MAX_SWEEPS} sweeps")


@dataclass(frozen=True)
class Task:
    """An MDP, with a few of its samples solved so that a peer can be tuned off the clock."""

    mdp: Mdp
    accuracy: float  # of Q, in reward units
    mean_q: Reals  # [pair], in the MDP of the observed frequencies
    trial_draws: NDArray[np.float32]  # [drawn, trial]
    trial_q: Reals  # [pair, trial]
    trial_sweeps: int  # the most that one took

    def error(self, q: Reals) -> float:
        return float(np.abs(q - self.trial_q).max())

    def loosest_threshold(self, solve_trials: Callable[[float], Reals]) -> float | None:
        """Where a peer may stop and yet be accurate on the trials: looser than any proof allows."""
        thresholds = [self.accuracy * 2.0**-step for step in range(-1, 14)]
        found = bisect.bisect_left(
            thresholds, True, key=lambda stop: self.error(solve_trials(stop)) <= self.accuracy
        )
        return thresholds[found] if found < len(thresholds) else None


def pose(counts: Counts, gamma: float, accuracy: float) -> Task:
    mdp = from_counts(counts, gamma)
    mean_q, _ = solve(mdp, mdp.count[mdp.drawn], np.zeros(mdp.states), accuracy)
    trials = min(max(TRIAL_OUTCOMES // len(mdp.count), 1), MAX_TRIALS)
    draws = numpy_draws(mdp, trials)(2**32)
    solved = [solve(mdp, trial, mdp.values_of(mean_q), accuracy / 10) for trial in draws.T]
    q = np.stack([q for q, _ in solved], axis=1)
    return Task(mdp, accuracy, mean_q, draws, q, max(sweeps for _, sweeps in solved))


@dataclass(frozen=True)
class PeerResult:
    power_sums: Reals  # [4, pair], of Q less the task's mean_q
    samples: int
    seconds: list[float]  # one a repeat
    setting: str
    error: float  # the largest in the trials
    device: str
