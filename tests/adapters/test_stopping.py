"""What adapters say of the matches that they did not look at."""

import json
from pathlib import Path

import pytest

from sourcefold import adapters
from sourcefold.testing import make_query, replay
from support.upstreams import FORMS, pages
from support.vendors import configured

SAMPLES = Path(__file__).parent / "samples"


def ask(name, replies, text="otters", **query):
    source = configured(adapters.load(name), endpoint="https://api.example/search")
    bodies = [each if isinstance(each, str) else json.dumps(each) for each in replies]
    done = replay(source, make_query(text, **{"page_size": min(20, source.info.page_size), **query}), bodies)
    assert done.failure is None
    return done.delivery


def links(found, key="url", **fields):
    return [{key: each["url"], "title": each["title"], **fields} for each in found]


def result_page(opening, item, closing):
    return lambda found: opening + "".join(item.format(**each) for each in found) + closing


ENGINES = {
    **{name: FORMS[name] for name in ("anysearch", "bing", "keenable", "searxng", "tavily")},
    "aliyun_iqs": lambda found: {"pageItems": links(found, "link")},
    "bocha": lambda found: {"code": 200, "data": {"webPages": {"value": links(found)}}},
    "brave_api": lambda found: {
        "type": "search",
        "query": {"more_results_available": len(found) > 9},
        "web": {"results": links(found)},
    },
    "duckduckgo": result_page(
        '<div id="links">', '<div class="web-result"><a class="result__a" href="{url}">{title}</a></div>', ""
    ),
    "exa": lambda found: {"results": links(found)},
    "firecrawl": lambda found: {"success": True, "data": {"web": links(found)}},
    "serper": lambda found: {"organic": links(found, "link")},
    "tencent_wsa": lambda found: {"Response": {"Pages": [*map(json.dumps, links(found))]}},
    "tinyfish": lambda found: {"results": links(found)},
    "youcom": lambda found: {"results": {"web": links(found)}},
}


@pytest.mark.parametrize("name", ENGINES)
def test_a_full_page_that_a_filter_empties_is_truncated_and_an_unfiltered_one_is_not(name):
    reply = ENGINES[name](pages("site", 20))
    filtered = ask(name, [reply], sites=("example.org/otters",))
    assert (filtered.truncated, filtered.transient) == (True, False)
    assert "first 20 results, of which none passed" in filtered.notes[-1]
    assert not ask(name, [reply]).truncated


@pytest.mark.parametrize("name", sorted(ENGINES.keys() - {"serper"}))
def test_a_short_page_is_all_that_there_is(name):
    assert not ask(name, [ENGINES[name](pages("site", 3))] * 2, sites=("example.org/otters",)).truncated


@pytest.mark.parametrize("name", ["anysearch", "bing", "duckduckgo", "tavily"])
def test_a_service_with_one_page_is_not_truncated_by_a_large_limit(name):
    assert not ask(name, [ENGINES[name](pages("site", 20))], limit=50).truncated


@pytest.mark.parametrize("name", ["brave_api", "searxng", "serper", "tinyfish"])
def test_the_last_page_that_can_be_asked_for_truncates(name):
    delivery = ask(name, [ENGINES[name](pages(f"p{n}-", 10)) for n in range(11)], limit=500)
    assert delivery.truncated
    assert f"first {len(delivery.hits)} results; more may match" in delivery.notes[-1]


def test_a_stray_from_a_filter_that_the_service_applied_is_no_truncation():
    found = [*pages("site", 9), {"title": "Otters", "url": "https://stray.example/"}]
    assert not ask("exa", [ENGINES["exa"](found)], page_size=10, exclude_sites=("stray.example",)).truncated


def repositories(page, total=5000, **fields):
    names = [f"owner{page}-{n}/otters" for n in range(20)]
    items = [{"full_name": name, "html_url": f"https://github.com/{name}"} for name in names]
    return {"total_count": total, "items": items, **fields}


@pytest.mark.parametrize(("total", "truncated"), [(5000, True), (60, False)])
def test_an_exclusion_that_removes_every_page_truncates_unless_the_pages_were_all(total, truncated):
    delivery = ask("github", [repositories(n, total) for n in range(3)], "owner -otters")
    assert (delivery.hits, delivery.truncated, delivery.total) == ((), truncated, total)


@pytest.mark.parametrize(("site", "truncated"), [("github.com/psf", True), ("python.org", False)])
def test_a_catalogue_on_another_site_has_no_more_to_give(site, truncated):
    assert ask("github", [repositories(0)], sites=(site,)).truncated == truncated


@pytest.mark.parametrize(
    ("name", "counts", "total"),
    [
        ("hackernews", {"nbHits": 1834}, 1834),
        ("hackernews", {}, None),
        ("wikipedia", {"query": {"search": [{"title": "Otter"}], "searchinfo": {"totalhits": 1834}}}, 1834),
        ("youtube", {"pageInfo": {"totalResults": 1834}}, 1834),
        ("youtube", {"pageInfo": {"totalResults": 1_000_000}}, None),
        ("searxng", {"number_of_results": 1834}, 1834),
        ("searxng", {"number_of_results": 0}, None),
        ("tinyfish", {"total_results": 10}, None),
    ],
)
def test_a_total_is_passed_on_if_it_counts_matches(name, counts, total):
    reply = json.loads((SAMPLES / f"{name}.json").read_text("utf-8")) | counts
    assert ask(name, [reply], limit=1).total == total


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("github", {"incomplete_results": True}),
        ("hackernews", {"timeoutHits": True}),
        ("searxng", {"unresponsive_engines": [["bing", "timeout"]]}),
        ("wikipedia", {"warnings": {"search": {"*": "The search timed out."}}}),
    ],
)
def test_an_answer_that_the_service_calls_incomplete_is_not_cached(cli, server, name, flag):
    whole = json.loads((SAMPLES / f"{name}.json").read_text("utf-8")) | {"unresponsive_engines": []}
    endpoint = server.route("/", whole | flag, whole)
    outcomes = [cli.ask(name, endpoint, "tides", "--limit", 1)[1] for _ in range(3)]
    assert [(each["status"], each["cached"]) for each in outcomes] == [
        ("partial", False),
        ("ok", False),
        ("ok", True),
    ]


def test_an_estimated_count_is_no_incomplete_answer():
    assert not ask("hackernews", [{"hits": [], "exhaustiveNbHits": False, "exhaustiveTypo": False}]).truncated
