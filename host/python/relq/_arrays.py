"""Offline-RL arrays and Minari's episodes, laid out as tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._library import DataError, SettingError

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]

_FIELDS = {
    "action": ("actions",),
    "reward": ("rewards",),
    "terminated": ("terminals", "terminations"),
    "truncated": ("timeouts", "truncations"),
    "done": ("dones",),
}


def _part(holder: object, name: str) -> object:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def stacked(observations: Sequence[Any]) -> object:
    """From one entry a step to one array a part."""
    first = observations[0]
    if isinstance(first, Mapping):
        return {key: stacked([entry[key] for entry in observations]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(stacked, zip(*observations, strict=True)))
    return np.asarray(observations)


def variables_of(observations: object, name: str = "") -> Columns:
    """A column for each number in an observation. Dicts and tuples hold one array a part."""
    stem = name or "obs"
    parts: dict[str, object]
    if isinstance(observations, Mapping):
        parts = {f"{name}_{key}" if name else str(key): x for key, x in observations.items()}
    elif isinstance(observations, tuple):
        parts = {f"{stem}_{place}": part for place, part in enumerate(observations)}
    else:
        array = np.asarray(observations)
        if array.ndim == 0:
            raise DataError("`observations` must hold one entry a step")
        flat = array.reshape(len(array), int(np.prod(array.shape[1:]))).T
        return {stem if len(flat) == 1 else f"{stem}_{c}": flat[c] for c in range(len(flat))}
    return {key: x for own, part in parts.items() for key, x in variables_of(part, own).items()}


def renamed(
    variables: Columns, names: Sequence[str] | None, taken: Iterable[str] = ("episode",)
) -> Columns:
    given = list(variables) if names is None else [names] if isinstance(names, str) else list(names)
    if len(set(given)) != len(given) or len(given) != len(variables):
        raise SettingError(
            f"`names` needs a name of its own for each of {len(variables)} variables; to take one "
            "apart, leave it unnamed and analyze with a `split` such as 'obs=row:4,col:4'"
        )
    for name in {*_FIELDS, *taken}.intersection(given):
        raise SettingError(f"a variable cannot be called {name!r}; give `names`")
    return dict(zip(given, variables.values(), strict=True))


def one_column(values: object) -> Array:
    """An action of several parts is one label."""
    parts = list(variables_of(values).values())
    if len(parts) == 1:
        return parts[0]
    return np.fromiter(zip(*(part.tolist() for part in parts), strict=True), object)


def _steps_of(holder: object) -> Columns:
    for needed in ("observations", "actions", "rewards"):
        if _part(holder, needed) is None:
            raise DataError(
                f"the data has no `{needed}`. A dict, or each episode of a list, needs "
                "`observations`, `actions` and `rewards`; give other rows or columns as a DataFrame"
            )
    return {
        column: one_column(values)
        for column, spellings in _FIELDS.items()
        for spelling in spellings
        if (values := _part(holder, spelling)) is not None
    }


def _check_lengths(columns: Columns, length: int, rule: str) -> None:
    for name, values in columns.items():
        if len(values) != length:
            raise DataError(f"{rule}, but {name} has {len(values)} where {length} are needed")


def _flat_table(arrays: object, names: Sequence[str] | None) -> tuple[pd.DataFrame, dict[str, Any]]:
    steps = _steps_of(arrays)
    before = variables_of(_part(arrays, "observations"))
    state = renamed(before, names)
    after = _part(arrays, "next_observations")
    reading: dict[str, Any] = {"state": list(state)}
    if after is None:
        reading |= {"episode": "none", "time": "none"}
    else:
        following = variables_of(after)
        if following.keys() != before.keys():
            raise DataError("`next_observations` must be shaped like `observations`")
        steps |= {f"next_{name}": following[key] for name, key in zip(state, before, strict=True)}
    _check_lengths(state | steps, len(steps["action"]), "every array holds one entry a step")
    return pd.DataFrame(state | steps, copy=False), reading


def _with_gaps(values: Array, places: Array) -> pd.api.extensions.ExtensionArray:
    """A place of -1 is a missing value. Integers stay integers."""
    array = pd.array(values) if values.dtype.kind in "iub" else pd.Series(values).array
    return array.take(places, allow_fill=True)


def log_table(
    observations: Columns, steps: Columns, lengths: list[int], names: Sequence[str] | None
) -> pd.DataFrame:
    """One row a step, and after each episode's steps a row with its last observation."""
    rows = np.add(lengths, 1)
    numbers = np.repeat(np.arange(len(rows)), rows)
    places = np.arange(len(numbers)) - numbers
    places[rows.cumsum() - 1] = -1
    state = renamed(observations, names)
    rest = {key: _with_gaps(values, places) for key, values in steps.items()}
    table = pd.DataFrame({"episode": numbers, **state, **rest}, copy=False)
    table.attrs["relq_state"] = list(state)
    return table


def _joined(parts: list[Columns]) -> Columns:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def _episode_table(episodes: Iterable[object], names: Sequence[str] | None) -> pd.DataFrame:
    states, steps = [], []
    for number, episode in enumerate(episodes):
        steps.append(_steps_of(episode))
        states.append(variables_of(_part(episode, "observations")))
        length = len(steps[-1]["action"])
        _check_lengths(steps[-1], length, f"episode {number} holds one entry a step")
        _check_lengths(states[-1], length + 1, f"episode {number} needs its last observation too")
        if (states[-1].keys(), steps[-1].keys()) != (states[0].keys(), steps[0].keys()):
            raise DataError(f"episode {number} does not have the same arrays as episode 0")
    if not steps:
        raise DataError("there are no episodes")
    return log_table(_joined(states), _joined(steps), [len(s["action"]) for s in steps], names)


def _is_episode(arrays: object) -> bool:
    """It has one observation more than it has steps."""
    if any(_part(arrays, name) is None for name in ("observations", "rewards")):
        return False
    lengths = {len(values) for values in variables_of(_part(arrays, "observations")).values()}
    steps = len(one_column(_part(arrays, "rewards")))
    return lengths == {steps + 1} and _part(arrays, "next_observations") is None


def as_table(data: object, names: Sequence[str] | None) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table, and the reading options that its layout implies."""
    if isinstance(data, pd.DataFrame):
        if names is not None:
            raise SettingError("`names` is for arrays; rename a DataFrame's columns instead")
        state = data.attrs.get("relq_state", [])
        return data, {"state": state} if state and set(state) <= set(data.columns) else {}
    if isinstance(data, Mapping) or hasattr(data, "observations"):
        return as_table([data], names) if _is_episode(data) else _flat_table(data, names)
    if isinstance(data, Iterable) and not isinstance(data, np.ndarray | bytes):
        table, reading = as_table(_episode_table(data, names), None)
        return table, reading | {"time": "none"}
    raise TypeError(
        "the data must be a path, a pandas DataFrame, a dict of arrays or a list of episodes, not "
        f"{type(data).__name__}; for a Gymnasium environment, see relq.collect and relq.model"
    )
