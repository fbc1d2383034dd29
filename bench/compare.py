"""Times `relq-gpu analyze` against the NumPy + JAX baseline, and checks that the two agree.

Exits with 1 if they do not. Needs NumPy and JAX; bench/run installs them.
"""

import argparse
import csv
import dataclasses
import json
import multiprocessing
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import agreement
import baseline
import counts_file
import workloads

Record = dict[str, Any]
T = TypeVar("T")

PRIORS = ("observed", "auto")
# Variables that can change the speed of either side.
TUNING_PREFIXES = ("JAX_", "NPY_", "OMP_", "OPENBLAS_", "POCL_", "XLA_")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", type=Path, help="the relq-gpu executable (bench/run gives this)")
    names = ", ".join(workloads.WORKLOADS)
    add("workloads", nargs="*", help=f"{names}, a counts file (*.bin), or a table to draw from")
    for name in ("size", "map-seed", "visits", "samples"):
        add(f"--{name}", type=int, metavar="N", help="in place of each workload's own")
    add("--device", help="passed to relq-gpu analyze")
    add("--repeats", type=int, default=5, metavar="N", help="runs of relq-gpu (5)")
    add("--baseline-repeats", type=int, default=3, metavar="N", help="runs of each baseline (3)")
    add("--lanes", type=int, nargs="*", default=[16], help="batch sizes on the CPU (16)")
    add("--gpu-lanes", type=int, nargs="*", help="batch sizes drawn by JAX (on a GPU: 128 1024)")
    add("--json", type=Path, metavar="FILE", help="also write the results as JSON")
    options = parser.parse_intermixed_args()
    options.command = options.command.resolve()
    options.workloads = options.workloads or [workloads.DEFAULT]
    for name in options.workloads:
        if name not in workloads.WORKLOADS and not Path(name).is_file():
            parser.error(f"{name} is neither a workload nor a file")
    if min(options.repeats, options.baseline_repeats, *options.lanes, *options.gpu_lanes or []) < 1:
        parser.error("repeats and lanes must be 1 or more")
    return options


def choose_workload(name: str, options: argparse.Namespace) -> workloads.Workload:
    workload = workloads.find(name)
    given = {
        field.name: getattr(options, field.name, None) for field in dataclasses.fields(workload)
    }
    changes: Record = {key: value for key, value in given.items() if value is not None}
    return dataclasses.replace(workload, **changes)


def describe_machine() -> Record:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "cpu": next(names, platform.machine()),
        "cores": len(os.sched_getaffinity(0)),
        "load": round(os.getloadavg()[0], 2),
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "jax": version("jax"),
    } | {key: value for key, value in os.environ.items() if key.startswith(TUNING_PREFIXES)}


