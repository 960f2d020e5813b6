"""From a fresh clone to the demo's rankings. Run it twice, so that the packages are cached."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scratch import own_environment

_ROOT = Path(__file__).parent.parent


def first_run() -> Iterator[str]:
    """The baseline is BENCHMARK_PEER's last commit, or else a demo once it is installed."""
    peer = os.environ.get("BENCHMARK_PEER")
    first, *again = _demos(_ROOT, 1 if peer else 2)
    [baseline] = _demos(Path(peer), 1) if peer else again
    against = "the peer's" if peer else "a second demo"
    yield f"{first / baseline:.2f}x {against} ({first:.0f} s against {baseline:.0f} s)"


def _demos(checkout: Path, count: int) -> list[float]:
    with tempfile.TemporaryDirectory() as clone, tempfile.TemporaryDirectory() as home:
        subprocess.run(["git", "clone", "-q", checkout, clone], check=True, capture_output=True)
        times = []
        for _ in range(count):
            started, environment = time.perf_counter(), own_environment(home)
            subprocess.run(["./run", "demo"], cwd=clone, env=environment, check=True)
            times.append(time.perf_counter() - started)
        return times
