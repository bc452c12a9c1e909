"""Runs the benchmarks, each in a process of its own: python benchmarks/run.py [NAME]...

They need the `bench` extra, Linux, the shared data and a quiet machine.
"""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "feeds",
    "phases",
    "startup",
    "interfaces",
    "cascade",
    "load",
    "server",
    "stalls",
    "dedup",
    "exports",
    "audit",
    "literature",
    "ranking",
    "ranking_fit",
    "watches",
    "extraction",
    "pages",
    "passages",
    "scaling",
    "faults",
)


def main() -> int:
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"unknown benchmark {min(unknown)!r}; choose from {', '.join(NAMES)}")
    failures = 0
    for name in chosen:
        print(f"\n## {name}", flush=True)
        failures += subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py")]) != 0
    return failures


if __name__ == "__main__":
    sys.exit(main())
