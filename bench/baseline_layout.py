"""Lays an MDP out as the padded tables that XLA needs."""

from typing import Any, NamedTuple

import numpy as np

from sparse_mdp import Indices, Task

Array = Any  # of NumPy or of JAX

# The draws get two constant rows in front: for padding, and for the only outcome of a pair.
ZERO_ROW, ONE_ROW, FIRST_DRAWN_ROW = 0, 1, 2

MAX_UNROLLED_ACTIONS = 16
MAX_PADDING = 2  # slots an outcome
WIDTH_STEPS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]


class Table(NamedTuple):
    """Some pairs' outcomes as [slot, row] arrays, padded to the widest."""

    draw_row: Array
    td: Array  # r + gamma V(s') - V(s), for the mean MDP's V; -inf in a row with no pair
    next: Array  # this and the discount stop at the last slot from which some episode goes on
    discount: Array
    centre: Array  # [row]: Q - V in the mean MDP


class Layout(NamedTuple):
    tables: list[Table]
    pair_row: Array  # [pair], counted through all the tables
    choices: Array  # [choice, state]: likewise; None if every table has a row for each state


def fill_table(task: Task, pairs: Indices, rows: Indices, row_count: int) -> Table:
    mdp, values = task.mdp, task.mdp.values_of(task.mean_q)
    row_of_pair = np.full(mdp.pairs, -1)
    row_of_pair[pairs] = rows
    own = np.flatnonzero(row_of_pair[mdp.outcome_pair] >= 0)
    pair = mdp.outcome_pair[own]
    slot = own - mdp.first_outcome[pair]
    place = (slot, row_of_pair[pair])
    draw_rows = np.full(len(mdp.count), ONE_ROW)
    draw_rows[mdp.drawn] = FIRST_DRAWN_ROW + np.arange(len(mdp.drawn))

    shape = (slot.max() + 1, row_count)
    draw_row, td, target, discount = (np.zeros(shape, kind) for kind in ("i4", "f4", "i4", "f4"))
    draw_row[0], td[0] = ONE_ROW, -np.inf
    draw_row[place], target[place] = draw_rows[own], mdp.next[own]
    discounts = np.where(mdp.ends[own], 0, mdp.gamma)
    discount[place] = discounts
    td[place] = mdp.reward[own] + discounts * values[mdp.next[own]] - values[mdp.pair_state[pair]]
    centre = np.zeros(row_count, np.float32)
    centre[rows] = (task.mean_q - values[mdp.pair_state])[pairs]
    live = slot[~mdp.ends[own]].max(initial=0) + 1
    return Table(draw_row, td, target[:live], discount[:live], centre)


def by_action(task: Task) -> Layout:
    """A table an action, so that XLA fuses a whole sweep into one loop."""
    mdp = task.mdp
    _, action = np.unique(mdp.pair_action, return_inverse=True)
    groups = (np.flatnonzero(action == a) for a in range(action.max() + 1))
    tables = [fill_table(task, pairs, mdp.pair_state[pairs], mdp.states) for pairs in groups]
    return Layout(tables, action * mdp.states + mdp.pair_state, None)


def by_width(task: Task) -> Layout:
    """A table for pairs of about one width, so that little is padding."""
    mdp = task.mdp
    step = np.searchsorted(WIDTH_STEPS, mdp.widths)
    groups = [np.flatnonzero(step == s) for s in np.unique(step)]
    tables = [fill_table(task, pairs, np.arange(len(pairs)), len(pairs)) for pairs in groups]
    pair_row = np.argsort(np.concatenate(groups))
    choice = np.arange(np.diff(mdp.first_pair).max())[:, None]
    pairs = np.minimum(mdp.first_pair[:-1] + choice, mdp.first_pair[1:] - 1)
    return Layout(tables, pair_row, pair_row[pairs].astype(np.int32))


def candidates(task: Task) -> dict[str, Layout]:
    """The layouts that are worth timing."""
    found = {"by width": by_width(task)}
    if len(np.unique(task.mdp.pair_action)) <= MAX_UNROLLED_ACTIONS:
        layout = by_action(task)
        if sum(table.td.size for table in layout.tables) <= MAX_PADDING * len(task.mdp.count):
            found["by action"] = layout
    return found
