"""Times `relq-gpu analyze` against a NumPy + JAX baseline and QuantEcon, side by side.

Exits with 1 if a peer's Q values disagree with relq-gpu's. Needs NumPy, SciPy and JAX; bench/run
installs them, and QuantEcon.
"""

import argparse
import csv
import dataclasses
import importlib
import json
import multiprocessing
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import agreement
import counts_file
import limits
import sparse_mdp
import tables
import workloads
from tables import Record

PRIORS = ("observed", "auto")
LONG_RUN = 10  # seconds, from which relq-gpu is not repeated
PACKAGES = ("numpy", "scipy", "jax", "quantecon")
# Variables that can change the speed of either side.
TUNING_PREFIXES = ("JAX_", "NPY_", "NUMBA_", "OMP_", "OPENBLAS_", "POCL_", "RELQ_", "XLA_")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", type=Path, help="the relq-gpu executable (bench/run gives this)")
    names = ", ".join(workloads.WORKLOADS)
    others = "all (but taxi250), a counts file (*.bin), or a table to draw from"
    add("workloads", nargs="*", help=f"{names}, {others}")
    for name in ("size", "map-seed", "visits", "samples"):
        add(f"--{name}", type=int, metavar="N", help="in place of each workload's own")
    add("--peer-samples", type=int, metavar="N", help="for the peers on the CPU, likewise")
    add("--gpu-peer-samples", type=int, metavar="N", help="drawn by JAX (as many as relq-gpu)")
    add("--data", type=Path, metavar="FOLDER", help="holds sepsis/ and tictactoe/")
    add("--device", action="append", help="for relq-gpu; repeatable (its default, and cpu)")
    add("--repeats", type=int, default=3, metavar="N", help="runs of relq-gpu (3)")
    add("--peer-repeats", type=int, default=2, metavar="N", help="runs of each peer (2)")
    add("--lanes", type=int, nargs="*", default=[16], help="batch sizes on the CPU (16)")
    add("--gpu-lanes", type=int, nargs="*", help="batch sizes drawn by JAX (on a GPU: 128 1024)")
    add("--json", type=Path, metavar="FILE", help="also write the results as JSON")
    options = parser.parse_intermixed_args()
    options.command = options.command.resolve()
    given = options.workloads or [workloads.DEFAULT]
    options.workloads = [w for name in given for w in (workloads.ALL if name == "all" else [name])]
    for name in options.workloads:
        if name not in workloads.WORKLOADS and not Path(name).is_file():
            parser.error(f"{name} is neither a workload nor a file")
    numbers = [options.samples, options.peer_samples, options.gpu_peer_samples, options.repeats]
    numbers += [options.peer_repeats, *options.lanes, *(options.gpu_lanes or [])]
    if any(number is not None and number < 1 for number in numbers):
        parser.error("samples, repeats and lanes must be 1 or more")
    return options


def choose_workload(name: str, options: argparse.Namespace) -> workloads.Workload | None:
    """None if its data is absent."""
    workload = workloads.find(name)
    changes = {key: getattr(options, key) for key in ("size", "map_seed", "visits", "samples")}
    if workload.public:
        if not options.data or not (options.data / workload.source).is_file():
            print(f"\n{name}: skipped, for --data names no folder with {workload.source}")
            return None
        changes["source"] = str(options.data / workload.source)
    return dataclasses.replace(workload, **{k: v for k, v in changes.items() if v is not None})


def describe_machine() -> Record:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "cpu": next(names, platform.machine()),
        "cores": len(os.sched_getaffinity(0)),
        "load": round(os.getloadavg()[0], 2),
        "python": platform.python_version(),
        **{package: version(package) for package in PACKAGES if find_spec(package)},
    } | {key: value for key, value in os.environ.items() if key.startswith(TUNING_PREFIXES)}


def call(module: str, function: str, *arguments: object) -> object:
    return getattr(importlib.import_module(module), function)(*arguments)


def in_own_process(module: str, function: str, *arguments: object) -> Any:  # noqa: ANN401
    """So that no peer holds threads, memory or the GPU while another program is timed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, module, function, *arguments).result()


def run_command(words: list[str]) -> Record:
    """Returns the command's summary, with its wall time and peak memory."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen([*words, "--json", "-"], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words, stderr=errors.read())
        # A child starts with its parent's peak, so a smaller one of its own cannot be seen.
        seen = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {**json.load(output), "wall": seconds, "peak_bytes": 1024 * usage.ru_maxrss * seen}


def time_command(words: list[str], device: str | None, prior: str, repeats: int) -> Record:
    runs = [run_command([*words, f"--prior={prior}"]) for _ in range(repeats)]
    stages = [run["seconds"] for run in runs]
    built_in = runs[0]["device"]["name"] == "cpu"
    return {
        "name": f"relq-gpu, {device or ('cpu' if built_in else 'OpenCL')}, {prior}",
        "device": runs[0]["device"]["name"],
        "kind": runs[0]["device"]["kind"],
        "samples": runs[0]["settings"]["samples"],
        "sweeps": runs[0]["solver"]["sweeps"],
        "seconds": [run["wall"] for run in runs],
        "peak_bytes": max(run["peak_bytes"] for run in runs),
        "stages": {name: statistics.median(run[name] for run in stages) for name in stages[0]},
        "bounds": {},
    }


def time_devices(words: list[str], options: argparse.Namespace, repeats: int) -> list[Record]:
    rows = []
    for device in options.device or [None, "cpu"]:
        on_device = [*words, f"--device={device}"] if device else words
        rows += [time_command(on_device, device, prior, repeats) for prior in PRIORS]
    return rows


