"""Starts the command that the wheel carries. Outside the package, so as not to import pandas."""

import os
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parent / "relq" / "lib" / "relq-gpu"
    os.execv(command, ["relq-gpu", *sys.argv[1:]])
