"""Each call that takes many inputs, against services that fail a third of their requests in every way.

None may raise, and none may take a fault for an answer.
"""

import random

import pytest

from sourcefold import Client
from support.catalogues import NAMES, Catalogues, Paper
from support.faults import FAULTS
from support.reading import SENTENCE, article
from support.server import Reply
from support.upstreams import answer, loopback_config

PAPERS = [Paper(number, cites=[number - 1] * (number > 1)) for number in range(1, 251)]
ROUNDS = range(5)
PATIENCE = {"timeout": 0.5}


@pytest.fixture
def fault():
    dice = random.Random(0)
    return lambda seen: dice.choice(FAULTS) if dice.random() < 1 / 3 else None


def unforgiving(config):
    """The circuits close again at once, or they would spare us most of the faults."""
    return Client({**config, "circuit": {"open_for": 0}, "max_response_bytes": 2**20, "cache": False})


@pytest.fixture
def client(server, fault, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCEFOLD_HOME", str(tmp_path))
    services = Catalogues(server, PAPERS)
    services.faults = dict.fromkeys(NAMES, fault)
    server.route("/loop", Reply(status=302, headers={"Location": "/loop"}))
    with unforgiving(services.config()) as client:
        yield client


def test_a_work_that_exists_is_never_called_missing(client):
    dois, options = [each.doi for each in PAPERS], {"sources": ["crossref"], **PATIENCE}
    statuses = {each.status for _ in ROUNDS for each in client.lookup(dois, **options).lookups}
    verdicts = {each.verdict for _ in ROUNDS for each in client.audit(dois, **options).references}
    assert "unchecked" in statuses <= {"found", "unchecked"}
    assert "unchecked" in verdicts <= {"confirmed", "unchecked"}


@pytest.mark.parametrize("call", ["references", "citations", "collect"])
def test_a_report_that_lacks_a_work_says_so(client, call):
    asked, count = ("otters", len(PAPERS)) if call == "collect" else ([PAPERS[5].doi, PAPERS[9].doi], 2)
    reports = [getattr(client, call)(asked, sources=["openalex"], **PATIENCE) for _ in ROUNDS]
    short = [report for report in reports if len(report.results) < count]
    assert short
    assert all(report.status in ("partial", "failed") and report.outcomes[0].error for report in short)


def test_each_page_and_each_search_of_a_batch_fails_alone(server, fault):
    server.route("/loop", Reply(status=302, headers={"Location": "/loop"}))
    server.route("/arxiv", lambda seen: fault(seen) or answer("arxiv"))
    # A 429 or a 503 pauses the host, which all these pages share.
    replies = [
        reply for each in FAULTS if each.status < 400 and not each.delay for reply in (each, article())
    ]
    urls = [server.route(f"/{number}", reply) for number, reply in enumerate(replies)]
    with unforgiving(loopback_config(server.url, read={"allow_private": True})) as client:
        reports = client.search_many(
            [f"otters OR {number}" for number in range(20)], sources=["arxiv"], **PATIENCE
        )
        pages = client.read_many(urls, timeout=30)
    assert {report.status for report in reports} == {"ok", "failed"}
    assert all(page.error or "é" in page.text for page in pages[::2])
    assert all(SENTENCE in page.text for page in pages[1::2])
