import json
import random

import pytest

from sourcefold import Report, UsageError
from sourcefold.evidence.receipts import mismatches
from sourcefold.literature.identifiers import read_identifiers
from sourcefold.literature.lookup import find_reference, lookup
from support.catalogues import NAMES, Paper
from support.server import Reply
from support.shared import SHARED
from support.upstreams import loopback_config

PAPERS = [Paper(number) for number in range(1, 9)]
DOWN = Reply(status=503)


async def test_a_thousand_dois_keep_their_order_and_take_at_most_25_requests(catalogues, call):
    papers = [Paper(number) for number in range(1, 1001)]
    random.Random(1).shuffle(papers)
    services = catalogues(papers[:900], crossref=papers[:700])
    report = await call(lookup, services, [paper.doi for paper in papers])
    assert [work.ids["doi"] for work in report.results] == [paper.doi for paper in papers[:900]]
    assert [each.work for each in report.lookups[:900]] == [work.id for work in report.results]
    assert {(each.status, each.looked) for each in report.lookups[900:]} == {
        ("not_found", ("crossref", "openalex", "semantic_scholar"))
    }
    assert report.status == "ok"
    assert services.requests.total() <= 25


@pytest.mark.parametrize("name", NAMES)
async def test_each_source_answers_a_batch_and_a_single_identifier(catalogues, call, name):
    services = catalogues(PAPERS[:3])
    ids = [paper.arxiv if name == "arxiv" else paper.doi for paper in PAPERS[3::-1]]
    report = await call(lookup, services, ids, sources=name)
    assert [each.status for each in report.lookups] == ["not_found", "found", "found", "found"]
    assert [work.title for work in report.results] == [paper.title for paper in PAPERS[2::-1]]
    assert services.requests.keys() == {name}
    assert (await call(lookup, services, ids[0], sources=name)).status == "empty"
    assert (await call(lookup, services, ids[1], sources=name)).status == "ok"


@pytest.mark.parametrize("name", ["crossref", "openalex"])
async def test_a_doi_with_a_comma_is_found_in_a_batch(catalogues, call, name):
    papers = [Paper(number) for number in (1, 2, 3)]
    papers[1].doi = "10.5555/0016-7606(1999)111,1"
    report = await call(lookup, catalogues(papers), [paper.doi for paper in papers], sources=name)
    assert [work.ids["doi"] for work in report.results] == [paper.doi for paper in papers]


async def test_every_kind_of_identifier_and_link_goes_to_its_registry(catalogues, call):
    a, b, c, d, *_ = PAPERS
    ids = [f"https://arxiv.org/pdf/{a.arxiv}v2", b.pmid, f"PMC{c.pmid}", f"https://doi.org/{d.doi.upper()}"]
    report = await call(lookup, catalogues(PAPERS), [*ids, b.doi, "no such thing"])
    assert [(work.title, work.sources) for work in report.results] == [
        (a.title, ("arxiv",)),
        (b.title, ("crossref", "pubmed")),
        (c.title, ("europepmc",)),
        (d.title, ("crossref",)),
    ]
    assert report.lookups[1].work == report.lookups[4].work
    assert (report.lookups[5].status, report.status) == ("invalid", "partial")
    assert Report.from_json(report.to_json()) == report
    assert mismatches(json.loads(report.to_json())) == []


async def test_a_source_that_is_down_leaves_an_identifier_unchecked_and_not_missing(catalogues, call):
    services = catalogues(PAPERS[:1])
    services.faults["crossref"] = lambda seen: DOWN
    report = await call(lookup, services, [paper.doi for paper in PAPERS[:2]])
    assert [(each.status, each.failed) for each in report.lookups] == [
        ("found", ("crossref",)),
        ("unchecked", ("crossref",)),
    ]
    assert report.status == "partial"


async def test_a_source_that_is_down_is_not_asked_for_each_batch(catalogues, call):
    services = catalogues()
    services.faults = dict.fromkeys(NAMES, lambda seen: DOWN)
    report = await call(lookup, services, [f"10.5555/{number}" for number in range(600)])
    assert {each.status for each in report.lookups} == {"unchecked"}
    assert (report.status, services.requests.total()) == ("failed", 3)


