"""How long one heavy search holds up the others on its event loop."""

import asyncio
import time
from statistics import median

from blog_text import COMMON, feed
from feeds import config, made
from harness import heading, row
from upstreams import Resource, serving

from sourcefold import AsyncClient

SHORT_DEADLINE = 0.2
ROUNDS = 5


async def beside(client: AsyncClient, query: str, source: str, limit: int) -> tuple[float, float, float]:
    """In ms: the heavy search, the loop's longest stall, and the slowest search of a hanging source."""
    stall = slowest = 0.0

    async def tick() -> None:
        nonlocal stall
        while not heavy.done():
            before = time.perf_counter()
            await asyncio.sleep(0.001)
            stall = max(stall, time.perf_counter() - before)

    async def search_briefly() -> None:
        nonlocal slowest
        while not heavy.done():
            before = time.perf_counter()
            await client.search("otters", sources=["searxng"], timeout=SHORT_DEADLINE)
            slowest = max(slowest, time.perf_counter() - before)

    began = time.perf_counter()
    heavy = asyncio.create_task(client.search(query, sources=[source], limit=limit))
    others = asyncio.gather(tick(), search_briefly())
    assert (await heavy).status != "failed"
    took = time.perf_counter() - began
    await others
    return took * 1000, stall * 1000, slowest * 1000


async def measure(label: str, resources: list[Resource], query: str, source: str, limit: int = 10) -> None:
    with serving([Resource(b"", hangs=1.0), *resources]) as (hanging, *urls):
        settings = config(urls, cache=False)
        settings["sources"] |= {
            "searxng": {"endpoint": hanging},
            "google_news": {"endpoint": urls[0], "min_interval": 0},
        }
        async with AsyncClient(settings) as client:
            rounds = [await beside(client, query, source, limit) for _ in range(ROUNDS)]
    row([label, *map(median, zip(*rounds, strict=True))])


async def main() -> None:
    heading("Heavy search", "It takes, ms", "Longest stall, ms", "A 200 ms deadline beside it takes, ms")
    large = [Resource(feed(0, 15 * 2**20 * 50 // len(feed(0, 50)) * 19 // 20))]
    await measure("A rare phrase in 200×50 feeds", made(200, 50), '"the the of"', "feeds")
    await measure("1,000 results from them", made(200, 50), COMMON, "feeds", 1000)
    await measure("A feed of 14 MiB", large, COMMON, "feeds")
    await measure("A news reply of 14 MiB", large, COMMON, "google_news")


if __name__ == "__main__":
    asyncio.run(main())
