import csv
import json
from datetime import date

import pytest

from sourcefold import UsageError
from sourcefold.literature import graph
from sourcefold.literature.graph import GRAPHS, citations, references
from support.catalogues import Paper
from support.server import Reply
from support.shared import SHARED

# 1 and 2 are the seeds. Both cite 12, and 22 cites both.
SEEDS = [Paper(1, cites=[11, 12, 999]), Paper(2, cites=[12, 13])]
CITING = [
    Paper(21, [1], date(2020, 5, 1)),
    Paper(22, [1, 2], date(2021, 5, 1)),
    Paper(23, [2], date(2024, 5, 1)),
]
PAPERS = [*SEEDS, Paper(11), Paper(12), Paper(13), *CITING]
NAMES = [f"doi:{seed.doi}" for seed in SEEDS]


def numbers(report):
    return [int(work.ids["doi"].rpartition(".")[2]) for work in report.results]


@pytest.mark.parametrize("name", GRAPHS)
async def test_each_source_lists_references_with_shared_ones_first(catalogues, call, name):
    report = await call(references, catalogues(PAPERS), NAMES, sources=name)
    assert (numbers(report)[0], sorted(numbers(report))) == (12, [11, 12, 13])
    seeds = dict(zip(numbers(report), (work.seeds for work in report.results), strict=True))
    assert seeds == {12: tuple(NAMES), 11: (NAMES[0],), 13: (NAMES[1],)}
    assert (report.status, report.outcomes[0].count, report.outcomes[0].total) == ("ok", 3, 3)


@pytest.mark.parametrize("name", GRAPHS[:-1])
async def test_each_source_lists_citations_within_the_dates(catalogues, call, name):
    services = catalogues(PAPERS)
    assert numbers(await call(citations, services, NAMES, sources=name)) == [22, 23, 21]
    assert numbers(await call(citations, services, NAMES, sources=name, since="2021", until="2022")) == [22]


async def test_sources_are_merged_and_one_seed_under_two_names_counts_once(catalogues, call):
    services = catalogues(PAPERS[:-1], openalex=[*SEEDS, *CITING[1:]])
    report = await call(citations, services, [*NAMES, SEEDS[0].pmid])
    assert [(len(work.seeds), len(work.sources)) for work in report.results] == [(2, 4), (1, 1), (1, 3)]


async def test_a_source_is_asked_by_an_identifier_that_another_gave(catalogues, call):
    report = await call(citations, catalogues(PAPERS), SEEDS[0].arxiv, sources="semantic_scholar,pubmed")
    assert [work.sources for work in report.results] == [("pubmed", "semantic_scholar")] * 2


@pytest.mark.parametrize("name", GRAPHS[:-1])
async def test_the_limit_stops_the_paging_and_the_total_remains(catalogues, call, name):
    services = catalogues([SEEDS[0], *(Paper(number, [1]) for number in range(100, 1300))])
    report = await call(citations, services, NAMES[0], sources=name, limit=5)
    assert (len(report.results), report.status, report.outcomes[0].total) == (5, "ok", 1200)
    assert services.requests[name] <= 4
    assert len((await call(citations, services, NAMES[0], sources=name, limit=2000)).results) == 1200


async def test_a_shared_citation_is_found_far_beyond_the_limit(catalogues, call):
    papers = [*SEEDS, *(Paper(number, [1 + number % 2]) for number in range(100, 400)), Paper(400, [1, 2])]
    assert numbers(await call(citations, catalogues(papers), NAMES, sources="openalex", limit=1)) == [400]


async def test_stopping_at_the_depth_is_not_taken_for_the_end(catalogues, call, monkeypatch):
    monkeypatch.setattr(graph, "DEPTH", 100)
    papers = [SEEDS[0], *(Paper(number, [1], date(2000, 5, 1)) for number in range(100, 250))]
    report = await call(citations, catalogues(papers), NAMES[0], sources="semantic_scholar", since="2020")
    assert (report.status, report.outcomes[0].truncated) == ("failed", True)


async def test_no_citations_an_unknown_seed_and_a_failure_are_told_apart(catalogues, call):
    services = catalogues(PAPERS)
    assert (await call(citations, services, CITING[0].doi)).status == "empty"
    unknown = await call(citations, services, "10.5555/none")
    assert (unknown.status, unknown.lookups[0].status) == ("failed", "not_found")
    services.faults["openalex"] = lambda seen: Reply(status=503) if "cites" in seen.target else None
    partial = await call(citations, services, NAMES[0])
    assert (partial.status, partial.outcomes[0].status, len(partial.results)) == ("partial", "failed", 2)


async def test_withheld_references_are_not_an_empty_list(catalogues, call):
    services = catalogues(PAPERS)
    services.faults["semantic_scholar"] = lambda seen: {"data": None} if "references" in seen.path else None
    report = await call(references, services, NAMES[0], sources="semantic_scholar")
    assert report.status == "failed"
    assert "withholds" in report.outcomes[0].explanation


async def test_a_source_without_the_graph_is_refused(catalogues, call):
    with pytest.raises(UsageError, match="crossref cannot list citations; choose from openalex"):
        await call(citations, catalogues(), NAMES, sources="crossref")


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "route", "file", "count", "unmatched"),
    [
        ("semantic_scholar", "/references", "semantic_scholar/references.json", 54, 5),
        ("pubmed", "elink.fcgi", "pubmed/elink.xml", 0, 56),
        ("crossref", "000001", "crossref/work_corrected.json", 0, 70),
    ],
)
async def test_recorded_lists_of_references(catalogues, call, name, route, file, count, unmatched):
    services = catalogues(PAPERS)
    reply = SHARED / "recorded-extra" / file
    # Crossref is asked for the seed's own record first.
    first = [None] * (name == "crossref")
    services.faults[name] = lambda seen: (
        (first.pop() if first else reply) if seen.path.endswith(route) else None
    )
    [outcome] = (await call(references, services, NAMES[0], sources=name, limit=100)).outcomes
    assert (outcome.count, outcome.dropped, outcome.error) == (count, {"unmatched": unmatched}, None)


def test_the_commands_take_arguments_files_and_standard_input(catalogues, cli, tmp_path):
    config = catalogues(PAPERS).config()
    (seeds := tmp_path / "seeds.txt").write_text("\r\n".join(NAMES), encoding="utf-16")
    rows = list(csv.DictReader(cli("citations", seeds, "-f", "csv", config=config).stdout.splitlines()))
    assert [row["seeds"] for row in rows] == ["; ".join(NAMES), NAMES[1], NAMES[0]]
    assert f"2 seeds: {', '.join(NAMES)}" in cli("references", *NAMES, config=config).stdout

    done = cli("lookup", "-f", "jsonl", input=f"{NAMES[1]}\n10.5555/none\n1\n", config=config)
    assert [json.loads(line)["title"] for line in done.stdout.splitlines()] == [
        SEEDS[1].title,
        SEEDS[0].title,
    ]
    assert done.stderr == "Not found in crossref, openalex, semantic_scholar: doi:10.5555/none\n"
    assert done.returncode == 0
    done = cli("lookup", NAMES[0], "seeds.tx", config=config)
    assert (done.returncode, 'Not an identifier: "seeds.tx"' in done.stdout) == (1, True)
