"""What the benchmarks run on. Add a line to WORKLOADS for another."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class RandomMdp:
    """A task that never ends. A ring through all the states makes them one component."""

    states: int
    actions: int
    successors: int

    def write_table(self, path: Path, visits: int, seed: int) -> None:
        generator = np.random.default_rng(seed)
        with path.open("w") as file:
            print("x,y,action,next_x,next_y,reward,terminated,count", file=file)
            for state, action in np.ndindex(self.states, self.actions):
                others = generator.choice(self.states - 1, self.successors - 1, replace=False)
                targets = (state + 1 + np.r_[0, 1 + others]) % self.states
                shares = generator.dirichlet(np.ones(self.successors))
                counts = 1 + generator.multinomial(max(visits - self.successors, 0), shares)
                pair, reward = f"{state // 10},{state % 10},{action}", generator.random()
                for to, count in zip(targets, counts, strict=True):
                    print(f"{pair},{to // 10},{to % 10},{reward:.3f},0,{count}", file=file)


@dataclass(frozen=True)
class Workload:
    source: str | RandomMdp = "taxi"  # or a data file
    size: int | None = None
    map_seed: int | None = None
    visits: int | None = 30  # outcomes drawn from every pair; None takes a file as it is
    samples: int = 8192  # enough for relq-gpu to run about a second on two cores
    baseline_samples: int = 512  # 0 for a workload that relq-gpu runs alone
    quantecon_samples: int = 128
    public: bool = False  # the source is in the folder of public data
    reading: tuple[str, ...] = ()  # options of import
    analysis: tuple[str, ...] = ()  # options of analyze

    def write_counts(self, command: Path, path: Path) -> None:
        if isinstance(self.source, RandomMdp):
            table = path.with_suffix(".csv")
            self.source.write_table(table, self.visits or 0, self.map_seed or 0)
            words = ["import", str(table)]
        elif self.visits is not None:
            options = {"--size": self.size, "--map-seed": self.map_seed, "--visits": self.visits}
            words = ["explore", self.source]
            words += [f"{name}={value}" for name, value in options.items() if value is not None]
        elif self.source.endswith(".bin"):
            shutil.copyfile(self.source, path)
            return
        else:
            words = ["import", self.source]
        words += [*self.reading, "-o", str(path)]
        subprocess.run([command, *words], check=True, capture_output=True, text=True)


def taxi(size: int, visits: int, samples: int, map_seed: int | None = None) -> Workload:
    return Workload("taxi", size, map_seed, visits, samples, max(samples // 16, 32), samples // 64)


DEFAULT = "taxi15"
WORKLOADS = {
    "taxi5-few": taxi(5, 5, 131072),
    "taxi5-many": taxi(5, 1000, 98304),
    "taxi15": Workload(size=15, samples=4096, baseline_samples=4096),
    "taxi15-few": taxi(15, 5, 8192),
    "taxi15-many": taxi(15, 1000, 8192),
    "taxi15-map7": taxi(15, 30, 8192, map_seed=7),
    "taxi23-map3": taxi(23, 30, 3072, map_seed=3),
    "taxi45-few": taxi(45, 5, 512),
    "taxi45-many": taxi(45, 1000, 512),
    "sepsis": Workload("sepsis/sepsis_counts.csv", visits=None, samples=12288, public=True),
    "tictactoe": Workload(
        "tictactoe/tictactoe.csv.gz",
        visits=None,
        samples=16384,
        baseline_samples=1024,
        quantecon_samples=512,
        public=True,
        reading=("--split=State", "--open-ends=terminal"),
        analysis=("--gamma=1", "--untried=unavailable"),
    ),
    "random": Workload(
        RandomMdp(1000, 4, 30),
        visits=300,
        samples=2048,
        baseline_samples=256,
        analysis=("--gamma=0.999",),
    ),
    "actions100": Workload(RandomMdp(200, 100, 4), samples=3072, baseline_samples=256),
    "taxi5-start": Workload(size=5, samples=100, baseline_samples=0),
    "taxi250": Workload(
        size=250, visits=10, samples=128, baseline_samples=0, analysis=("--ignore=destination",)
    ),
}
ALL = [name for name in WORKLOADS if name != "taxi250"]


def find(name: str) -> Workload:
    """A name from WORKLOADS, a counts file (*.bin) or a table to draw from."""
    if name in WORKLOADS:
        return WORKLOADS[name]
    return Workload(name, visits=None) if name.endswith(".bin") else Workload(name)
