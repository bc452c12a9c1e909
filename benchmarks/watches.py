"""The time of one run of a watch: against ledgers of two sizes, and over feeds beside a search of them.

    python benchmarks/watches.py [ledgers | feeds] [--runs N]

For the ledgers, the source is an arXiv on loopback. Each run gets 100 papers from it: 50 that are new, 45
that the watch has seen, and 5 revisions of works from anywhere in the ledger. A run is timed from the call to
the acknowledgement, without Python's start-up, which would hide a difference. Exits with 1 if 100,000 works
take over twice as long as 1,000, or if a run over 200×50 feeds with nothing new takes longer than a search.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from statistics import median

from blog_text import COMMON, RARE, real_feeds
from feeds import LIMIT, config, made
from harness import heading, interleaved_with_cpu, row
from upstreams import Resource, serving

import sourcefold
from sourcefold.watch import Watches
from support.server import Server
from watch.world import DAY, Record, arxiv_feed, words

SIZES = (1_000, 100_000)
BATCH = 10_000
VOCABULARY, SURNAMES = words("titles", 5_000), words("names", 5_000)
# Zipf's law makes many works share their commonest words and authors, and so their keys, as real ones do.
ZIPF = list(accumulate(1 / rank for rank in range(10, 5_010)))
DATED = datetime.now(UTC).replace(microsecond=0) - DAY


def paper(number: int, revision: int = 1) -> Record:
    chance = random.Random(number)
    title = " ".join(chance.choices(VOCABULARY, cum_weights=ZIPF, k=8))
    record = Record(number, DATED, f"Quokka {title}", revision=revision)
    record.arxiv = f"26{number // 90_000 + 1:02}.{number % 90_000:05}"
    record.authors = [f"A. {name.title()}" for name in chance.choices(SURNAMES, cum_weights=ZIPF, k=3)]
    return record


class Bench:
    def __init__(self, server: Server, folder: Path, size: int) -> None:
        self.size = self._next = size
        self._server = server
        arxiv = {"endpoint": f"{server.url}/arxiv", "min_interval": 0}
        self._watches = Watches(sourcefold.Client({"state": "memory", "sources": {"arxiv": arxiv}}), folder)
        self._watches.add("topic", "quokka", sources="arxiv", timeout=600)
        for first in range(0, size, BATCH):
            self._deliver([paper(number) for number in range(first, min(first + BATCH, size))])
        self._unrevised = random.Random(0).sample(range(size - 45), 500)

    def run(self) -> float:
        self._next += 50
        papers = [paper(number) for number in range(self._next - 95, self._next)]
        papers += [paper(self._unrevised.pop(), revision=2) for _ in range(5)]
        seconds, events = self._deliver(papers)
        assert events == {"new": 50, "revised": 5}, events
        return seconds

    def _deliver(self, papers: list[Record]) -> tuple[float, Counter[str]]:
        self._server.route("/arxiv", arxiv_feed(papers), arxiv_feed([]))
        began = time.perf_counter()
        with self._watches.run() as digest:
            self._watches.render(digest, "json")
            self._watches.acknowledge(digest)
        return time.perf_counter() - began, Counter(item.event for item in digest.watches[0].items)


def beside_a_search(
    label: str, resources: list[Resource], query: str, runs: int, **settings: object
) -> float:
    """The search's time over that of a run with nothing new. Both ask every feed."""
    with (
        serving(resources) as urls,
        sourcefold.Client(config(urls, **settings)) as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        watches = Watches(client, folder)
        watches.add("topic", query, since="100y", limit=len(urls) * 1000)

        def run(status: str = "empty") -> None:
            with watches.run() as digest:
                watches.render(digest, "json")
                watches.acknowledge(digest)
            assert digest.watches[0].status == status
            assert digest.watches[0].outcomes[0].count

        def search() -> None:
            assert client.search(query, limit=LIMIT, fresh=True).status == "ok"

        run("ok")
        watched, searched = interleaved_with_cpu(run, search, rounds=runs)
    row([label, watched.wall, searched.wall, watched.cpu, searched.cpu])
    return searched.wall / watched.wall


def over_feeds(runs: int) -> bool:
    heading("Feeds × entries", "Run, ms", "Search, ms", "Run, CPU ms", "Search, CPU ms")
    ratio = beside_a_search("200×50, cache off", made(200, 50), COMMON, runs, cache=False)
    beside_a_search("200×50, a rare word", made(200, 50), RARE, runs, cache=False)
    ratio = min(ratio, beside_a_search("200×50, feeds answer 304", made(200, 50, etag=True), COMMON, runs))
    beside_a_search(
        "Unmodified feeds, cache off", list(map(Resource, real_feeds())), "apple", runs, cache=False
    )
    return ratio >= 1


def against_ledgers(runs: int) -> bool:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        benches = [Bench(server, Path(folder, str(size)), size) for size in SIZES]
        interleaved = [[bench.run() for bench in benches] for _ in range(runs)]
        medians = [median(times) for times in zip(*interleaved, strict=True)]
        for size, seconds in zip(SIZES, medians, strict=True):
            megabytes = Path(folder, str(size), "ledger.sqlite3").stat().st_size / 1e6
            print(
                f"{size:>7,} works ({megabytes:.0f} MB): {seconds * 1000:.0f} ms, the median of {runs} runs"
            )
    print(f"ratio: {medians[1] / medians[0]:.2f}")
    return medians[1] <= 2 * medians[0]


def main() -> int:
    parts = {"ledgers": against_ledgers, "feeds": over_feeds}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    met = [part(options.runs) for name, part in parts.items() if options.part in (None, name)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
