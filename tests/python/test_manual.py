"""Runs the manual's examples, each page in order and in a folder of its own.

Fenced `python` and `sh` blocks are run, and so are `c` blocks that are whole programs, and indented
lines that start with relq-gpu. A `text` block holds lines that the block before it prints, but for
their numbers.
"""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import relq

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(
    r"^```(\w+)\n((?s:.*?))^```$|^    (?:build/)?(relq-gpu [a-z](?:.*\\\n)*.*)$", re.MULTILINE
)
# The commands that measure speed take long.
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if page.name != "performance.md" and EXAMPLE.search(page.read_text())
]


def shell(script):
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script], check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def run_c(source):
    Path("app.c").write_text(source)
    folder = (Path(relq.__file__).parent / "lib" / "librelq.so").resolve().parent
    linking = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lrelq"]
    subprocess.run(
        ["cc", "-std=c11", "-Wall", "-Werror", f"-I{ROOT}/include", "app.c", *linking], check=True
    )
    return shell("./a.out counts.bin")


def without_numbers(text):
    lines = re.sub(r"-?\d[\d,.]*(e-?\d+)?", "0", text).splitlines()
    return {" ".join(line.split()) for line in lines} - {""}


@pytest.fixture
def users_files(command, tmp_path, monkeypatch):
    """What the examples take the reader to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(os.environ["RELQ_COMMAND"]).parent), prepend=os.pathsep)
    command("explore", "taxi", "--visits", 30, "-o", "counts.bin")
    command("export", "counts.bin", "-o", "log.csv")
    table = pd.read_csv("log.csv").drop(
        columns=["reward_scatter", "starts", "gamma"], errors="ignore"
    )
    for name in ("log.csv", "today.csv", "transitions.csv"):
        table.to_csv(name, index=False)
    Path("logs").mkdir()
    Path("logs/monday.csv.gz").write_bytes(gzip.compress(Path("log.csv").read_bytes()))
    command("abstract", "counts.bin", "--samples", 64, "--device", "cpu", "-o", "abstraction.json")
    entries = pd.MultiIndex.from_product(
        map(range, (12, 2, 3, 2)), names=["run", "x", "y", "action"]
    ).to_frame(index=False)
    for name in ("q.csv", "runs.csv"):
        entries.assign(q=(entries.x == entries.action) * 1, visits=5).to_csv(name, index=False)
    Path("steps.csv").write_text(
        "episode,row,col,action,reward,terminated\n1,0,0,east,0,0\n1,0,1,south,1,1\n"
    )


@pytest.mark.usefixtures("users_files")
@pytest.mark.filterwarnings("ignore::relq.RelqWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, capsys):
    names, printed = {}, ""
    for language, block, line in EXAMPLE.findall(page.read_text()):
        if language == "text":
            assert without_numbers(block) <= without_numbers(printed), printed
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
            printed = capsys.readouterr().out
        elif language == "c" and "int main(" in block:
            printed = run_c(block)
        elif language == "sh" or line:
            # Each map of a transfer takes seconds, and the first shows that the words are right.
            printed = shell(re.sub(r"--maps \d+", "--maps 1", block or line))
