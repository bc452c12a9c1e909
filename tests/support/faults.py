"""A seeded run of searches against sources that misbehave in every way, beside one that never does."""

import asyncio
import gc
import gzip
import os
import random
import socket
import struct
import time
from collections import Counter
from dataclasses import dataclass, field

from sourcefold import AsyncClient
from support.server import Reply
from support.upstreams import answer, loopback_config, pages, rss

BOMB = gzip.compress(b" " * 2**24)


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(connection.detach())


def drip(connection):
    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n")
    for _ in range(100):
        connection.sendall(b" ")
        time.sleep(0.05)


def cut_short(connection):
    connection.sendall(b'HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{"results"')


FAULTS = [
    Reply(raw=reset),
    Reply(delay=3),
    Reply(raw=drip),
    Reply(raw=cut_short),
    Reply(BOMB, headers={"Content-Encoding": "gzip"}),
    Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
    Reply('{"results": [{"title": "é"}]}'.encode("utf-16"), headers={"Content-Type": "text/xml; charset=x"}),
    Reply(status=302, headers={"Location": "/loop"}),
    Reply(status=429),
    Reply(status=503),
]


def misbehave(server):
    """Routes for a steady `arxiv`, and for a `tavily`, a `bing` and a feed that fail half the time."""
    dice = random.Random(0)
    server.route("/loop", Reply(status=302, headers={"Location": "/loop"}))
    server.route("/arxiv", answer("arxiv"))
    for name, healthy in {
        "tavily": answer("tavily"),
        "bing": answer("bing"),
        "feed": rss(pages("feed")),
    }.items():
        server.route(
            f"/{name}", lambda _, healthy=healthy: dice.choice(FAULTS) if dice.random() < 0.5 else healthy
        )


@dataclass
class Tally:
    lost: int = 0
    """Searches that lacked a hit of the steady source."""
    worst_overrun: float = 0.0
    errors: Counter = field(default_factory=Counter)
    samples: list = field(default_factory=list)
    """(live objects, open descriptors, resident MB) after each round."""


def usage():
    gc.collect()
    if not os.path.isdir("/proc/self"):  # noqa: PTH112
        return len(gc.get_objects()), 0, 0
    with open("/proc/self/statm") as statm:  # noqa: PTH123
        resident = int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return len(gc.get_objects()), len(os.listdir("/proc/self/fd")), resident  # noqa: PTH208


async def fault_run(url, *, rounds, searches, at_once, deadline):
    tally = Tally()
    tables = {"tavily": {"retries": 2}, "bing": {"retries": 2}, "feeds": {"urls": [f"{url}/feed"]}}
    # The circuits close again at once, or they would spare us most of the faults.
    config = loopback_config(url, tables, circuit={"open_for": 0}, max_response_bytes=2**20, cache=False)

    async def searcher(client, numbers):
        for number in numbers:
            began = time.monotonic()
            report = await client.search(
                f"otters OR {number}",
                sources=["arxiv", "tavily", "bing", "feeds"],
                limit=50,
                timeout=deadline,
            )
            tally.worst_overrun = max(tally.worst_overrun, time.monotonic() - began - deadline)
            tally.lost += sum("arxiv" in work.sources for work in report.results) != 6
            tally.errors.update(outcome.error.kind for outcome in report.outcomes if outcome.error)

    async with AsyncClient(config) as client:
        await client.search("warm", sources="arxiv")
        for done in range(rounds):
            numbers = iter(range(done * searches, (done + 1) * searches))
            await asyncio.gather(*(searcher(client, numbers) for _ in range(at_once)))
            await asyncio.sleep(0.2)
            tally.samples.append(usage())
    return tally
