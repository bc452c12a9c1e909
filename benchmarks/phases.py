"""Where a feeds search spends its CPU time."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from blog_text import COMMON, RARE, real_feeds
from feeds import LIMIT, NEW_QUERIES, config, made, rephrased
from harness import heading, row
from upstreams import Resource, serving

import sourcefold
from sourcefold.adapters import feeds
from sourcefold.engine import build_report, search_run
from sourcefold.index.scan import Scan
from sourcefold.runner import adapter_run

PHASES = {
    "Select and parse": [(feeds, "read"), (feeds, "read_selectively")],
    "Scan": [(Scan, "counts")],
    "Choose and clean hits": [(adapter_run, "with_best_entries")],
    "Merge, fuse, report": [(search_run, "pool"), (build_report, "Ranking"), (build_report, "make_receipt")],
}
SEARCHES = 60

spent: Counter[str] = Counter()


def timed(phase: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        began, scanning = time.thread_time(), spent["Scan"]
        result = function(*arguments, **options)
        # Cached feeds are scanned while hits are chosen.
        inner = spent["Scan"] - scanning if function.__name__ == "with_best_entries" else 0
        spent[phase] += time.thread_time() - began - inner
        return result

    return call


def profile(label: str, resources: list[Resource], queries: list[str], **settings: object) -> None:
    with serving(resources) as urls, sourcefold.Client(config(urls, **settings)) as client:
        client.search(COMMON)
        spent.clear()
        began = time.process_time()
        for number in range(SEARCHES):
            assert client.search(queries[number % len(queries)], limit=LIMIT).results
        rest = time.process_time() - began - spent.total()
    row(
        [label, *(round(seconds / SEARCHES * 1000, 1) for seconds in (*map(spent.__getitem__, PHASES), rest))]
    )


def main() -> None:
    for phase, places in PHASES.items():
        for module, name in places:
            setattr(module, name, timed(phase, getattr(module, name)))
    heading("CPU ms a search", *PHASES, "HTTP and the rest")
    profile("5×20, cache off", made(5, 20), [COMMON], cache=False)
    profile("20×50, cache off", made(20, 50), [COMMON], cache=False)
    profile("20×50, a rare word", made(20, 50), [RARE], cache=False)
    profile("20×50, 304s, a new query", made(20, 50, etag=True), rephrased(COMMON), cache_ttl=0)
    profile("Unmodified feeds", list(map(Resource, real_feeds())), NEW_QUERIES[:4], cache=False)
    unasked = [
        rephrased(query)[turn] for turn in range(SEARCHES // len(NEW_QUERIES)) for query in NEW_QUERIES
    ]
    profile("200×50 in the cache, a new query", made(200, 50), unasked)


if __name__ == "__main__":
    main()
