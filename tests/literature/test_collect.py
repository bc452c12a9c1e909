import json
import os
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from sourcefold import AsyncClient, Error, UsageError
from sourcefold.adapters.arxiv import Arxiv
from sourcefold.adapters.pubmed import PubMed
from sourcefold.literature import harvester
from sourcefold.literature.collect import account, collect, collection
from sourcefold.source import Harvesting
from support.catalogues import Paper
from support.server import HANG, Reply
from support.shared import SHARED

PAPERS = [Paper(number) for number in range(1, 1101)]
USUAL = ["pubmed", "europepmc", "openalex", "arxiv", "semantic_scholar"]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(harvester, "_RETRY_WAITS", (0, 0))


def titles(report):
    return sorted(work.title for work in report.results)


def expected(papers):
    return sorted(paper.title for paper in papers)


def saved():
    return list(Path(os.environ["SOURCEFOLD_HOME"]).glob("collections/*.sqlite"))


async def test_every_source_is_read_to_the_end_merged_and_accounted_for(catalogues, call):
    services = catalogues(PAPERS[:600], semantic_scholar=PAPERS[50:], arxiv=PAPERS[:7])
    told = []
    report = await call(collect, services, "otters OR minks", progress=told.append)
    assert (titles(report), report.status, saved()) == (expected(PAPERS), "ok", [])
    assert [(each.total, each.retrieved) for each in told[0]] == [(n, 0) for n in (600, 600, 600, 7, 1050)]
    assert "$0.006: 6 of the 100 searches a day" in told[0][2].remarks
    sums = account(report)
    assert [(each.name, each.records, each.shortfall) for each in sums.inputs] == [
        (name, total, None) for name, total in zip(USUAL, (600, 600, 600, 7, 1050), strict=True)
    ]
    assert (sums.duplicates, sums.inputs[4].unique, sums.inputs[4].query) == (1757, 500, "otters | minks")


@pytest.mark.parametrize("dates", [{}, {"since": "2015-03-04", "until": "2025"}])
@pytest.mark.parametrize("adapter", [PubMed, Arxiv])
async def test_a_cap_is_passed_by_windows(catalogues, call, monkeypatch, adapter, dates):
    monkeypatch.setattr(adapter, "harvesting", Harvesting(cap=100))
    services = catalogues(PAPERS[:400])
    report = await call(collect, services, "otters", sources=adapter.info.name, **dates)
    wanted = [each for each in PAPERS[:400] if not dates or date(2015, 3, 4) <= each.day < date(2026, 1, 1)]
    assert (titles(report), report.status) == (expected(wanted), "ok")
    assert services.requests.total() > 4


async def test_a_day_with_more_than_the_cap_is_a_stated_shortfall(catalogues, call):
    services = catalogues(PAPERS[:3])
    capped = {"esearchresult": {"count": "10500", "idlist": ["1", "2", "3"]}}

    def one_crowded_day(seen):
        if "term" in seen.params:
            is_inside = seen.params.get("mindate", "") <= "2020/02/03" <= seen.params.get("maxdate", "9")
            return capped if is_inside else {"esearchresult": {"count": "0", "idlist": []}}
        return None

    services.faults["pubmed"] = one_crowded_day
    report = await call(collect, services, "otters", sources="pubmed")
    assert (report.status, saved()) == ("partial", [])
    assert account(report).inputs[0].shortfall == "10,497 of its 10,500 matches were not retrieved"


async def test_too_many_are_refused_after_only_counting(catalogues, call):
    services = catalogues(PAPERS)
    with pytest.raises(
        UsageError, match=r"2,200 matches \(pubmed 1,100, openalex 1,100\), and the most is 2,199"
    ):
        await call(collect, services, "otters", sources="pubmed,openalex", max=2199)
    assert (services.requests.total(), saved()) == (2, [])


