import pytest

from sourcefold.adapters.bocha import Bocha
from support.vendors import KEY, configured, reply, run

EMPTY = {"code": 200, "data": {"webPages": None}}
PAGE = {
    "url": "https://a.cn/",
    "name": "潮汐",
    "snippet": "short\none",
    "summary": "longer\none",
    "datePublished": "2026-07-23T15:48:29+08:00",
    "dateLastCrawled": "2026-07-23T15:48:29Z",
}
FOUND = {
    "code": 200,
    "log_id": "r-1",
    "data": {"webPages": {"value": [PAGE]}, "images": {"value": [{"contentUrl": "https://a.cn/1.png"}]}},
}


def test_request():
    [request] = run(Bocha, EMPTY, text="tide site:a.cn site:b.cn -site:c.a.cn", since="month").requests
    assert request.headers == {"Authorization": f"Bearer {KEY}"}
    assert request.json == {
        "query": "tide",
        "count": 20,
        "summary": True,
        "freshness": "oneMonth",
        "include": "a.cn|b.cn",
        "exclude": "c.a.cn",
    }


def test_a_range_of_days():
    assert run(Bocha, EMPTY, since="2026-01-05").requests[0].json["freshness"] == "2026-01-05..2026-12-01"


def test_a_summary_is_a_snippet_and_images_wait_to_be_asked_for():
    done = run(Bocha, FOUND, full_text=True)
    [hit] = done.hits
    assert (hit.snippet, hit.text, hit.published) == ("longer one", None, "2026-07-23T07:48:29Z")
    assert (done.delivery.images, done.delivery.request_id) == ((), "r-1")
    done = run(configured(Bocha, images=True, summary=False), FOUND)
    assert (done.hits[0].snippet, done.delivery.images[0].url) == ("short one", "https://a.cn/1.png")


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [
        (403, "403", "quota"),
        (403, None, "quota"),
        (200, 403, "quota"),
        (200, "401", "auth"),
        (200, "500", "unavailable"),
    ],
)
def test_errors(status, code, kind):
    assert run(Bocha, reply({"code": code}, status)).failure.kind == kind
