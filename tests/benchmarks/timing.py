"""Timing for the benchmarks, on an idle machine. docs/developer/benchmarks.md has the commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """Do the work, and return its wall time in seconds with its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def clinic(*arguments: object, checkout: Path | None = None) -> tuple[float, float]:
    """Run the command, this one or a `checkout`'s. Return its seconds and peak memory in GB."""
    process = subprocess.Popen([sys.executable, "-m", "clinic", *map(str, arguments)], cwd=checkout)
    seconds, (_, status, usage) = timed(lambda: os.wait4(process.pid, 0))
    assert status == 0
    return seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def compare_sizes(runs: Mapping[str, tuple[float, float]]) -> None:
    """Prints two runs of `clinic`, given by their descriptions, and their ratio."""
    for name, (seconds, memory) in runs.items():
        print(f"{name}: {seconds:.1f} s, {memory:.2f} GB")
    (small, _), (large, _) = runs.values()
    print(f"ratio: {large / small:.1f}")
