"""Draws logs from a known MDP, and writes them as tables."""

from pathlib import Path

import numpy as np

from known_mdps import Indices, Mdp

GREEDY_SHARE = 0.8


def even_visits(mdp: Mdp, visits: int, random: np.random.Generator) -> Indices:
    """The count of each outcome, when every pair is tried equally often."""
    counts = np.zeros(mdp.probability.shape, np.int64)
    counts[mdp.live] = random.multinomial(visits, mdp.probability[mdp.live])
    return counts


def episodes(mdp: Mdp, steps: int, greedy_share: float, random: np.random.Generator) -> Indices:
    """The same for episodes that start in any live state, and are cut at the MDP's limit."""
    counts = np.zeros(mdp.probability.shape, np.int64)
    thresholds, best = mdp.probability.cumsum(axis=2), mdp.q.argmax(axis=1)
    while steps > 0:
        state = random.choice(mdp.live, max(steps // mdp.episode_limit, 1))
        for _ in range(mdp.episode_limit):
            state = state[:steps]
            if len(state) == 0:
                break
            action = random.integers(mdp.probability.shape[1], size=len(state))
            action = np.where(random.random(len(state)) < greedy_share, best[state], action)
            bars = thresholds[state, action]
            slot = (random.random((len(state), 1)) * bars[:, -1:] > bars).sum(axis=1)
            np.add.at(counts, (state, action, slot), 1)
            steps -= len(state)
            state = mdp.next[state, action, slot][~mdp.ends[state, action, slot]]
    return counts


def write_table(mdp: Mdp, counts: Indices, path: Path, random: np.random.Generator) -> None:
    """A noisy outcome becomes two rows, which carry the mean and spread of its drawn rewards."""
    seen = np.nonzero(counts)
    n, noise = counts[seen], mdp.noise[seen]
    mean = mdp.reward[seen] + noise * random.normal(size=len(n)) / np.sqrt(n)
    spread = noise * np.sqrt(random.gamma((n - 1) / 2, 2) / n)
    names = [",".join(state) for state in mdp.states]
    after = [f"next_{name}" for name in mdp.variables]
    lines = [",".join([*mdp.variables, "action", *after, "terminated", "reward", "count"])]
    columns = (seen[0], seen[1], mdp.next[seen], mdp.ends[seen], mean, spread, n)
    for state, action, to, ends, reward, sd, count in zip(*columns, strict=True):
        start = f"{names[state]},{action},{names[to]},{int(ends)}"
        rewards = (reward - sd, reward + sd) if sd else (reward,)
        lines += [f"{start},{value},{count / len(rewards)}" for value in rewards]
    path.write_text("\n".join(lines) + "\n")
