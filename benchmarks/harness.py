"""What the benchmarks share: data, interleaved timing and tables."""

import compileall
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("SOURCEFOLD_SHARED", ROOT.parent / "shared"))
BIN = Path(sys.executable).parent
_SETTLE_SECONDS = 0.05

sys.path.insert(0, str(ROOT / "tests"))

# Nothing here may touch the user's own state, or send loopback traffic to a proxy.
_home = tempfile.TemporaryDirectory(prefix="sourcefold-benchmark-")
os.environ["SOURCEFOLD_HOME"] = _home.name
for _name in [name for name in os.environ if name.upper().endswith(("_PROXY", "SOURCEFOLD_CONFIG"))]:
    del os.environ[_name]
# Every real service is https, so one that a benchmark forgot to redirect gets no further than this port.
os.environ["HTTPS_PROXY"] = "http://127.0.0.1:1"
# An installed package has its bytecode, as the peers do; an editable one may not yet.
compileall.compile_dir(ROOT / "src", quiet=1)
SCRATCH = Path(_home.name)


class Timing(NamedTuple):
    wall: float
    cpu: float
    """Of this process, with the work that was left for the background."""


def interleaved_with_cpu(*contenders: Callable[[], object], rounds: int = 15) -> list[Timing]:
    """Each one's medians in milliseconds, taking turns after one round to warm up."""
    times: list[list[Timing]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for contender, taken in zip(contenders, times, strict=True):
            began, used = time.perf_counter(), time.process_time()
            contender()
            wall = time.perf_counter() - began
            # Work left for the background, such as freeing memory, must not land in the other's time.
            time.sleep(_SETTLE_SECONDS)
            taken.append(Timing(wall, time.process_time() - used))
    return [Timing(*(median(each) * 1000 for each in zip(*taken[1:], strict=True))) for taken in times]


def interleaved(*contenders: Callable[[], object], rounds: int = 15) -> list[float]:
    return [timing.wall for timing in interleaved_with_cpu(*contenders, rounds=rounds)]


def heading(*columns: str) -> None:
    print()
    row(columns)
    row(["---"] * len(columns))


def row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(_cell, cells))} |", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"