async def test_a_spent_allowance_is_resumed_with_a_key_and_nothing_is_fetched_twice(catalogues, call):
    services = catalogues(PAPERS[:450])
    services.services["openalex"].searches_left = 3
    first = await call(collect, services, "otters", sources="openalex,pubmed", since="70y")
    assert (first.status, first.outcomes[0].count, first.outcomes[0].error.kind) == ("partial", 200, "quota")
    assert "250 of its 450 matches were not retrieved" in account(first).inputs[0].shortfall

    services.services["openalex"].searches_left = 100
    services.requests.clear()
    config = services.config(openalex={"api_key": "a-free-key"})
    second = await call(collect, services, "otters", sources="pubmed,openalex", since="70y", config=config)
    assert (titles(second), second.status, saved()) == (expected(PAPERS[:450]), "ok", [])
    assert services.requests == {"openalex": 3}


@pytest.mark.parametrize(("days", "is_resumed"), [(13, True), (15, False)])
async def test_a_collection_that_was_left_for_weeks_begins_again(catalogues, call, days, is_resumed):
    services = catalogues(PAPERS[:250])
    services.services["openalex"].searches_left = 3
    assert (await call(collect, services, "otters", sources="openalex")).status == "partial"
    os.utime(*saved(), (time.time() - days * 86400,) * 2)

    services.services["openalex"].searches_left = 100
    services.requests.clear()
    config = services.config(openalex={"api_key": "a-free-key"})
    report = await call(collect, services, "otters", sources="openalex", config=config)
    assert (titles(report), services.requests.total()) == (expected(PAPERS[:250]), 1 if is_resumed else 4)


async def test_a_passing_failure_is_tried_again_and_a_source_that_is_down_is_a_shortfall(catalogues, call):
    services = catalogues(PAPERS[:150])
    failures = [Reply(status=503)]
    services.faults["openalex"] = lambda seen: (
        failures.pop() if failures and "cursor=100" in seen.target else None
    )
    services.faults["pubmed"] = lambda seen: Reply(status=503)
    report = await call(collect, services, "otters", sources="openalex,pubmed")
    assert (report.status, [each.status for each in report.outcomes]) == ("partial", ["ok", "failed"])
    assert not failures
    assert "HTTP 503" in account(report).inputs[1].shortfall


async def test_a_record_that_pubmed_leaves_out_stops_no_other_and_is_fetched_by_the_next_run(
    catalogues, call
):
    services = catalogues(PAPERS)
    withheld = services.services["pubmed"].index.pop("7")
    first = await call(collect, services, "otters", sources="pubmed")
    assert (first.status, len(first.results)) == ("partial", len(PAPERS) - 1)
    services.services["pubmed"].index["7"] = withheld
    assert titles(await call(collect, services, "otters", sources="pubmed")) == expected(PAPERS)


async def test_cursors_that_go_round_in_a_circle_end_in_a_shortfall(catalogues, call):
    services = catalogues()
    services.faults["semantic_scholar"] = lambda seen: {
        "total": 5,
        "token": "a" if seen.params.get("token") == "b" else "b",
        "data": [{"paperId": "p", "title": "Otters"}],
    }
    report = await call(collect, services, "otters", sources="semantic_scholar")
    assert (report.status, services.requests.total()) == ("partial", 4)


@pytest.mark.parametrize("name", ["pubmed", "openalex", "semantic_scholar"])
async def test_what_a_service_cannot_express_is_checked_and_is_no_shortfall(catalogues, call, name):
    word = PAPERS[0].abstract[0]
    report = await call(collect, catalogues(PAPERS[:250]), f"abstract:{word}", sources=name)
    wanted = [each for each in PAPERS[:250] if word in each.abstract]
    assert (titles(report), report.status) == (expected(wanted), "ok")
    assert (
        account(report).inputs[0].shortfall == f"a check against the query removed {250 - len(wanted)} hits"
    )


async def test_a_pubmed_strategy_goes_only_to_pubmed_and_native_queries_to_their_sources(catalogues, call):
    report = await call(collect, catalogues(PAPERS[:3]), "otters[mh]", native={"arxiv": "cat:q-bio"})
    assert [(each.source, each.sent) for each in report.outcomes] == [
        ("pubmed", "otters[mh]"),
        ("arxiv", "cat:q-bio"),
    ]


