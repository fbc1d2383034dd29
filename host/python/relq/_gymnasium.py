"""Tables from a Gymnasium environment. Gymnasium itself is never imported."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._arrays import log_table, one_column, renamed, stacked, variables_of
from ._library import SettingError

Environment: TypeAlias = Any


def _snapshot(observation: object) -> object:
    """An environment may write each observation into the same array."""
    return observation if isinstance(observation, int) else copy.deepcopy(observation)


def collect(
    env: Environment,
    steps: int = 100_000,
    *,
    names: Sequence[str] | None = None,
    policy: Callable[[Any], object] | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Runs an environment, and gives its log with one row a step.

    `names` names the parts of an observation. `policy` maps an observation to an action; by default
    actions are drawn evenly.
    """
    if hasattr(env, "num_envs") or not hasattr(env, "action_space"):
        raise SettingError("collect takes a single environment, such as gymnasium.make gives")
    steps = int(steps)
    if steps < 1:
        raise SettingError(f"`steps` must be at least 1, not {steps}")
    # With one seed for both, the actions would repeat the environment's own draws.
    env.action_space.seed(seed + 1)
    observations: list[object] = []
    rows: list[tuple[object, float, bool, bool]] = []
    lengths: list[int] = []
    ended = True
    for step in range(steps):
        if ended:
            observation, _ = env.reset(seed=None if step else seed)
            observations.append(_snapshot(observation))
            lengths.append(0)
        action = _snapshot(policy(observation)) if policy else env.action_space.sample()
        observation, reward, terminated, truncated, _ = env.step(action)
        ended = bool(terminated or truncated or step == steps - 1)
        observations.append(_snapshot(observation))
        rows.append((action, float(reward), bool(terminated), ended and not terminated))
        lengths[-1] += 1
    fields = zip(
        ("action", "reward", "terminated", "truncated"), zip(*rows, strict=True), strict=True
    )
    columns = {name: one_column(stacked(values)) for name, values in fields}
    return log_table(variables_of(stacked(observations)), columns, lengths, names)


def model(env: Environment, *, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The exact transitions of an environment that lists them in `P`, as FrozenLake and Taxi do.

    States in which every action ends the episode on the spot, with no reward, are left out.
    """
    inner: Environment = getattr(env, "unwrapped", env)
    if not hasattr(inner, "P"):
        raise SettingError("this environment has no table `P`; use relq.collect")
    rows = [
        (state, action, *outcome)
        for state, actions in inner.P.items()
        if any(tuple(x[1:]) != (state, 0, True) for outcomes in actions.values() for x in outcomes)
        for action, outcomes in actions.items()
        for outcome in outcomes
    ]
    states, actions, probabilities, following, rewards, ends = zip(*rows, strict=True)
    before, after = (renamed(variables_of(stacked(x)), names) for x in (states, following))
    table = pd.DataFrame(
        before
        | {"action": actions}
        | {f"next_{name}": values for name, values in after.items()}
        | {"reward": rewards, "terminated": ends, "probability": probabilities}
    )
    if hasattr(inner, "initial_state_distrib"):
        # Only the form of an export carries starts; they stand on each state's first row.
        starts = np.asarray(inner.initial_state_distrib)[list(states)]
        table = table.assign(reward_scatter=0.0, starts=starts * ~table.duplicated(list(before)))
    return table
