"""Searching feeds, beside rust-scholar-transformer's `blog` source."""

import asyncio
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

import aiohttp
from blog_text import COMMON, RARE, feed, real_feeds
from harness import SCRATCH, heading, interleaved, interleaved_with_cpu, row
from lxml import etree
from rust_scholar_transformer import Retriever
from upstreams import Resource, serving, trusted_certificate

import sourcefold

LIMIT = 20
_TEXTS = [f"{{*}}{name}" for name in ("title", "description", "summary", "content", "encoded")]
NEW_QUERIES = "apple google people release version update video company privacy design music phone".split()  # noqa: SIM905


def made(feeds: int, entries: int, **behaviour: Any) -> list[Resource]:
    return [Resource(feed(number, entries), **behaviour) for number in range(feeds)]


def config(urls: list[str], **settings: object) -> dict[str, object]:
    return {"plan": ["feeds"], "timeout": 120, "sources": {"feeds": {"urls": urls}}, **settings}


def rephrased(word: str) -> list[str]:
    """The word in every mix of capitals: the same work for both sides, but no query comes twice."""
    return list(map("".join, itertools.product(*zip(word, word.upper(), strict=True))))


def compare(
    label: str,
    resources: list[Resource],
    queries: list[str],
    target: str = "",
    threads: int = 1,
    **settings: object,
) -> float:
    with ExitStack() as stack:
        urls = stack.enter_context(serving(resources))
        client = stack.enter_context(sourcefold.Client(config(urls, **settings)))
        pool = stack.enter_context(ThreadPoolExecutor(threads))
        peer = Retriever(sources=["blog"], rss_feeds=urls, timeout_secs=120)
        our_queries, their_queries = itertools.cycle(queries), itertools.cycle(queries)

        def ours(query: str) -> None:
            report = client.search(query, limit=LIMIT)
            assert report.status == "ok", report.outcomes
            assert len(report.results) >= min(LIMIT, len(urls)) // 2

        def theirs(query: str) -> None:
            assert json.loads(peer.search(query, limit=LIMIT))["docs"]

        def timed(search, source):
            if threads == 1:
                return lambda: search(next(source))
            return lambda: list(pool.map(search, itertools.islice(source, threads)))

        rounds = 3 if threads > 1 else len(NEW_QUERIES) - 1 if len(urls) >= 200 else 41
        mine, peers = interleaved_with_cpu(
            timed(ours, our_queries), timed(theirs, their_queries), rounds=rounds
        )
    ratios = f"{peers.wall / mine.wall:.1f}×", f"{peers.cpu / mine.cpu:.1f}×"
    row([label, mine.wall, peers.wall, *ratios, target])
    return mine.wall


def least_work(label: str, resources: list[Resource], query: str) -> None:
    """The peer's search beside our libraries alone: they fetch, parse and read texts, but search nothing."""

    async def read(session: aiohttp.ClientSession, url: str) -> int:
        async with session.get(url) as reply:
            root = etree.fromstring(
                await reply.read(), etree.XMLParser(resolve_entities=False, collect_ids=False)
            )
        return sum(len(element.text or "") for element in root.iter(*_TEXTS))

    async def read_all(session: aiohttp.ClientSession) -> None:
        assert sum(await asyncio.gather(*(read(session, url) for url in urls)))

    async def connect() -> aiohttp.ClientSession:
        return aiohttp.ClientSession()

    with serving(resources) as urls, asyncio.Runner() as loop:
        session, peer = loop.run(connect()), Retriever(sources=["blog"], rss_feeds=urls, timeout_secs=120)
        least, peers = interleaved_with_cpu(
            lambda: loop.run(read_all(session)), lambda: peer.search(query, limit=LIMIT)
        )
        loop.run(session.close())
    row([label, least.cpu, peers.cpu, f"{peers.cpu / least.cpu:.1f}×"])


def more_hits() -> float:
    """How much longer 1,000 results take than 100, from feeds that are in the cache."""
    with serving(made(200, 50)) as urls, sourcefold.Client(config(urls)) as client:
        queries = iter(rephrased(COMMON))

        def search(limit: int) -> None:
            assert len(client.search(next(queries), limit=limit).results) >= 0.9 * limit

        few, many = interleaved(partial(search, 100), partial(search, 1000), rounds=5)
    return many / few


def first_search(resources: list[Resource]) -> float:
    """With a new client, so that every connection is opened."""

    def search() -> None:
        with sourcefold.Client(config(urls, cache=False)) as client:
            assert client.search(COMMON).status == "ok"

    with serving(resources) as urls:
        return interleaved(search, rounds=5)[0]


def peak_megabytes(resources: list[Resource]) -> float:
    program = (
        "import json, sys, sourcefold; client = sourcefold.Client(json.load(sys.stdin));"
        f"assert client.search({COMMON!r}).results; client.close();"
        "print(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
    )
    with serving(resources) as urls:
        return (
            int(
                subprocess.check_output(
                    [sys.executable, "-c", program], input=json.dumps(config(urls)).encode()
                )
            )
            / 1024
        )


def main() -> None:
    heading("Feeds × entries", "sourcefold, ms", "Peer, ms", "Peer ÷ ours", "The same in CPU", "Target")
    times = {}
    for feeds, entries in [(5, 20), (20, 50), (200, 50)]:
        resources = made(feeds, entries)
        times[feeds] = compare(
            f"{feeds}×{entries}, cache off", resources, [COMMON], "3×" if feeds > 5 else "1×", cache=False
        )
        compare(f"{feeds}×{entries}, a rare word", resources, [RARE], "1×", cache=False)
    unmodified = [Resource(body) for body in real_feeds()]
    compare(f"{len(unmodified)} unmodified feeds, cache off", unmodified, NEW_QUERIES[:4], "1×", cache=False)
    for feeds in (20, 200):
        resources = made(feeds, 50, etag=True)
        compare(f"{feeds}×50, feeds answer 304, a new query", resources, rephrased(COMMON), "5×", cache_ttl=0)
    compare("200×50 fresh in the cache, a new query", made(200, 50), NEW_QUERIES)
    # The texts differ, so that no search can share another's requests.
    distinct = rephrased(COMMON)[:8]
    compare("8 threads, 5×20, 200 ms away", made(5, 20, delay=0.2), distinct, threads=8, cache=False)
    print(f"\n10× the feeds: {times[200] / times[20]:.1f}× the time")
    print(f"10× the results: {more_hits():.1f}× the time")
    print("Peak memory, cache on:", *(f"{peak_megabytes(made(n, 50)):.0f} MB at {n}×50;" for n in (20, 200)))
    heading("Feeds × entries", "aiohttp and lxml alone, CPU ms", "Peer's search, CPU ms", "Peer ÷ those")
    for feeds, entries in [(5, 20), (20, 50), (200, 50)]:
        for kind, query in [("cache off", COMMON), ("a rare word", RARE)]:
            least_work(f"{feeds}×{entries}, {kind}", made(feeds, entries), query)
    least_work("Unmodified feeds", unmodified, NEW_QUERIES[0])
    # The peer trusts only the authorities that it was built with, so it cannot take part.
    certificate = trusted_certificate(SCRATCH, 200)
    heading(
        "Feeds × entries", "First search over http, ms", "Over https, ms", "Peak MB over https (target: 150)"
    )
    for feeds in (20, 200):
        secure = made(feeds, 50, certificate=certificate)
        row([f"{feeds}×50", first_search(made(feeds, 50)), first_search(secure), peak_megabytes(secure)])


if __name__ == "__main__":
    main()
