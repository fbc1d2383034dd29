"""Prints what compare.py has measured."""

import statistics
from typing import Any

Record = dict[str, Any]

METHOD = """\
relq-gpu is timed as a whole process, from a counts file, with a warm kernel cache. A peer is timed
on all cores without reading, tuning or compiling, and stops as early as it can while a few trial
samples stay within relq-gpu's accuracy. Peers make the draws of `--prior observed`. They may run
fewer samples than relq-gpu, so times are compared per sample; a ratio is over the fastest peer."""


def listed(record: Record, form: str = "") -> str:
    return ", ".join(f"{key} {value:{form}}" for key, value in record.items())


def print_stages(row: Record) -> None:
    stages = [
        f"{stage} {seconds:.3f}"
        + (f" ({seconds / row['bounds'][stage]:.1f}x its bound)" if stage in row["bounds"] else "")
        for stage, seconds in row["stages"].items()
    ]
    print(f"{row['name']}: {row['sweeps']:.0f} sweeps; seconds: {', '.join(stages)}")


def print_check(row: Record) -> None:
    check = row["agreement"]
    print(
        f"{row['name']}: {row['setting']}, error {row['error']:.1e}; "
        f"{'agrees' if check['agrees'] else 'DISAGREES'} with prior observed (standard errors: "
        f"means {listed(check['mean'], '.2f')}; deviations {listed(check['sd'], '.2f')})"
    )


def print_result(result: Record) -> None:
    print(f"\n{result['name']}: {listed(result['workload'])}\n")
    print(f"{'':34}{'samples':>8}{'median s':>9}{'min':>8}{'max':>8}{'ms/sample':>11}{'ratio':>8}")
    for row in result["peers"] + result["relq"]:
        seconds = row["seconds"]
        ratio = f"{row['speedup']:.2f}" if "speedup" in row else ""
        print(
            f"{row['name']:34}{row['samples']:8}{statistics.median(seconds):9.3f}"
            f"{min(seconds):8.3f}{max(seconds):8.3f}{row['ms_per_sample']:11.4f}{ratio:>8}"
            f"  {row['device']}"
        )
    print()
    for row in result["relq"]:
        print_stages(row)
    for row in result["peers"]:
        print_check(row)


def markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def peer_cell(result: Record, peer: str) -> str:
    rows = [row for row in result["peers"] if row["peer"] == peer]
    if not rows:
        return "-"
    agrees = all(row["agreement"]["agrees"] for row in rows)
    return f"{min(row['ms_per_sample'] for row in rows):#.3g}{'' if agrees else ' (disagrees)'}"


def print_comparisons(results: list[Record]) -> None:
    names = [row["name"].removeprefix("relq-gpu, ") for row in results[0]["relq"]]
    worst = [min(r["relq"][n]["speedup"] for r in results) for n in range(len(names))]
    bounded = all(result["relq"][0]["bounds"] for result in results)
    heads = ["workload", "samples", "NumPy + JAX", "QuantEcon", *names]
    heads += ["solve, reduce over bound"] * bounded
    print("\nMilliseconds a sample, and in brackets the fastest peer's time over that.")
    print("Peers may run fewer samples. The worst ratio of each column is bold.", end="")
    print(f" The bounds are for {names[0]}.\n" if bounded else "\n")
    print(markdown_row(heads))
    print("|---|" + "--:|" * (len(heads) - 1))
    for result in results:
        first = result["relq"][0]
        cells = [result["name"], f"{first['samples']:,}"]
        cells += [peer_cell(result, peer) for peer in ("baseline", "quantecon")]
        for row, least in zip(result["relq"], worst, strict=True):
            mark = "**" * (row["speedup"] == least)
            cells.append(f"{row['ms_per_sample']:#.3g} ({mark}{row['speedup']:.1f}x{mark})")
        if bounded:
            bounds = first["bounds"].items()
            cells.append(", ".join(f"{first['stages'][s] / least:.1f}x" for s, least in bounds))
        print(markdown_row(cells))
    print(markdown_row(["worst", "", "", "", *[f"**{w:.1f}x**" for w in worst], *[""] * bounded]))


def print_summary(results: list[Record]) -> None:
    """In Markdown, for the manual."""
    if compared := [result for result in results if result["peers"]]:
        print_comparisons(compared)
    for result in results:
        if not result["peers"]:
            print(f"\n{result['name']}, {result['relq'][0]['samples']} samples, whole process:\n")
            for row in result["relq"]:
                seconds = statistics.median(row["seconds"])
                memory = f", {row['peak_bytes'] / 2**20:,.0f} MiB" if row["peak_bytes"] else ""
                print(f"- {row['name']}: {seconds:.3f} s{memory}")
