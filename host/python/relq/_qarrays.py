"""Q as a learner keeps it, in an array or a dict, laid out as a table."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._arrays import Array, Columns, renamed, stacked, variables_of
from ._library import DataError

# Q[x0, x1, ..., action], or Q[state][action].
Run: TypeAlias = Array | Mapping[Any, Any]
Runs: TypeAlias = Run | Sequence[Run]


def _listed(runs: object) -> list[Any]:
    return list(runs) if isinstance(runs, list | tuple) and runs else [runs]


def is_q(data: object) -> bool:
    """A dict whose keys are names holds offline-RL arrays instead."""
    return all(
        isinstance(run, np.ndarray)
        or (isinstance(run, Mapping) and not all(isinstance(key, str) for key in run))
        for run in _listed(data)
    )


def _by_state(run: Run, visits: Run | None) -> tuple[Columns, Array, Array | None]:
    """The variables, then Q and the visits as [state, action]."""
    if isinstance(run, Mapping):
        q = np.array(list(run.values()), float)
        if q.ndim != 2:
            raise DataError("a dict of Q needs a value for each action under each state")
        if isinstance(visits, Mapping):
            visits = np.array([visits.get(state, np.zeros(q.shape[1])) for state in run])
        states = variables_of(stacked(list(run)))
    else:
        q = np.asarray(run, float)
        if q.ndim < 2 or not q.size:
            raise DataError("a Q array needs an axis a variable, then one of actions")
        states = variables_of(np.indices(q.shape[:-1]).reshape(q.ndim - 1, -1).T)
    counted = None if visits is None else np.asarray(visits)
    if counted is not None and counted.shape != q.shape:
        raise DataError("`visits` must be shaped like Q")
    rows = (-1, q.shape[-1])
    return states, q.reshape(rows), None if counted is None else counted.reshape(rows)


def q_table(
    data: Runs, names: Sequence[str] | None, visits: Runs | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table and its reading options. NaN and -inf mask an action."""
    runs = _listed(data)
    if visits is None:
        counts: list[Any] = [None] * len(runs)
    else:
        counts = list(visits) if isinstance(data, list | tuple) else [visits]
    if len(counts) != len(runs):
        raise DataError("`visits` must be shaped like Q")
    tables = []
    for number, (run, own_visits) in enumerate(zip(runs, counts, strict=True)):
        variables, q, counted = _by_state(run, own_visits)
        variables = renamed(variables, names, ("q", "run", "visits"))
        present = state, action = np.nonzero(q > -np.inf)
        columns = {name: values[state] for name, values in variables.items()}
        columns |= {} if counted is None else {"visits": counted[present]}
        tables.append(pd.DataFrame(columns).assign(run=number, action=action, q=q[present]))
        if not tables[-1].columns.equals(tables[0].columns):
            raise DataError(f"run {number} does not have the same variables as run 0")
    return pd.concat(tables, ignore_index=True), {"state": list(variables)}
