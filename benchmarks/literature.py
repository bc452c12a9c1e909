"""`collect` and `lookup` at full size, against stand-ins that enforce each service's caps and rates."""

import json
import os
import signal
import subprocess
import time
from collections import Counter

from harness import BIN, SCRATCH, heading, row

from support.catalogues import INTERVALS, Catalogues, Paper
from support.command import to_toml
from support.server import Server

KEY = {"api_key": "a-made-up-key"}
OUTPUT = SCRATCH / "works.jsonl"


def run(
    services: Catalogues, config: dict[str, object], *arguments: str, kill_after: int = 0
) -> tuple[float, float, float]:
    """The seconds, CPU seconds and peak megabytes of one command. It is killed after so many requests."""
    (path := SCRATCH / "config.toml").write_text(to_toml(config), encoding="utf-8")
    began = time.perf_counter()
    with OUTPUT.open("wb") as output:
        command = [BIN / "sourcefold", *arguments, "--config", path, "--format", "jsonl"]
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
    while kill_after and services.requests.total() < kill_after and process.poll() is None:
        time.sleep(0.005)
    if kill_after:
        os.kill(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == (-signal.SIGKILL if kill_after else 0), process.returncode
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def collect() -> None:
    # Half of OpenAlex's matches are PubMed's too.
    papers = [Paper(number, abstract_words=200) for number in range(1, 31_001)]
    own = {"pubmed": papers[:25_000], "openalex": papers[19_000:]}
    heading(
        "collect",
        "Exactly all",
        "Requests",
        "Refused",
        "Rates need, s",
        "Took, s",
        "Ratio",
        "CPU, s",
        "Peak MB",
    )
    for label, keys, kills in (
        ("OpenAlex key", ["openalex"], ()),
        ("OpenAlex key, killed three times", ["openalex"], (40, 150, 220)),
        ("Both keys", ["openalex", "pubmed"], ()),
    ):
        with Server() as server:
            services = Catalogues(server, paced=True, **own)
            config = services.config(**dict.fromkeys(keys, KEY))
            arguments = ("collect", "otters", "--sources", "pubmed,openalex")
            seconds, cpu, peaks = zip(
                *(run(services, config, *arguments, kill_after=n) for n in (*kills, 0)), strict=True
            )
        with OUTPUT.open(encoding="utf-8") as lines:
            got = Counter(
                (hit["source"], work["ids"]["doi"]) for work in map(json.loads, lines) for hit in work["hits"]
            )
        is_exact = got == Counter((name, paper.doi) for name in own for paper in own[name])
        needed = max(count * INTERVALS[name][name in keys] for name, count in services.requests.items())
        counts = (dict(services.requests), len(services.violations))
        row((label, is_exact, *counts, needed, sum(seconds), sum(seconds) / needed, sum(cpu), max(peaks)))


def lookup() -> None:
    papers = [Paper(number) for number in range(1, 1001)]
    (listed := SCRATCH / "dois.txt").write_text("\n".join(paper.doi for paper in papers), encoding="utf-8")
    heading("lookup of 1,000 DOIs", "Found, in order", "Requests", "Refused", "Took, s")
    for known in (1000, 900, 0):
        with Server() as server:
            services = Catalogues(server, papers[:known], paced=True)
            seconds, _, _ = run(services, services.config(), "lookup", str(listed))
        dois = [json.loads(line)["ids"]["doi"] for line in OUTPUT.read_text(encoding="utf-8").splitlines()]
        in_order = dois == [paper.doi for paper in papers[:known]]
        row((f"{known:,} exist", in_order, services.requests.total(), len(services.violations), seconds))


if __name__ == "__main__":
    lookup()
    collect()
