import json

import pytest

from sourcefold.adapters.semantic_scholar import SemanticScholar
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.server import Reply
from support.shared import RECORDED

PAPER = {
    "paperId": "p1",
    "externalIds": {"DOI": "10.5555/ABC", "ArXiv": "2101.00001", "PubMedCentral": "12", "CorpusId": 5},
    "title": "Non-invasive imaging",
    "abstract": None,
    "authors": [{"authorId": None, "name": "A. Author"}],
    "year": 2021,
    "publicationDate": None,
    "venue": "Examples",
    "journal": {"name": "Proceedings of Examples", "volume": "3", "pages": "\n  10 - 19\n"},
    "publicationTypes": ["Book", "JournalArticle", "Conference"],
    "citationCount": 4,
    "openAccessPdf": {"url": ""},
}


def reply(*papers, total=None):
    return json.dumps({"total": total or len(papers), "offset": 0, **({"data": papers} if papers else {})})


def test_sends_plain_words_without_hyphens():
    query = make_query('what is non-invasive "deep imaging"? -mice', since="2020-02-03")
    [request] = replay(SemanticScholar(api_key="SECRET"), query, [reply()]).requests
    assert request.params["query"] == "non invasive deep imaging"
    assert (request.params["publicationDateOrYear"], request.headers) == (
        "2020-02-03:",
        {"x-api-key": "SECRET"},
    )


def test_reads_a_paper():
    [hit] = replay(SemanticScholar(), "imaging", [reply(PAPER)]).hits
    assert hit.ids == {"doi": "10.5555/abc", "arxiv": "2101.00001", "pmcid": "PMC12"}
    assert (hit.url, hit.published, hit.type) == ("https://doi.org/10.5555/abc", "2021", "conference")
    assert (hit.venue, hit.volume, hit.pages, hit.citations) == ("Proceedings of Examples", "3", "10-19", 4)
    assert (hit.open_access_url, hit.retracted) == (None, None)


def test_a_paper_that_is_only_on_arxiv_is_a_preprint():
    paper = {
        **PAPER,
        "externalIds": {"ArXiv": "2101.00001"},
        "venue": "arXiv.org",
        "journal": {"name": "ArXiv", "volume": "abs/2101.00001"},
    }
    [hit] = replay(SemanticScholar(), "imaging", [reply(paper)]).hits
    assert (hit.url, hit.type, hit.volume) == ("https://arxiv.org/abs/2101.00001", "preprint", None)


@pytest.mark.parametrize(
    ("text", "count"), [('"invasive imaging"', 1), ('"imaging invasive"', 0), ("imaging -invasive", 0)]
)
def test_phrases_and_exclusions_hold(text, count):
    assert len(replay(SemanticScholar(), text, [reply(PAPER)]).hits) == count


def test_offset_and_limit_add_up_to_less_than_a_thousand():
    def page(offset):
        papers = ({"paperId": f"p{offset + at}", "title": "Mice" if at % 2 else "Rats"} for at in range(90))
        return reply(*papers, total=5000)

    query = make_query("rodents -rats", page_size=90, limit=1000)
    run = replay(SemanticScholar(), query, map(page, range(0, 2000, 90)))
    assert (run.requests[-1].params["offset"], run.requests[-1].params["limit"]) == ("990", "9")
    assert (run.delivery.truncated, run.delivery.transient) == (True, False)


@pytest.mark.parametrize(
    ("text", "name"), [("10.5555/abc", "DOI:10.5555/abc"), ("2101.00001v2", "ARXIV:2101.00001")]
)
def test_looks_up_an_identifier(text, name):
    run = replay(SemanticScholar(), text, [json.dumps(PAPER)])
    assert (run.requests[0].url, len(run.hits)) == (
        f"https://api.semanticscholar.org/graph/v1/paper/{name}",
        1,
    )
    missing = replay(SemanticScholar(), text, [Response(body=b'{"error": "not found"}', status=404)])
    assert (missing.hits, missing.failure) == ([], None)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "status", "count", "error"),
    [
        ("search_full_fields.json", 200, 50, None),
        ("search_title_only.json", 200, 100, None),
        ("empty.json", 200, 0, None),
        ("error_400_fields.json", 400, 0, "invalid_request"),
        ("error_429.json", 429, 0, "rate_limited"),
    ],
)
def test_recorded_bodies(cli, server, file, status, count, error):
    endpoint = server.route("/paper/search", Reply(RECORDED / "semantic_scholar" / file, status))
    results, outcome = cli.ask("semantic_scholar", endpoint, "learning", "--limit", 100)
    assert (outcome["count"], (outcome["error"] or {}).get("kind")) == (count, error)
    assert sum(len(work["hits"]) for work in results) == count