def read_q_values(path: Path, counts: counts_file.Counts, samples: int) -> agreement.Moments:
    with path.open(newline="", encoding="utf-8") as file:
        keys = [*counts.variables, "action"]
        rows = {tuple(row[key] for key in keys): row for row in csv.DictReader(file)}
    table = np.array([(rows[p]["mean"], rows[p]["sd"]) for p in counts.pair_labels()], float)
    return agreement.Moments(table[:, 0], table[:, 1], samples)


def time_peers(
    task: sparse_mdp.Task,
    ours: agreement.Moments,
    workload: workloads.Workload,
    options: argparse.Namespace,
) -> list[Record]:
    def time_peer(peer: str, name: str, module: str, samples: int, *more: object) -> Record:
        samples = min(samples, workload.samples)
        result = in_own_process(module, "run", task, samples, options.peer_repeats, *more)
        theirs, fourth = agreement.moments_of(task.mean_q, result.power_sums, result.samples)
        check = agreement.compare(
            ours, theirs, fourth, 2 * task.accuracy, task.mdp.shift_factor > 0
        )
        kept = {key: value for key, value in vars(result).items() if key != "power_sums"}
        return {"peer": peer, "name": name, **kept, "agreement": dataclasses.asdict(check)}

    rows = []
    for draws, choices, samples in (
        ("NumPy", options.lanes, options.peer_samples or workload.baseline_samples),
        ("JAX", options.gpu_lanes, options.gpu_peer_samples or workload.samples),
    ):
        for lanes in choices:
            name = f"baseline, {draws} draws, {lanes} lanes"
            rows.append(time_peer("baseline", name, "baseline", samples, lanes, draws == "JAX"))
    if find_spec("quantecon"):
        samples = options.peer_samples or workload.quantecon_samples
        rows.append(time_peer("quantecon", "QuantEcon", "quantecon_peer", samples))
    return rows


def measure(
    workload: workloads.Workload,
    options: argparse.Namespace,
    peak: limits.Limits | None,
    folder: Path,
) -> Record:
    data, q_values = folder / "counts.bin", folder / "q.csv"
    workload.write_counts(options.command, data)
    words = [str(options.command), "analyze", str(data), *workload.analysis]
    words.append(f"--samples={workload.samples}")

    # This run also warms the kernel cache.
    first = [*words, "--prior=observed", *[f"--device={d}" for d in (options.device or [])[:1]]]
    summary = run_command(
        [*first, f"--q-values={q_values}"] if workload.baseline_samples else first
    )
    gamma, accuracy = summary["settings"]["gamma"], summary["solver"]["accuracy"]
    repeats = options.repeats if summary["wall"] < LONG_RUN else 1
    ours, theirs = time_devices(words, options, repeats), []

    if workload.baseline_samples:
        counts = counts_file.read(data)
        task = sparse_mdp.pose(counts, gamma, accuracy)
        moments = read_q_values(q_values, counts, workload.samples)
        theirs = time_peers(task, moments, workload, options)
        for row in ours:
            if peak and row["kind"] == "cpu":
                bounds = limits.stage_bounds(peak, task, row["sweeps"])
                row["bounds"] = {stage: least * row["samples"] for stage, least in bounds.items()}
    for row in ours + theirs:
        row["ms_per_sample"] = 1e3 * statistics.median(row["seconds"]) / row["samples"]
    for row in ours + theirs if theirs else []:
        row["speedup"] = min(other["ms_per_sample"] for other in theirs) / row["ms_per_sample"]
    given = {key: getattr(workload, key) for key in ("size", "map_seed", "visits")}
    described = {key: value for key, value in given.items() if value is not None}
    described |= {key: summary["data"][key] for key in ("states", "actions", "outcomes")}
    described |= {"gamma": gamma, "accuracy": float(f"{accuracy:.2g}")}
    return {"workload": described, "relq": ours, "peers": theirs}


def measure_limits() -> limits.Limits | None:
    try:
        peak = limits.measure()
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"No bounds, for limits.c could not be built and run: {error}")
        return None
    print(
        f"\nIn a second, the cores do {peak.multiply_adds / 1e9:.0f} G float32 multiply-adds, and "
        f"read {peak.cache_bytes / 1e9:.0f} GB of cache or {peak.memory_bytes / 1e9:.0f} of memory."
    )
    print(limits.EXPLANATION, flush=True)
    return peak


def main() -> int:
    options = parse_options()
    machine = describe_machine()
    if options.gpu_lanes is None:
        options.gpu_lanes = [128, 1024] if in_own_process("baseline", "has_gpu") else []
    if not options.lanes and not options.gpu_lanes:
        raise ValueError("no baseline is left to run: give --lanes or --gpu-lanes a size")
    print(tables.listed(machine), tables.METHOD, sep="\n\n")
    if not find_spec("quantecon"):
        print("QuantEcon is not installed, and is skipped.")
    peak = measure_limits()

    results: list[Record] = []
    report = {"machine": machine, "limits": peak and dataclasses.asdict(peak), "results": results}
    for name in options.workloads:
        if workload := choose_workload(name, options):
            with tempfile.TemporaryDirectory() as folder:
                results.append({"name": name, **measure(workload, options, peak, Path(folder))})
            tables.print_result(results[-1])
            sys.stdout.flush()
            if options.json:
                options.json.write_text(json.dumps(report, indent=2))
    tables.print_summary(results)
    checks = [row["agreement"] for result in results for row in result["peers"]]
    return 0 if all(check["agrees"] for check in checks) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} failed:\n{error.stderr}")
    except (OSError, ValueError) as error:
        sys.exit(f"compare.py: {error}")
