"""What the benchmarks run on. Add a line to WORKLOADS for another."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    source: str = "taxi"  # or a data file, used as a simulator
    size: int | None = None
    map_seed: int | None = None
    visits: int | None = 30  # outcomes drawn from every pair; None takes a counts file as it is
    samples: int = 4096

    def write_counts(self, command: Path, path: Path) -> None:
        if self.visits is None:
            shutil.copyfile(self.source, path)
            return
        words = ["explore", self.source]
        options = {"--size": self.size, "--map-seed": self.map_seed, "--visits": self.visits}
        words += [f"{name}={value}" for name, value in options.items() if value is not None]
        subprocess.run([command, *words, "-o", path], check=True, capture_output=True, text=True)


DEFAULT = "taxi15"
WORKLOADS = {
    "taxi5": Workload(size=5, samples=16384),
    "taxi15": Workload(size=15),
    "taxi15-map7": Workload(size=15, map_seed=7),
    "taxi15-thin": Workload(size=15, visits=5),
    "taxi15-dense": Workload(size=15, visits=1000),
    "taxi50": Workload(size=50, samples=256),
}


def find(name: str) -> Workload:
    """A name from WORKLOADS, a counts file (*.bin) or a table."""
    if name in WORKLOADS:
        return WORKLOADS[name]
    return Workload(name, visits=None) if name.endswith(".bin") else Workload(name)