async def test_ask_all_merges_the_records_and_a_repeat_comes_from_the_cache(catalogues, call):
    services = catalogues(PAPERS)
    for _ in range(2):
        report = await call(lookup, services, [paper.doi for paper in PAPERS], ask_all=True)
        assert {work.sources for work in report.results} == {("crossref", "openalex", "semantic_scholar")}
        assert services.requests.total() == 3


async def test_max_results_does_not_hide_a_work(catalogues, call):
    services = catalogues(PAPERS)
    config = services.config(crossref={"max_results": 2})
    report = await call(lookup, services, [paper.doi for paper in PAPERS], sources="crossref", config=config)
    assert len(report.results) == len(PAPERS)


@pytest.mark.parametrize(
    ("ids", "options", "message"),
    [
        ("", {}, "give a DOI"),
        ("otters", {}, "'otters' is not a DOI"),
        ("10.5555/1", {"sources": "tavily"}, "tavily cannot look works up"),
        ("10.5555/1", {"limit": 3}, "unknown argument 'limit'"),
        (map(str, range(1, 10**9)), {}, "more than 50,000"),
    ],
)
async def test_bad_arguments_are_refused_before_any_request(catalogues, call, ids, options, message):
    services = catalogues()
    with pytest.raises(UsageError, match=message):
        await call(lookup, services, ids, **options)
    assert not services.requests


def test_a_list_is_read_as_people_save_it():
    text = (
        '\ufeff"DOI"\r\n# mine\r\n\r\n"10.5555/A(1)",\r\n'
        "- doi: 10.5555/b.\r\n12, 13\r\nPMID: 14\r\n2401.00001"
    )
    assert [each.name for each in read_identifiers(text)] == [
        *("doi:10.5555/a(1)", "doi:10.5555/b", "pmid:12", "pmid:13", "pmid:14", "arxiv:2401.00001")
    ]


@pytest.mark.parametrize(
    "text", ['"20,516,115"', "20516115.0", "20 516 115", "２０５１６１１５", "```\n20516115\n```"]
)
def test_a_pmid_survives_a_spreadsheet(text):
    assert [each.name for each in read_identifiers(f"{text}\n#N/A")] == ["pmid:20516115", "#N/A"]


def test_a_reference_list_gives_each_records_identifier(catalogues, cli, tmp_path):
    (path := tmp_path / "list.csv").write_text(f"Title,DOI,PMID\nA,{PAPERS[1].doi},2\nB,,1\nNo id,,\n")
    report = json.loads(cli("lookup", path, "-f", "json", config=catalogues(PAPERS).config()).stdout)
    assert [work["title"] for work in report["results"]] == [PAPERS[1].title, PAPERS[0].title]
    assert (report["lookups"][2]["status"], report["lookups"][2]["id"][-5:]) == ("invalid", "No id")


@pytest.mark.shared
async def test_crossref_gives_a_works_notices(server, call):
    server.route("*", SHARED / "recorded-extra/crossref/work_retracted.json")
    report = await call(lookup, None, "10.1016/s0140-6736(97)11096-0", config=loopback_config(server.url))
    [work] = report.results
    assert work.retracted
    assert [(each.type, each.doi, each.date) for each in work.notices] == [
        ("correction", "10.1016/s0140-6736(04)15715-2", "2004-03-06"),
        ("retraction", "10.1016/s0140-6736(10)60175-4", "2010-02-06"),
    ]


@pytest.mark.shared
async def test_a_whole_reference_goes_to_crossref_as_it_is(server, call):
    server.route("*", SHARED / "recorded-extra/crossref/bibliographic_no_such_work.json")
    text = 'Smith, J. (2019). Walking AND "depression: NOT a cohort study. J Affect Disord, 245(1, 112-118.'
    report = await call(find_reference, None, text, config=loopback_config(server.url))
    [request] = server.requests
    assert (request.path, request.params["query.bibliographic"]) == ("/crossref", text)
    assert [work.hits[0].rank for work in report.results] == [1, 2, 3, 4, 5]
