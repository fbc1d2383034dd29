"""The NumPy + JAX baseline: sample MDPs from Dirichlet(counts), solve them, keep Q's moments.

It does the work of `relq-gpu analyze --prior observed` up to the Q moments, in float32, with the
samples of a batch (its lanes) innermost. Reading the counts, laying them out, solving the mean MDP
and compiling are all left off its clock.
"""

import functools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from counts_file import Counts

# Each worker solves its own batch, instead of queueing it behind the others'.
jax.config.update("jax_cpu_enable_async_dispatch", False)

Array = Any  # of NumPy or of JAX

STOP_AT_CHANGE = 2e-5
SWEEPS_PER_CHECK = 4
MAX_SWEEPS = 100_000
UNROLLED_SLOTS = 8

# The draws get two constant rows in front: for padding, and for the only outcome of a pair.
ZERO_ROW, ONE_ROW, FIRST_DRAWN_ROW = 0, 1, 2


class ActionTable(NamedTuple):
    """One action's outcomes as [slot, state] arrays, padded to its widest pair."""

    draw_row: Array
    next: Array
    discount: Array  # 0 where the episode ends
    reward: Array  # in an untried pair, -inf


@dataclass(frozen=True)
class Result:
    mean: NDArray[np.float64]  # [pair]
    sd: NDArray[np.float64]
    fourth_moment: NDArray[np.float64]  # about the mean
    samples: int
    seconds: list[float]  # one a repeat
    sweeps: float
    device: str


def check_supported(counts: Counts) -> None:
    """Refuses data for which relq-gpu samples more than the baseline does."""
    left = np.diff(counts.first_pair) > 0
    if counts.known_model:
        raise ValueError("a known model has nothing to sample: give the workload visits")
    if not left[counts.next[~counts.terminated]].all():
        raise ValueError("the baseline cannot value a state that is reached but never left")
    if counts.reward_scatter.any():
        raise ValueError("the baseline does not sample rewards, and some outcome's reward varies")
    if counts.count.min() < 1:
        raise ValueError("the baseline's gamma draws need counts of 1 or more")


def lay_out(counts: Counts, gamma: float) -> tuple[list[ActionTable], NDArray[np.float32]]:
    """Returns the tables, and the shapes of the gamma draws in rising order."""
    widths = np.diff(counts.first_outcome)
    pair = np.repeat(np.arange(len(widths)), widths)
    slot = np.arange(len(pair)) - counts.first_outcome[pair]
    state = counts.pair_state[pair]

    drawn = np.flatnonzero(widths[pair] > 1)
    drawn = drawn[np.argsort(counts.count[drawn], kind="stable")]
    draw_row = np.full(len(pair), ONE_ROW)
    draw_row[drawn] = FIRST_DRAWN_ROW + np.arange(len(drawn))

    tables = []
    for action in range(len(counts.actions)):
        own = counts.pair_action[pair] == action
        shape = (slot[own].max(initial=0) + 1, len(counts.state_values))
        table = ActionTable(*(np.zeros(shape, kind) for kind in ("i4", "i4", "f4", "f4")))
        table.draw_row[0] = ONE_ROW
        table.reward[0, counts.pair_state] = -np.inf
        place = (slot[own], state[own])
        table.draw_row[place] = draw_row[own]
        table.next[place] = np.where(counts.terminated, 0, counts.next)[own]
        table.discount[place] = np.where(counts.terminated, 0, gamma)[own]
        table.reward[place] = counts.reward_mean[own]
        tables.append(table)
    return tables, counts.count[drawn].astype(np.float32)


def rows(array: Array, index: Array) -> Array:
    return array.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def add_slots(start: Array, term: Callable[[Any], Array], slots: int) -> Array:
    """Written out term by term: XLA's CPU code for a sum along the slots is far slower."""
    if slots <= UNROLLED_SLOTS:
        return sum(map(term, range(slots)), start)
    return jax.lax.fori_loop(
        1, slots, lambda slot, total: total + term(slot), start + term(0), unroll=UNROLLED_SLOTS
    )


def sample_action(table: ActionTable, draws: Array) -> Callable[[Array], Array]:
    """Returns the action's backup in the drawn MDPs, from V to Q, both [state, lane]."""
    slots = len(table.next)
    if slots == 1:
        reward, weight = table.reward[0, :, None], table.discount[..., None]
    else:
        mass = rows(draws, table.draw_row)
        scale = 1 / add_slots(0.0, lambda k: mass[k], slots)
        reward = scale * add_slots(0.0, lambda k: mass[k] * table.reward[k, :, None], slots)
        weight = scale * mass * table.discount[..., None]
    return lambda values: add_slots(
        reward, lambda k: weight[k] * rows(values, table.next[k]), slots
    )


