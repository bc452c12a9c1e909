import json
from datetime import UTC, date, datetime, timedelta

import pytest

from sourcefold import AsyncClient, UsageError
from sourcefold.watch import AsyncWatches, citing
from support.catalogues import Catalogues, Paper
from support.server import Reply

TODAY = datetime.now(UTC).date()
SEED = Paper(1)
OLD, RECENT = Paper(2, [1], date(2015, 5, 1)), Paper(3, [1], TODAY - timedelta(days=2))
LATE, UNRELATED = Paper(4, [1], date(2016, 5, 1)), Paper(5, [], TODAY)


@pytest.fixture
def services(server):
    return Catalogues(server, [SEED, OLD, RECENT])


@pytest.fixture
async def watches(services):
    async with AsyncClient(services.config()) as client:
        yield AsyncWatches(client)


async def delivered(watches):
    async with watches.run() as digest:
        await watches.acknowledge(digest)
    [part] = digest.watches
    return part.status, [item.work.title for item in part.items]


async def test_each_new_citation_comes_once_even_if_it_is_indexed_late(services, watches):
    await watches.add("mine", cites=SEED.doi)
    assert await delivered(watches) == ("ok", [RECENT.title])
    assert await delivered(watches) == ("empty", [])
    services.services["openalex"].papers += [LATE, UNRELATED]
    assert await delivered(watches) == ("ok", [LATE.title])
    services.services["europepmc"].papers += [LATE]
    assert await delivered(watches) == ("empty", [])


async def test_a_source_that_was_down_at_first_brings_no_old_citations(services, watches):
    await watches.add("mine", cites=SEED.pmid, sources="openalex")
    services.faults["openalex"] = lambda seen: Reply(status=400)
    assert await delivered(watches) == ("failed", [])
    services.faults.clear()
    assert await delivered(watches) == ("ok", [RECENT.title])


async def test_a_query_narrows_the_citations(watches):
    await watches.add("mine", OLD.title.split()[0], cites=SEED.doi, since="2010")
    assert await delivered(watches) == ("ok", [OLD.title])


async def test_of_a_much_cited_work_only_recent_citations_are_read(server, watches, monkeypatch):
    monkeypatch.setattr(citing, "_MOST_READ_WHOLE", 1)
    await watches.add("mine", cites=SEED.doi)
    assert await delivered(watches) == ("ok", [RECENT.title])
    asked = [
        each.target
        for each in server.requests
        if "cit" in each.path or "CITES" in each.target or "cites:" in each.target
    ]
    assert len(asked) == 2
    assert all("from_publication_date" in each or "FIRST_PDATE" in each for each in asked)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cites": [SEED.doi, "otters"]}, "'otters' is not an identifier"),
        ({"cites": SEED.doi, "sources": "arxiv"}, "arxiv cannot list citations"),
        ({"cites": SEED.doi, "kinds": "news"}, "takes no kinds"),
    ],
)
async def test_a_watch_that_cannot_work_is_refused(watches, options, message):
    with pytest.raises(UsageError, match=message):
        await watches.add("mine", **options)


def test_the_command_writes_for_reference_managers(services, cli, tmp_path):
    def watch(*arguments):
        done = cli("watch", *arguments, config=services.config())
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("mine", "again"):
        watch("add", name, "--cites", f"https://doi.org/{SEED.doi}")
    assert f"    --since 7d --cites doi:{SEED.doi}\n" in watch("list")
    watch("run", "--output", tmp_path / "new.ris")
    assert (tmp_path / "new.ris").read_text().count(f"DO  - {RECENT.doi}") == 1
    assert watch("history", "-f", "bibtex").startswith("@article{")
    assert [each["DOI"] for each in json.loads(watch("history", "-f", "csl"))] == [RECENT.doi]
