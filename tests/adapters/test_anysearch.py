import pytest

from sourcefold.adapters.anysearch import AnySearch
from support.vendors import KEY, configured, reply, run


def found(*results):
    return {"code": 0, "request_id": "r-1", "data": {"results": list(results)}}


def test_request():
    source = configured(AnySearch, zone="intl", tag="code.doc", params={"library": "go"})
    [request] = run(source, found(), language="en", page_size=10).requests
    assert request.headers == {"Authorization": f"Bearer {KEY}"}
    assert request.json == {
        "query": "tide pools",
        "max_results": 10,
        "language": "en",
        "zone": "intl",
        "tag": "code.doc",
        "params": {"library": "go"},
    }


def test_keyless_sends_no_header():
    assert run(configured(AnySearch, api_key=None), found()).requests[0].headers == {}


@pytest.mark.parametrize(
    ("snippet", "added", "published"),
    [
        ("Tides.", " date: Jan 13, 2025", "2025-01-13"),
        ("Tides.", " date: 1 year ago", None),
        ("Release date: Jan 13, 2025", "", None),
    ],
)
def test_content_is_never_full_text_but_may_give_the_date(snippet, added, published):
    result = {"url": "https://a.org/", "title": "", "snippet": snippet, "content": snippet + added}
    [hit] = run(AnySearch, found(result), full_text=True).hits
    assert (hit.snippet, hit.text, hit.published) == (snippet, None, published)


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [
        (402, "daily_free_quota_exhausted", "quota"),
        (200, "daily_free_quota_exhausted", "quota"),
        (402, None, "quota"),
        (200, "as_sk_fresh", "invalid_response"),
        (403, "private_capability_not_enabled", "auth"),
        (429, "rate_limit_exceeded", "rate_limited"),
    ],
)
def test_errors_never_show_the_account_that_they_may_hold(status, code, kind):
    body = {"code": -1, "error_code": code, "message": "password=hunter2 api_key=as_sk_fresh"}
    done = run(AnySearch, reply(body, status))
    assert done.failure.kind == kind
    assert "hunter2" not in repr(done)
    assert "as_sk_" not in repr(done)
