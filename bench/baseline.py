"""The NumPy + JAX baseline: sample MDPs from Dirichlet(counts), solve them, keep Q's moments.

It does the work of `relq-gpu analyze --prior observed` up to the Q moments, in float32, with the
samples of a batch (its lanes) innermost. It solves for the offset from the mean MDP's values, which
float32 holds at any gamma. Reading the counts, laying them out, solving the mean MDP, tuning and
compiling are all left off its clock.
"""

import functools
import os
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import baseline_layout
from baseline_layout import FIRST_DRAWN_ROW, ONE_ROW, Array, Layout, Table
from sparse_mdp import PeerResult, Reals, Task, numpy_draws

# Each worker solves its own batch, instead of queueing it behind the others'.
jax.config.update("jax_cpu_enable_async_dispatch", False)

UNROLLED_SLOTS = int(os.environ.get("UNR", 8))
LONG_SOLVE = 40  # sweeps, from which only every fourth is checked


class Stop(NamedTuple):
    threshold: float
    sweeps_per_check: int
    max_sweeps: int


def rows(array: Array, index: Array) -> Array:
    return array.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def fold(start: Array, term: Callable[[Any], Array], slots: int, join: Array = jnp.add) -> Array:
    """Written out term by term: XLA's CPU code for a reduction along the slots is far slower."""
    if slots <= UNROLLED_SLOTS:
        return functools.reduce(join, map(term, range(slots)), start)
    first = join(start, term(0))
    return jax.lax.fori_loop(
        1, slots, lambda slot, total: join(total, term(slot)), first, unroll=UNROLLED_SLOTS
    )


def sample_table(table: Table, draws: Array) -> Callable[[Array], Array]:
    """Returns the backup in the drawn MDPs, from V as [state, lane] to Q as [row, lane]."""
    slots, live = len(table.td), len(table.next)
    if slots == 1:
        gap, weight = table.td[0, :, None], table.discount[..., None]
    else:
        mass = rows(draws, table.draw_row)
        scale = 1 / fold(0.0, lambda k: mass[k], slots)
        gap = scale * fold(0.0, lambda k: mass[k] * table.td[k, :, None], slots)
        weight = scale * mass[:live] * table.discount[..., None]
    return lambda values: fold(gap, lambda k: weight[k] * rows(values, table.next[k]), live)


