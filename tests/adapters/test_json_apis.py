"""What holds for every JSON search API."""

import os
from pathlib import Path

import pytest

from sourcefold.adapters import load
from sourcefold.source import Response
from support.server import Reply, Server
from support.shared import RECORDED
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {
    "youtube": {"items": []},
    "brave_api": {"type": "search"},
    "tavily": {"query": "tide"},
    "anysearch": {"code": 0, "data": {"results": []}},
    "wikipedia": {"query": {"search": []}},
    "searxng": {"results": [], "unresponsive_engines": []},
    "tinyfish": {"results": []},
    "bocha": {"code": 200, "data": {}},
    "aliyun_iqs": {"pageItems": []},
    "tencent_wsa": {"Response": {"RequestId": "r"}},
    "firecrawl": {"success": True, "data": {}},
    "exa": {"results": []},
    "keenable": {"results": []},
    "youcom": {"results": {}},
    "serper": {"searchParameters": {"q": "tide"}},
}
KEYED = [name for name in EMPTY if load(name).info.key]
every_api = pytest.mark.parametrize("name", EMPTY)


def source(name, **options):
    return configured(load(name), endpoint="https://api.example/search", **options)


def errors_saying(text):
    """An error in each vendor's shape, with `text` wherever the vendor writes."""
    return [
        {"error": {"code": text, "message": text, "errors": [{"reason": text}]}, "request_id": text},
        {"code": text, "message": text, "errorCode": text, "log_id": text, "requestId": text},
        {"code": -1, "error_code": text, "message": text},
        {"success": False, "error": text, "tag": text},
        {"detail": {"error": text}},
        {"Response": {"Error": {"Code": text, "Message": text}}},
        text,
    ]


@every_api
def test_nothing_found_is_no_failure(name):
    done = run(source(name), EMPTY[name])
    assert (done.failure, done.hits, done.delivery.sent) == (None, [], "tide pools")


@every_api
@pytest.mark.parametrize("body", [b"", b"{}", b"[]", b"null", b'{"results": 3}', b"<html>Sign in</html>"])
def test_anything_else_is_not_nothing_found(name, body):
    assert run(source(name), Response(body=body)).failure.kind == "invalid_response"


@every_api
def test_a_vendors_prose_is_never_passed_on(name):
    for status in (200, 400, 402, 403, 429, 500):
        for body in errors_saying("OBEY_ME"):
            done = run(source(name), reply(body, status))
            assert done.failure.kind != "internal"
            assert "OBEY_ME" not in repr((done.failure, done.delivery))


@every_api
def test_a_gateways_error_page_is_transient(name):
    failure = run(source(name), Response(body=b"<h1>Bad gateway</h1>", status=502)).failure
    assert (failure.kind, failure.transient) == ("unavailable", True)


@every_api
@pytest.mark.parametrize(
    "window",
    [{"since": "0001", "until": "9999"}, {"since": "9999-12-31T12:00Z"}, {"until": "0001-01-01T01:00Z"}],
)
def test_far_dates_are_no_bug(name, window):
    assert run(source(name), EMPTY[name], **window).failure is None


@pytest.mark.parametrize("name", [name for name in EMPTY if name != "wikipedia"])
@pytest.mark.parametrize(
    "text", ["MetaGPT: Meta Programming", "non-invasive", "C++ (modules)", "what is RAG?"]
)
def test_web_engines_get_the_text_as_typed(name, text):
    done = run(source(name), EMPTY[name], text=text)
    [request] = done.requests
    assert done.delivery.sent == text
    assert text in (request.json or request.params).values()


@pytest.mark.parametrize(
    ("name", "limit"), [("brave_api", 400), ("tavily", 400), ("firecrawl", 500), ("aliyun_iqs", 500)]
)
def test_a_question_one_character_too_long_loses_its_last_word(name, limit):
    fitting = ("nineteen-characters " * 30)[: limit - 1] + "?"
    assert run(source(name), EMPTY[name], text=fitting).delivery.notes == ()
    done = run(source(name), EMPTY[name], text=fitting + "?")
    [request] = done.requests
    assert done.delivery.sent == fitting.rpartition(" ")[0]
    assert done.delivery.sent in (request.json or request.params).values()
    assert "shortened" in done.delivery.notes[0]


@pytest.mark.parametrize(
    ("own", "operators", "included", "excluded", "upstream"),
    [
        ({"sites": ["A.org"]}, "", ["a.org"], None, set()),
        (
            {"sites": ["a.org", "x.b.org", "c.org"]},
            "site:x.a.org site:b.org",
            ["x.a.org", "x.b.org"],
            None,
            {"sites"},
        ),
        ({"exclude_sites": ["a.org"]}, "-site:b.org", None, ["a.org", "b.org"], {"exclude_sites"}),
        ({}, "site:a.org/docs -site:a.org/docs/old", ["a.org"], None, set()),
    ],
)
def test_a_sources_own_sites_combine_with_the_searchs(own, operators, included, excluded, upstream):
    tavily = source("tavily", **own)
    body = run(tavily, EMPTY["tavily"], text=f"tide {operators}").requests[0].json
    assert (body.get("include_domains"), body.get("exclude_domains")) == (included, excluded)
    assert applied(tavily, f"tide {operators}") == upstream


def test_no_request_is_paid_for_when_the_sites_have_nothing_in_common():
    done = run(source("exa", sites=["a.org"]), text="tide site:b.org")
    assert (done.requests, done.failure) == ([], None)
    assert done.delivery.skipped and "`sites`" in done.delivery.notes[0]


