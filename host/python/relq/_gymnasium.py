"""Tables from a Gymnasium environment. Gymnasium itself is never imported."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._arrays import episode_table, renamed, variables_of
from ._library import SettingError

Environment: TypeAlias = Any


def _stacked(observations: Sequence[Any]) -> object:
    """From one entry a step to one array a part."""
    first = observations[0]
    if isinstance(first, Mapping):
        return {key: _stacked([entry[key] for entry in observations]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(_stacked, zip(*observations, strict=True)))
    return np.asarray(observations)


def _snapshot(observation: object) -> object:
    """An environment may write each observation into the same array."""
    return observation if np.isscalar(observation) else copy.deepcopy(observation)


def _episodes(
    env: Environment, steps: int, policy: Callable[[Any], object], seed: int
) -> Iterator[dict[str, object]]:
    next_seed: int | None = seed
    while steps > 0:
        observation, _ = env.reset(seed=next_seed)
        observations, rows, ended, next_seed = [_snapshot(observation)], [], False, None
        while not ended:
            action = policy(observation)
            observation, reward, terminated, truncated, _ = env.step(action)
            steps -= 1
            ended = terminated or truncated or steps == 0
            observations.append(_snapshot(observation))
            rows.append((action, float(reward), bool(terminated), ended and not terminated))
        columns = map(_stacked, zip(*rows, strict=True))
        fields = ("actions", "rewards", "terminations", "truncations")
        yield {"observations": _stacked(observations), **dict(zip(fields, columns, strict=True))}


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
    if hasattr(env, "num_envs"):
        raise SettingError("collect takes a single environment, not a vector environment")
    if steps < 1:
        raise SettingError(f"`steps` must be at least 1, not {steps}")
    # With one seed for both, the actions would repeat the environment's own draws.
    env.action_space.seed(seed + 1)
    chosen = policy or (lambda _: env.action_space.sample())
    return episode_table(_episodes(env, steps, chosen, seed), names)


def model(env: Environment, *, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The exact transitions of an environment that lists them in `P`, as FrozenLake and Taxi do.

    States in which every action ends the episode on the spot, with no reward, are left out.
    """
    inner = getattr(env, "unwrapped", env)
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
    before, after = (renamed(variables_of(_stacked(x)), names) for x in (states, following))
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
