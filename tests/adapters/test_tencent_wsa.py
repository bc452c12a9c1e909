import json

import pytest

from sourcefold.adapters.tencent_wsa import TencentWsa
from support.vendors import KEY, applied, configured, run

EMPTY = {"Response": {"RequestId": "r-1", "Pages": None}}


def test_by_default_it_sends_only_what_the_lite_plan_takes():
    [request] = run(TencentWsa, EMPTY).requests
    assert (request.json, request.headers) == ({"Query": "tide pools"}, {"Authorization": f"Bearer {KEY}"})


def test_says_how_to_get_more_than_ten():
    assert run(TencentWsa, EMPTY, limit=10).delivery.notes == ()
    assert "max_results" in run(TencentWsa, EMPTY, limit=30).delivery.notes[0]


def test_a_count_is_rounded_up_to_tens_and_dates_stop_at_today():
    source = configured(TencentWsa, industry="news")
    body = (
        run(source, EMPTY, page_size=14, limit_is_configured=True, since="2026-11", until="2027")
        .requests[0]
        .json
    )
    assert body == {
        "Query": "tide pools",
        "Cnt": 20,
        "Industry": "news",
        "Freshness": "2026-11-01,2026-12-01",
    }


@pytest.mark.parametrize(
    ("operators", "site", "upstream"),
    [
        ("site:a.cn", "a.cn", {"sites"}),
        ("site:a.cn site:b.cn", None, set()),
        ("-site:a.cn -site:b.cn", "exclude:a.cn|b.cn", {"exclude_sites"}),
        ("site:a.cn -site:b.a.cn", "a.cn", {"sites"}),
        (" ".join(f"-site:{name}.cn" for name in "abcdef"), "exclude:a.cn|b.cn|c.cn|d.cn|e.cn", set()),
    ],
)
def test_one_site_or_five_exclusions(operators, site, upstream):
    assert run(TencentWsa, EMPTY, text=f"tide {operators}").requests[0].json.get("Site") == site
    assert applied(TencentWsa, f"tide {operators}") == upstream


def test_pages_are_decoded_twice_and_a_bad_one_costs_only_itself():
    page = {"url": "https://a.cn/", "title": "潮汐", "content": "An extract.", "date": "2025/02/26 01:37:00"}
    pages = [json.dumps(page), "{broken", json.dumps({"title": "A card", "vr": True})]
    done = run(TencentWsa, {"Response": {"Pages": pages}}, full_text=True)
    [hit] = done.hits
    assert (hit.title, hit.snippet, hit.text, hit.published) == ("潮汐", "An extract.", None, "2025-02-26")
    assert done.delivery.dropped == {"unreadable": 1, "no_link": 1}


@pytest.mark.parametrize(
    ("pages", "message", "kind"),
    [
        ([], "hit black query", "invalid_request"),
        (None, "hit black query", "invalid_request"),
        ([], "", None),
        (['{"url": "https://a.cn/"}'], "hit black query", None),
    ],
)
def test_a_blocked_query_is_not_an_empty_one(pages, message, kind):
    failure = run(TencentWsa, {"Response": {"Pages": pages, "Msg": message, "RequestId": "r"}}).failure
    assert (failure and failure.kind) == kind


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("AuthFailure.TokenFailure", "auth"),
        ("ResourceNotFound", "auth"),
        ("ResourceUnavailable", "quota"),
        ("RequestLimitExceeded", "rate_limited"),
        ("SomethingNew", "invalid_response"),
    ],
)
def test_errors_come_as_200(code, kind):
    assert run(TencentWsa, {"Response": {"Error": {"Code": code}, "RequestId": "r"}}).failure.kind == kind