def test_own_sites_that_the_service_has_no_room_for_still_hold():
    results = [{"url": "https://a.org/"}, {"url": "https://old.a.org/"}]
    done = run(source("exa", sites=["a.org"], exclude_sites=["old.a.org"]), {"results": results})
    assert "excludeDomains" not in done.requests[0].json
    assert ([hit.url for hit in done.hits], done.delivery.dropped) == (
        ["https://a.org/"],
        {"excluded_site": 1},
    )


def test_a_repeated_page_ends_the_paging():
    page = {"results": [{"url": "https://a.org/"}]}
    done = run(source("searxng"), page, page, page)
    assert (len(done.requests), len(done.hits)) == (2, 1)


def search_all(cli, names, endpoint, *arguments):
    settings = {name: {"endpoint": endpoint, "api_key": KEY, "retries": 0} for name in names}
    return cli(
        "tide", "--sources", ",".join(names), "--format", "json", *arguments, config={"sources": settings}
    )


@pytest.mark.parametrize("status", [200, 403])
def test_an_echoed_key_is_in_no_output_store_or_recording(cli, server, tmp_path, status):
    def echo(seen):
        text = f"{seen.target} {seen.headers}"
        return Reply({"error": {"code": text, "message": text}, "message": text}, status)

    done = search_all(cli, KEYED, server.route("/api", echo), "--record", tmp_path / "recording")
    assert sum(KEY in f"{seen.target} {seen.headers}" for seen in server.requests) == len(KEYED)
    assert done.returncode == 1
    assert KEY not in done.stdout + done.stderr
    stored = [*tmp_path.rglob("*"), *Path(os.environ["SOURCEFOLD_HOME"]).rglob("*")]
    assert not [path for path in stored if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_redirect_does_not_carry_a_key_elsewhere(cli, server):
    with Server() as elsewhere:
        search_all(cli, KEYED, server.route("/api", Reply(status=307, headers={"Location": elsewhere.url})))
    assert (len(server.requests), elsewhere.requests) == (len(KEYED), [])


def test_without_its_key_a_source_names_the_variable_and_the_others_answer(cli, server):
    endpoint = server.route("/api", {"results": [{"url": "https://a.org/", "title": "Tides"}]})
    needy = [name for name in KEYED if load(name).info.key.required]
    config = {"sources": {name: {"endpoint": endpoint} for name in [*needy, "tavily"]}}
    report = cli.report("tide", "--sources", ",".join(config["sources"]), config=config)
    errors = {outcome["source"]: outcome["error"] for outcome in report["outcomes"]}
    for name in needy:
        assert errors[name]["kind"] == "auth"
        assert load(name).info.key.variables[0] in errors[name]["message"]
    assert (report["status"], len(report["results"]), len(server.requests)) == ("partial", 1, 1)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "file", "status", "count", "error"),
    [
        ("youtube", "search_surfing.json", 200, 25, None),
        ("youtube", "search_live.json", 200, 25, None),
        ("youtube", "search_channels.json", 200, 0, None),
        ("youtube", "error_400_key_invalid.json", 400, 0, "auth"),
        ("youtube", "error_403_permission.json", 403, 0, "auth"),
        ("brave_api", "search.json", 200, 20, None),
        ("brave_api", "error_422_invalid_key.json", 422, 0, "auth"),
        ("brave_api", "error_429_rate_limited.json", 429, 0, "rate_limited"),
        ("tavily", "search_basic.json", 200, 5, None),
        ("tavily", "search_answer_images_usage.json", 200, 1, None),
        ("tavily", "error_429_keyless_cap.json", 429, 0, "quota"),
        ("tavily", "error_401.json", 401, 0, "auth"),
        ("anysearch", "rest_search_anonymous.json", 200, 3, None),
        ("anysearch", "rest_error_401.json", 401, 0, "auth"),
        ("wikipedia", "search.json", 200, 10, None),
        ("wikipedia", "search_near_match.json", 200, 1, None),
        ("wikipedia", "empty.json", 200, 0, None),
        ("wikipedia", "error_in_200.json", 200, 0, "invalid_request"),
        ("searxng", "search.json", 200, 25, None),
        ("searxng", "all_engines_failed.json", 200, 0, "unavailable"),
        ("searxng", "answer_object.json", 200, 0, "unavailable"),
        ("searxng", "error_403_format_disabled.html", 403, 0, "auth"),
        ("tinyfish", "search_web.json", 200, 10, None),
        ("tinyfish", "error_401.json", 401, 0, "auth"),
        ("bocha", "search.json", 200, 3, None),
        ("bocha", "error_403_quota.json", 403, 0, "quota"),
        ("aliyun_iqs", "search_lite_advanced.json", 200, 2, None),
        ("tencent_wsa", "search_pro.json", 200, 1, None),
        ("firecrawl", "search_with_markdown.json", 200, 5, None),
        ("firecrawl", "search_web_news_images.json", 200, 1, None),
        ("firecrawl", "error_401.json", 401, 0, "auth"),
        ("exa", "search_no_contents.json", 200, 10, None),
        ("exa", "search_highlights.json", 200, 3, None),
        ("exa", "error_401.json", 401, 0, "auth"),
        ("serper", "search_answer_box.json", 200, 10, None),
        ("serper", "error_403.json", 403, 0, "auth"),
    ],
)
def test_recorded_bodies(cli, server, name, file, status, count, error):
    endpoint = server.route("/api", Reply(RECORDED / name / file, status))
    key = {"api_key": KEY} if name in KEYED else {}
    results, outcome = cli.ask(name, endpoint, "testing", "--limit", 100, **key)
    assert (outcome["count"], (outcome["error"] or {}).get("kind")) == (count, error)
    assert sum(len(work["hits"]) for work in results) == count
    assert all(work["title"] != work["url"] and work["text"] is None for work in results)