def solve(
    shift_factor: float, states: int, layout: Layout, stop: Stop, draws: Array
) -> tuple[Array, Array]:
    """Value iteration. Returns Q less the mean MDP's as [row, lane], and the sweeps taken."""
    draws = jnp.pad(draws, ((FIRST_DRAWN_ROW, 0), (0, 0))).at[ONE_ROW].set(1)
    backups = [sample_table(table, draws) for table in layout.tables]

    def sweep(values: Array) -> Array:
        parts = [backup(values) for backup in backups]
        if layout.choices is None:
            return functools.reduce(jnp.maximum, parts)
        q = jnp.concatenate(parts)
        choices = layout.choices
        return fold(-jnp.inf, lambda k: rows(q, choices[k]), len(choices), jnp.maximum)

    def advance(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        # Not unrolled: XLA would fuse the sweeps, and redo each for every use of it in the next.
        values, middle, _, sweeps = carry
        before = jax.lax.fori_loop(1, stop.sweeps_per_check, lambda _, v: sweep(v), values)
        values = sweep(before)
        change = values - before
        if shift_factor:  # only the span of the change counts
            middle = (change.max(axis=0) + change.min(axis=0)) / 2
            change -= middle
        return values, middle, jnp.abs(change).max(), sweeps + stop.sweeps_per_check

    zeros = jnp.zeros((states, draws.shape[1]))
    values, middle, _, sweeps = jax.lax.while_loop(
        lambda carry: (carry[2] > stop.threshold) & (carry[3] < stop.max_sweeps),
        advance,
        (zeros, zeros[0], jnp.float32(jnp.inf), 0),
    )
    if shift_factor:
        values += shift_factor * middle
    parts = zip(backups, layout.tables, strict=True)
    return jnp.concatenate([backup(values) - t.centre[:, None] for backup, t in parts]), sweeps


class Tuned(NamedTuple):
    name: str
    layout: Layout
    stop: Stop
    error: float


def tune(task: Task, solver: Array, lanes: int, device: Array) -> Tuned:
    """The loosest stopping rule that is accurate enough, and the fastest layout under it."""
    trials = task.trial_draws.shape[1]
    tiled = task.trial_draws[:, np.arange(-(-trials // lanes) * lanes) % trials]
    batches = jax.device_put(np.hsplit(tiled, tiled.shape[1] // lanes), device)
    layouts = jax.device_put(baseline_layout.candidates(task), device)
    stop = Stop(task.accuracy, 4 if task.trial_sweeps >= LONG_SOLVE else 1, task.trial_sweeps + 4)

    def time_batch(name: str) -> float:
        def batch() -> None:
            jax.block_until_ready(solver(layouts[name], stop, batches[0]))

        return min(timeit.repeat(batch, number=1, repeat=3))

    name = min(layouts, key=time_batch) if len(layouts) > 1 else next(iter(layouts))
    layout = layouts[name]

    @functools.cache
    def solve_trials(threshold: float) -> Reals:
        parts = [solver(layout, stop._replace(threshold=threshold), b)[0] for b in batches]
        offsets: Reals = np.hstack(parts)[np.asarray(layout.pair_row), :trials]
        return task.mean_q[:, None] + offsets

    threshold = task.loosest_threshold(solve_trials)
    if threshold is None:
        raise ValueError(f"the baseline cannot reach an accuracy of {task.accuracy:.2g}")
    chosen = Stop(threshold, stop.sweeps_per_check, 100 * stop.max_sweeps)
    return Tuned(name, layout, chosen, task.error(solve_trials(threshold)))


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


def run(task: Task, samples: int, repeats: int, lanes: int, on_device: bool) -> PeerResult:
    """Samples whole batches, as many for each worker: at least `samples` MDPs.

    On the CPU each core draws a batch in NumPy and then solves it, so drawing and solving overlap.
    With `on_device` both run on JAX's default device, and the host only queues the batches.
    """
    if not on_device:
        os.environ["PJRT_NPROC"] = "1"  # The workers fill the cores; XLA's own threads only cost.
    device = jax.devices(None if on_device else "cpu")[0]
    mdp = task.mdp
    solver = jax.jit(functools.partial(solve, mdp.shift_factor, mdp.states))
    name, layout, stop, error = tune(task, solver, lanes, device)
    shapes = mdp.count[mdp.drawn].astype(np.float32)
    draw = device_draws(shapes, lanes) if on_device else numpy_draws(mdp, lanes)
    workers = 1 if on_device else len(os.sched_getaffinity(0))
    batches = -(-samples // (lanes * workers)) * workers
    row_count = sum(len(table.centre) for table in layout.tables)

    def step(layout: Layout, draws: Array, totals: Array) -> tuple[Array, Array]:
        offsets, sweeps = solver(layout, stop, draws)
        return totals + jnp.stack([offsets.sum(axis=1), (offsets**2).sum(axis=1)]), sweeps

    def add_higher(offsets: Array, totals: Array) -> Array:
        return totals + jnp.stack([(offsets**power).sum(axis=1) for power in (3, 4)])

    compiled_step, compiled_higher = jax.jit(step), jax.jit(add_higher)

    def checking_step(layout: Layout, draws: Array, totals: Array) -> tuple[Array, Array]:
        offsets, sweeps = solver(layout, stop, jax.device_put(draws, device))
        return compiled_higher(offsets, totals), sweeps

    def work(add_batch: Array, share: range) -> tuple[Array, list[Array]]:
        totals = jax.device_put(np.zeros((2, row_count), np.float32), device)
        sweeps = []
        for batch in share:
            totals, taken = add_batch(layout, draw(batch), totals)
            sweeps.append(taken if on_device else int(taken))
        return np.asarray(totals, np.float64), sweeps

    def sample(add_batch: Array) -> tuple[Array, list[Array]]:
        shares = (range(first, batches, workers) for first in range(workers))
        with ThreadPoolExecutor(workers) as pool:
            totals, sweeps = zip(*pool.map(functools.partial(work, add_batch), shares), strict=True)
        return sum(totals), [taken for part in sweeps for taken in part]

    # The same draws as in the timed runs, for the two more moments that the agreement check needs.
    higher, sweeps = sample(checking_step)
    if np.max(sweeps) >= stop.max_sweeps:
        raise ValueError(f"the baseline did not converge in {stop.max_sweeps} sweeps")

    work(compiled_step, range(1))  # compiles
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        lower, _ = sample(compiled_step)
        seconds.append(time.perf_counter() - started)

    return PeerResult(
        power_sums=np.vstack([lower, higher])[:, np.asarray(layout.pair_row)],
        samples=batches * lanes,
        seconds=seconds,
        setting=f"{name}, stops at {stop.threshold:.1e}, {np.mean(sweeps):.0f} sweeps",
        error=error,
        device=device.device_kind,
    )