async def test_semantic_scholar_gets_symbols_and_no_minus_before_a_group(catalogues, call):
    query = '(otter* OR "sea mink") AND non-native NOT seal NOT (kelp AND crab)'
    [outcome] = (await call(collect, catalogues(), query, sources="semantic_scholar", since="2020")).outcomes
    assert outcome.sent == '((otter* | "sea mink") + "non native") -seal & publicationDateOrYear=2020-01-01:'


async def test_saved_pages_are_for_one_run_and_one_format(catalogues, call):
    services = catalogues(PAPERS[:150])
    async with AsyncClient(services.config()) as client:
        with collection(client.engine, "otters", {}):
            for options in ({}, {"fresh": True}):
                with pytest.raises(Error, match="already running"):
                    await collect(client.engine, "otters", **options)
    services.faults["pubmed"] = lambda seen: Reply(status=400)
    await call(collect, services, "otters")
    [path] = saved()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="has format 2"):
        await call(collect, services, "otters")
    path.write_bytes(b"damaged" * 1000)
    with pytest.raises(Error, match="start again with --fresh"):
        await call(collect, services, "otters")
    assert len((await call(collect, services, "otters", fresh=True)).results) == 150


@pytest.mark.shared
async def test_the_recorded_bulk_search(catalogues, call):
    services, folder = catalogues(), SHARED / "recorded-extra/semantic_scholar"
    services.faults["semantic_scholar"] = lambda seen: (
        folder / f"bulk_{'last' if 'token' in seen.params else 'first'}_page.json"
    )
    [outcome] = (await call(collect, services, "kubernetes", sources="semantic_scholar")).outcomes
    # The middle one of the three pages was not recorded.
    assert (outcome.count, outcome.total, outcome.status) == (1674, 2674, "partial")


@pytest.mark.posix
def test_the_command_gets_everything_though_killed_three_times(catalogues, cli, tmp_path):
    services = catalogues(PAPERS[:900])
    output, sums = tmp_path / "all.jsonl", tmp_path / "account.json"
    options = ("--sources", "pubmed,openalex", "--output", output, "--account", sums)
    arguments = cli.arguments("collect", "otters", *options, config=services.config())
    for cursor, sign in (("200", signal.SIGKILL), ("400", signal.SIGINT), ("700", signal.SIGKILL)):
        reached = threading.Event()

        def hang(seen, cursor=cursor, reached=reached):
            return (reached.set() or HANG) if seen.params.get("cursor") == cursor else None

        services.faults["openalex"] = hang
        with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
            assert reached.wait(60)
            process.send_signal(sign)
        assert not output.exists()
    services.faults.clear()
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.returncode, saved()) == (0, [])
    assert "openalex: 900 matches; 700 retrieved earlier" in done.stderr
    assert sorted(json.loads(line)["title"] for line in output.read_text().splitlines()) == expected(
        PAPERS[:900]
    )
    assert json.loads(sums.read_text())["duplicates"] == 900
    # A count, nine pages, and the three that were cut off.
    assert services.requests["openalex"] == 13


def test_the_command_states_a_shortfall_and_a_dry_run_only_counts(catalogues, cli, tmp_path):
    services = catalogues(PAPERS[:150])
    asked = ("collect", "otters", "--sources", "openalex")
    assert cli(*asked, "--dry-run", config=services.config()).stdout.startswith(
        "openalex: 150 matches; fetching"
    )
    refused = cli(*asked, "-o", tmp_path / "matches.nbib", config=services.config())
    assert (refused.returncode, "cannot write a .nbib file" in refused.stderr) == (2, True)
    assert services.requests.total() == 1
    services.services["openalex"].searches_left = 2
    done = cli(*asked, "-f", "ris", "--account", tmp_path / "a.md", config=services.config())
    assert (done.returncode, done.stdout.count("ER  -")) == (1, 100)
    for text in (done.stderr, (tmp_path / "a.md").read_text()):
        assert "50 of its 150 matches were not retrieved" in text
