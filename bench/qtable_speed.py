"""Times NRL against Numba loops on one thread, and VRL on 10^7 entries against NumPy.

PYTHONPATH=build/python python bench/qtable_speed.py build/relq-gpu
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

SIDE = 10
SHAPE = (50, 50, 50, 20, 4)

Table = NDArray[Any]


def nrl_runs(runs: int, reach: float) -> tuple[float, int]:
    """What `relq-gpu nrl gridworld` does with NRL. Unless 0, `reach` is a cut-off in sigmas."""
    alpha, gamma, eta = np.float32(0.4), np.float32(0.9), np.float32(0.02)
    goal, steps, total = SIDE // 2 * (SIDE + 1), 0, 0.0
    near = np.zeros(SIDE * SIDE * 4, np.uint32)
    for _ in range(runs):
        q = np.zeros(SIDE * SIDE * 4, np.float32)
        for trial in range(100):
            if trial % 10 == 0:
                start = (goal + np.random.randint(1, SIDE * SIDE)) % (SIDE * SIDE)  # noqa: NPY002
            sigma = max(0.9 ** (trial - 20), 0.1)
            sharpness, limit = np.float32(-0.5 / sigma**2), np.float32(reach * sigma)
            state = start
            while state != goal:
                action = int(4 * np.random.random())  # noqa: NPY002
                x, y = divmod(state, SIDE)
                shift = 2 * (action % 2) - 1
                after = (
                    (x + shift) % SIDE * SIDE + y if action < 2 else x * SIDE + (y + shift) % SIDE
                )
                row = 4 * after
                best = max(q[row], q[row + 1], q[row + 2], q[row + 3])
                target = np.float32(10) if after == goal else gamma * best - np.float32(0.1)
                q[4 * state + action] += alpha * (target - q[4 * state + action])
                centre = q[4 * state + action]
                count = q.size if trial >= 20 else 0
                if count and reach:
                    count = 0
                    for entry in range(q.size):
                        near[count] = entry
                        count += abs(centre - q[entry]) < limit
                for at in range(count):
                    entry = near[at] if reach else at
                    d = centre - q[entry]
                    q[entry] += eta * d * math.exp(sharpness * d * d)
                state = after
                steps += 1
        total += float(q.sum())
    return total, steps


def timed(work: Callable[[], Any], repeats: int) -> tuple[float, float, Any]:
    """The median wall and CPU seconds, children included, and the last result."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
        result = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() + sum(os.times()[2:4]) - cpu)
    return statistics.median(walls), statistics.median(cpus), result


def print_row(name: str, wall: float, cpu: float, own_wall: float) -> None:
    print(f"| {name} | {wall:.3f} | {cpu:.3f} | {wall / own_wall:.1f} |", flush=True)


def time_nrl(command: str, device: str, runs: int, peer_runs: int) -> None:
    words = [command, "nrl", "gridworld", "--device", device, "--json", "-", "--runs"]
    subprocess.check_output([*words, str(runs)])
    wall, cpu, report = timed(lambda: json.loads(subprocess.check_output([*words, str(runs)])), 3)
    print_row(f"NRL, {runs:,} runs: relq-gpu, whole process", wall, cpu, wall)
    loop = numba.njit(fastmath=True)(nrl_runs)
    loop(1, 0.0)
    for name, reach in (("every entry", 0.0), ("skipping entries beyond 5 sigma", 5.0)):
        peer_wall, peer_cpu, (_, steps) = timed(partial(loop, peer_runs, reach), 1)
        scale = report["steps"] / steps
        print_row(f"Numba, {name}", peer_wall * scale, peer_cpu * scale, wall)


def numpy_vrl(q: Table, visits: Table | None) -> list[float]:
    if visits is None:
        return [float(q.var(axis=axis, ddof=1).mean()) for axis in range(q.ndim - 1)]
    mask = (visits > 0).astype(q.dtype)
    seen, relevance = q * mask, []
    for axis in range(q.ndim - 1):
        count = mask.sum(axis, keepdims=True)
        deviation = (q - seen.sum(axis, keepdims=True) / np.maximum(count, 1)) * mask
        scatter = np.square(deviation, out=deviation).sum(axis, keepdims=True)
        relevance.append(float((scatter[count > 1] / (count[count > 1] - 1)).mean()))
    return relevance


def time_vrl(device_name: str) -> None:
    from relq._library import ffi, lib

    device, error = ffi.new("relq_device **"), ffi.new("relq_error *")
    relevance = ffi.new("double[]", len(SHAPE) - 1)
    sizes = ffi.new("uint32_t[]", SHAPE[:-1])

    def require(status: int) -> None:
        if status:
            raise SystemExit(ffi.string(error.message).decode())

    def own_vrl(q: Table, visits: Table | None) -> list[float]:
        array = ffi.new("relq_qarray *", [sizes, len(sizes), SHAPE[-1]])
        if q.dtype == np.float32:
            array.floats = ffi.from_buffer("float[]", q)
        else:
            array.doubles = ffi.from_buffer("double[]", q)
        array.visits = ffi.NULL if visits is None else ffi.from_buffer("uint32_t[]", visits)
        require(lib.relq_vrl_array(array, device[0], ffi.NULL, relevance, error))
        return list(relevance)

    require(lib.relq_device_open(device_name.encode(), device, error))
    chance = np.random.default_rng(1)
    values = chance.normal(size=SHAPE) + np.arange(SHAPE[3]).reshape(-1, 1)
    counts = chance.poisson(1.5, SHAPE).astype(np.uint32)
    for kind in (np.float32, np.float64):
        for visits in (None, counts):
            q: Table = values.astype(kind)
            own_vrl(q, visits)
            wall, cpu, found = timed(partial(own_vrl, q, visits), 9)
            name = f"VRL, {kind.__name__}, {'all' if visits is None else 'visited'} entries"
            print_row(f"{name}: relq_vrl_array", wall, cpu, wall)
            peer_wall, peer_cpu, expected = timed(partial(numpy_vrl, q, visits), 5)
            print_row("NumPy", peer_wall, peer_cpu, wall)
            np.testing.assert_allclose(found, expected, rtol=1e-4)
    lib.relq_device_close(device[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of relq-gpu")
    parser.add_argument("--device", default="0")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--peer-runs", type=int, default=1000, help="times are scaled by steps")
    parser.add_argument("--only", choices=["nrl", "vrl"])
    options = parser.parse_args()
    print("| work | seconds | CPU seconds | over relq-gpu |\n|---|--:|--:|--:|")
    if options.only != "vrl":
        time_nrl(options.command, options.device, options.runs, options.peer_runs)
    if options.only != "nrl":
        time_vrl(options.device)


if __name__ == "__main__":
    main()