def in_own_process(function: Callable[..., T], *arguments: object) -> T:
    """So that JAX holds neither threads nor the GPU while relq-gpu is timed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_command(words: list[str]) -> tuple[float, Record]:
    started = time.perf_counter()
    done = subprocess.run([*words, "--json", "-"], check=True, capture_output=True, text=True)
    return time.perf_counter() - started, json.loads(done.stdout)


def time_command(words: list[str], prior: str, samples: int, repeats: int) -> Record:
    words = [*words, "--prior", prior]
    run_command(words)  # warms the kernel cache
    runs = [run_command(words) for _ in range(repeats)]
    stages = [summary["seconds"] for _, summary in runs]
    return {
        "name": f"relq-gpu, prior {prior}",
        "device": runs[0][1]["device"]["name"],
        "samples": samples,
        "seconds": [seconds for seconds, _ in runs],
        "stages": {name: statistics.median(run[name] for run in stages) for name in stages[0]},
    }


def read_q_values(path: Path, counts: counts_file.Counts, samples: int) -> agreement.Moments:
    with path.open(newline="", encoding="utf-8") as file:
        keys = [*counts.variables, "action"]
        rows = {tuple(row[key] for key in keys): row for row in csv.DictReader(file)}
    table = np.array([(rows[p]["mean"], rows[p]["sd"]) for p in counts.pair_labels()], float)
    return agreement.Moments(table[:, 0], table[:, 1], samples)


def time_baseline(
    counts: counts_file.Counts,
    gamma: float,
    ours: agreement.Moments,
    lanes: int,
    on_device: bool,
    repeats: int,
) -> Record:
    result = in_own_process(baseline.run, counts, gamma, ours.samples, lanes, on_device, repeats)
    theirs = agreement.Moments(result.mean, result.sd, result.samples)
    # Roughly how far each solver stops short: the more sweeps it took, the slower it converges.
    solver_error = baseline.STOP_AT_CHANGE * result.sweeps + 1e-5 * float(np.ptp(ours.mean))
    check = agreement.compare(ours, theirs, result.fourth_moment, solver_error)
    return {
        "name": f"baseline, {'JAX' if on_device else 'NumPy'} draws, {lanes} lanes",
        "device": result.device,
        "samples": result.samples,
        "seconds": result.seconds,
        "sweeps": result.sweeps,
        "agreement": dataclasses.asdict(check),
    }


def measure(name: str, options: argparse.Namespace, folder: Path) -> Record:
    workload = choose_workload(name, options)
    data, q_values = folder / "counts.bin", folder / "q.csv"
    workload.write_counts(options.command, data)
    counts = counts_file.read(data)
    baseline.check_supported(counts)

    words = [str(options.command), "analyze", str(data), f"--samples={workload.samples}"]
    words += [f"--device={options.device}"] if options.device else []
    _, summary = run_command([*words, "--prior=observed", f"--q-values={q_values}"])
    gamma = summary["settings"]["gamma"]
    moments = read_q_values(q_values, counts, workload.samples)

    ours = [time_command(words, prior, workload.samples, options.repeats) for prior in PRIORS]
    theirs = [
        time_baseline(counts, gamma, moments, lanes, on_device, options.baseline_repeats)
        for on_device, choices in ((False, options.lanes), (True, options.gpu_lanes))
        for lanes in choices
    ]
    for row in ours + theirs:
        row["ms_per_sample"] = 1e3 * statistics.median(row["seconds"]) / row["samples"]
    for row in ours + theirs:
        row["speedup"] = min(other["ms_per_sample"] for other in theirs) / row["ms_per_sample"]
    size = {"states": len(counts.state_values), "outcomes": len(counts.count), "gamma": gamma}
    settings = {k: v for k, v in dataclasses.asdict(workload).items() if v is not None}
    return {"name": name, "workload": settings | size, "relq": ours, "baselines": theirs}


def listed(record: Record, form: str = "") -> str:
    return ", ".join(f"{key} {value:{form}}" for key, value in record.items())


def print_result(result: Record) -> None:
    print(f"\n{result['name']}: {listed(result['workload'])}\n")
    print(f"{'':34}{'median s':>9}{'min':>8}{'max':>8}{'ms/sample':>11}{'speedup':>9}  device")
    for row in result["baselines"] + result["relq"]:
        seconds = row["seconds"]
        print(
            f"{row['name']:34}{statistics.median(seconds):9.3f}{min(seconds):8.3f}"
            f"{max(seconds):8.3f}{row['ms_per_sample']:11.4f}{row['speedup']:8.2f}x"
            f"  {row['device']}"
        )
    print()
    for row in result["relq"]:
        print(f"{row['name']}, seconds: {listed(row['stages'], '.3f')}")
    for row in result["baselines"]:
        check = row["agreement"]
        print(
            f"{row['name']}: {row['sweeps']:.0f} sweeps; "
            f"{'agrees' if check['agrees'] else 'DISAGREES'} with prior observed (standard errors: "
            f"means {listed(check['mean'], '.2f')}; deviations {listed(check['sd'], '.2f')})",
            flush=True,
        )


def main() -> int:
    options = parse_options()
    machine = describe_machine()
    if options.gpu_lanes is None:
        options.gpu_lanes = [128, 1024] if in_own_process(baseline.has_gpu) else []
    if not options.lanes and not options.gpu_lanes:
        raise ValueError("no baseline is left to run: give --lanes or --gpu-lanes a size")
    print(listed(machine))
    print("relq-gpu is timed as a whole process; a baseline without reading or compiling.")
    print("The speedup is over the fastest baseline.", flush=True)

    results = []
    for name in options.workloads:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(name, options, Path(folder)))
        print_result(results[-1])
        if options.json:
            options.json.write_text(json.dumps({"machine": machine, "results": results}, indent=2))
    checks = [row["agreement"] for result in results for row in result["baselines"]]
    return 0 if all(check["agrees"] for check in checks) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} failed:\n{error.stderr}")
    except (OSError, ValueError) as error:
        sys.exit(f"compare.py: {error}")
