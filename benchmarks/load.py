"""An agent's load on the default plan, with default pacing, against services that enforce their rates."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

import aiohttp
from harness import heading, row

import sourcefold
from support.paced import CAPPED, SCRAPED, PacedServices
from support.server import HANG, Server, closed_port_url

type Search = Callable[[str], Awaitable[int]]
type Workload = Callable[[dict], Awaitable[list[tuple[float, int]]]]


def queries(count: int) -> list[str]:
    return [f"otters OR topic{number}" for number in range(count)]


async def timed(search: Search, count: int, at_once: int) -> list[tuple[float, int]]:
    """Each search's seconds and number of results."""
    slots = asyncio.Semaphore(at_once)

    async def one(text: str) -> tuple[float, int]:
        async with slots:
            began = time.perf_counter()
            found = await search(text)
            return time.perf_counter() - began, found

    return await asyncio.gather(*map(one, queries(count)))


def library(count: int, at_once: int, **options: object) -> Workload:
    async def run(config: dict) -> list[tuple[float, int]]:
        async with sourcefold.AsyncClient(config) as client:

            async def search(text: str) -> int:
                return len((await client.search(text, **options)).results)

            return await timed(search, count, at_once)

    return run


async def batch(config: dict) -> list[tuple[float, int]]:
    async with sourcefold.AsyncClient(config) as client:
        reports = await client.search_many(queries(100), kinds="paper")
    return [(max(each.elapsed_ms for each in one.outcomes) / 1000, len(one.results)) for one in reports]


async def served(config: dict) -> list[tuple[float, int]]:
    url = closed_port_url().rstrip("/")
    tables = "".join(
        f"{name}.endpoint = {json.dumps(each['endpoint'])}\n" for name, each in config["sources"].items()
    )
    path = Path(os.environ["SOURCEFOLD_HOME"], "served.toml")
    path.write_text(f'browser = "none"\n[sources]\n{tables}')
    command = [
        sys.executable,
        "-m",
        "sourcefold",
        "serve",
        "--port",
        url.rpartition(":")[2],
        "--config",
        path,
    ]
    server = await asyncio.create_subprocess_exec(*command, stderr=subprocess.DEVNULL)
    try:
        async with aiohttp.ClientSession() as session:

            async def search(text: str) -> int:
                async with session.get(f"{url}/v1/search", params={"q": text, "kinds": "paper"}) as reply:
                    return len((await reply.json())["results"])

            for _ in range(100):
                try:
                    await session.get(f"{url}/v1/sources")
                    break
                except aiohttp.ClientConnectionError:
                    await asyncio.sleep(0.2)
            return await timed(search, 40, 40)
    finally:
        server.terminate()
        await server.wait()


def measure(
    label: str, workload: Workload, delays=(0.2, 0.8), *, feed: bool = False, **replies: object
) -> None:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        os.environ["SOURCEFOLD_HOME"] = folder
        services = PacedServices(server, delays, **replies)
        tables = {"feeds": {"urls": [server.route("/feed", HANG)]}} if feed else {}
        began = time.perf_counter()
        times, counts = zip(*asyncio.run(workload(services.config(tables))), strict=True)
        full = f"{counts.count(10)} of {len(counts)}"
        row([label, full, median(times), max(times), time.perf_counter() - began, len(services.violations)])


def main() -> None:
    heading("Load", "Full lists", "Median, s", "Longest, s", "In all, s", "Rate violations")
    measure("40 paper searches at once", library(40, 40, kinds="paper"))
    measure("The same through `serve`", served)
    measure("`search_many`, 100 paper searches", batch)
    measure("30 default searches, one after another", library(30, 1), (0.3, 0.3))
    measure("The same beside a feed that hangs", library(30, 1), (0.3, 0.3), feed=True)
    measure(
        "200 web searches, 20 at once, capped and blocked", library(200, 20, kinds="web"), **CAPPED, **SCRAPED
    )


if __name__ == "__main__":
    main()