def solve(tables: list[ActionTable], draws: Array, start: Array) -> tuple[list[Array], Array]:
    """Value iteration from `start`. Returns Q as [action][state, lane], and the sweeps taken."""
    draws = jnp.pad(draws, ((FIRST_DRAWN_ROW, 0), (0, 0))).at[ONE_ROW].set(1)
    backups = [sample_action(table, draws) for table in tables]

    def sweep(values: Array) -> Array:
        return functools.reduce(jnp.maximum, (backup(values) for backup in backups))

    def advance(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        # Not unrolled: XLA would fuse the sweeps, and redo each for every use of it in the next.
        values, _, sweeps = carry
        before = jax.lax.fori_loop(1, SWEEPS_PER_CHECK, lambda _, v: sweep(v), values)
        values = sweep(before)
        return values, jnp.abs(values - before).max(), sweeps + SWEEPS_PER_CHECK

    values, _, sweeps = jax.lax.while_loop(
        lambda carry: (carry[1] > STOP_AT_CHANGE) & (carry[2] < MAX_SWEEPS),
        advance,
        (jnp.broadcast_to(start, (len(start), draws.shape[1])), jnp.float32(jnp.inf), 0),
    )
    return [backup(values) for backup in backups], sweeps


def solve_and_reduce(
    tables: list[ActionTable], centre: Array, draws: Array, totals: Array
) -> tuple[Array, Array]:
    """Adds powers of Q - centre to `totals`: float32 holds them far better than powers of Q."""
    q, sweeps = solve(tables, draws, centre.max(axis=0))
    offsets = jnp.stack(q) - centre
    sums = [(offsets**power).sum(axis=2) for power in range(1, len(totals) + 1)]
    return totals + jnp.stack(sums), sweeps


def numpy_draws(shapes: NDArray[np.float32], lanes: int) -> Callable[[int], Array]:
    """One call for each distinct shape, since NumPy is faster with a scalar parameter."""
    distinct, firsts, lengths = np.unique(shapes, return_index=True, return_counts=True)

    def draw(batch: int) -> Array:
        generator = np.random.Generator(np.random.SFC64(batch))
        draws = np.empty((len(shapes), lanes), np.float32)
        for shape, first, length in zip(distinct, firsts, lengths, strict=True):
            generator.standard_gamma(shape, dtype=np.float32, out=draws[first : first + length])
        return draws

    return draw


def device_draws(shapes: Array, lanes: int) -> Callable[[int], Array]:
    """Marsaglia and Tsang's method on whole arrays; jax.random.gamma splits keys for each draw."""
    size = (len(shapes), lanes)

    def draw(d: Array, batch: Array) -> Array:
        def attempt(carry: tuple[Array, Array]) -> tuple[Array, Array]:
            key, normal_key, uniform_key = jax.random.split(carry[0], 3)
            x = jax.random.normal(normal_key, size)
            v = (1 + x * jax.lax.rsqrt(9 * d)) ** 3
            bound = x * x / 2 + d * (1 - v + jnp.log(v))  # NaN for v < 0, which rejects
            accepted = jnp.log(jax.random.uniform(uniform_key, size)) < bound
            return key, jnp.where(accepted, d * v, carry[1])

        start = (jax.random.key(batch), jnp.zeros(size))
        return jax.lax.while_loop(lambda carry: (carry[1] == 0).any(), attempt, start)[1]

    return functools.partial(jax.jit(draw), jnp.asarray(shapes[:, None] - 1 / 3))


def has_gpu() -> bool:
    return bool(jax.default_backend() == "gpu")


def run(
    counts: Counts, gamma: float, samples: int, lanes: int, on_device: bool, repeats: int
) -> Result:
    """Samples whole batches: at least `samples` MDPs.

    On the CPU each core draws a batch in NumPy and then solves it, so drawing and solving overlap.
    With `on_device` both run on JAX's default device, and the host only queues the batches.
    """
    check_supported(counts)
    if not on_device:
        os.environ["PJRT_NPROC"] = "1"  # The workers fill the cores; XLA's own threads only cost.
    device = jax.devices(None if on_device else "cpu")[0]
    tables, shapes = jax.device_put(lay_out(counts, gamma), device)
    zeros = np.zeros((len(counts.state_values), 1), np.float32)
    centre = jnp.stack(jax.jit(solve)(tables, shapes[:, None], zeros)[0])
    draw = (device_draws if on_device else numpy_draws)(np.asarray(shapes), lanes)
    step = functools.partial(jax.jit(solve_and_reduce), tables, centre)
    workers = 1 if on_device else len(os.sched_getaffinity(0))

    def work(powers: int, batches: range) -> tuple[Array, list[Array]]:
        totals = jax.device_put(np.zeros((powers, *centre.shape[:2]), np.float32), device)
        sweeps = []
        for batch in batches:
            totals, taken = step(draw(batch), totals)
            sweeps.append(taken if on_device else int(taken))
        return np.asarray(totals, np.float64), sweeps

    def sample(powers: int, batches: int) -> list[tuple[Array, list[Array]]]:
        shares = (range(first, batches, workers) for first in range(workers))
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(functools.partial(work, powers), shares))

    # The same draws as in the timed runs, with two more moments for the check of agreement.
    batches = -(-samples // lanes)
    checked = sample(4, batches)
    sweeps = np.array([taken for _, part in checked for taken in part])
    if sweeps.max() >= MAX_SWEEPS:
        raise ValueError(f"the baseline did not converge in {MAX_SWEEPS} sweeps")

    work(2, range(2))  # compiles
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        timed = sample(2, batches)
        seconds.append(time.perf_counter() - started)

    samples = batches * lanes
    pairs = (counts.pair_action, counts.pair_state)
    m1, m2 = np.sum([totals for totals, _ in timed], axis=0)[:, *pairs] / samples
    m3, m4 = np.sum([totals for totals, _ in checked], axis=0)[2:, *pairs] / samples
    return Result(
        mean=np.asarray(centre)[..., 0][pairs] + m1,
        sd=np.sqrt(np.maximum(m2 - m1**2, 0) * samples / max(samples - 1, 1)),
        fourth_moment=m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4,
        samples=samples,
        seconds=seconds,
        sweeps=float(sweeps.mean()),
        device=device.device_kind,
    )
