"""What ten times the input costs each call that takes many inputs. Every run has a process of its own."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from harness import heading, row

import sourcefold
from support.catalogues import Catalogues, Paper
from support.reading import article
from support.reference_lists import Crossref, styled
from support.server import Server
from support.upstreams import answer, loopback_config

SMALL = {"collect": 2000, "lookup": 2000, "audit": 200, "read_many": 100, "search_many": 200}


def prepared(call: str, server: Server, count: int) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """The configuration, and the call's input and options."""
    papers = [Paper(number, abstract_words=100) for number in range(1, count + 1)]
    if call in ("collect", "lookup"):
        asked = "otters" if call == "collect" else [each.doi for each in papers]
        return Catalogues(server, papers).config(), asked, {"sources": ["europepmc"]}
    config = loopback_config(server.url, read={"allow_private": True})
    if call == "audit":
        records = [
            {"doi": each.doi, "title": each.title, "authors": each.authors, "year": each.day.year}
            for each in papers
        ]
        server.route("*", Crossref(records))
        return config, [styled({**each, "doi": None}, "apa") for each in records], {"sources": ["crossref"]}
    if call == "read_many":
        return (
            config,
            [server.route(f"/{each.pmid}", article(" ".join(each.abstract))) for each in papers],
            {},
        )
    server.route("/arxiv", answer("arxiv"))
    return config, [f"otters OR {each.pmid}" for each in papers], {"sources": ["arxiv"]}


def measure(
    call: str, config: dict[str, Any], asked: Any, options: dict[str, Any]
) -> tuple[int, float, float]:
    """The number of good answers, the CPU seconds with those of any workers, and the peak megabytes."""
    with sourcefold.Client({**config, "state": "memory", "cache": False}) as client:
        given = getattr(client, call)(asked, **options)
    match call:
        case "audit":
            good = sum(each.verdict == "confirmed" for each in given.references)
        case "read_many" | "search_many":
            good = sum(bool(each.text if call == "read_many" else each.results) for each in given)
        case _:
            good = len(given.results)
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return good, own.ru_utime + own.ru_stime + workers.ru_utime + workers.ru_stime, own.ru_maxrss / 1024


def main() -> None:
    heading("Call", "Inputs", "CPU, s", "Ten times as many", "Ratio", "Peak MB", "Ten times as many")
    for call, small in SMALL.items():
        runs = []
        for count in (small, 10 * small):
            with (
                Server() as server,
                ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool,
            ):
                good, *costs = pool.submit(measure, call, *prepared(call, server, count)).result()
            assert good == count, (call, good, count)
            runs.append(costs)
        (cpu, memory), (more_cpu, more_memory) = runs
        row([f"`{call}`", f"{small:,}", cpu, more_cpu, more_cpu / cpu, memory, more_memory])


if __name__ == "__main__":
    main()
