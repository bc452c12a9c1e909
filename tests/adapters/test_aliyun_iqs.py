import pytest

from sourcefold.adapters.aliyun_iqs import AliyunIqs
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {"pageItems": []}
ITEM = {
    "link": "https://a.cn/",
    "title": "潮汐",
    "snippet": "A snippet.",
    "mainText": "The page.",
    "publishedTime": "2025-04-23T00:00:00+08:00",
    "rerankScore": 0.9,
}


def test_request():
    [request] = run(AliyunIqs, EMPTY, text="tide site:a.cn", since="3d", full_text=True).requests
    assert request.headers == {"Authorization": f"Bearer {KEY}"}
    assert request.json == {
        "query": "tide",
        "engineType": "LiteAdvanced",
        "timeRange": "OneWeek",
        "contents": {"mainText": True, "summary": False, "rerankScore": True},
        "advancedParams": {"numResults": "20", "includeSites": "a.cn"},
    }
    assert (applied(AliyunIqs, since="3d"), applied(AliyunIqs, since="7d")) == (set(), {"since"})


def test_the_generic_engines_take_no_count():
    body = run(configured(AliyunIqs, engine="generic-advanced"), EMPTY).requests[0].json
    assert body["engineType"] == "GenericAdvanced"
    assert "advancedParams" not in body


@pytest.mark.parametrize(("full_text", "text"), [(True, "The page."), (False, None)])
def test_reads_an_item(full_text, text):
    cost = {"search": {"liteAdvancedTextSearch": 1}}
    done = run(AliyunIqs, {"pageItems": [ITEM], "costCredits": cost}, full_text=full_text)
    [hit] = done.hits
    assert (hit.url, hit.text, hit.published, hit.score) == ("https://a.cn/", text, "2025-04-23", 0.9)
    assert done.delivery.usage == cost


@pytest.mark.parametrize("field", ["code", "errorCode"])
@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [
        (404, "InvalidAccessKeyId.NotFound", "auth"),
        (403, "Retrieval.Arrears", "quota"),
        (200, "Retrieval.Throttling.User", "rate_limited"),
    ],
)
def test_errors(field, status, code, kind):
    assert run(AliyunIqs, reply({field: code}, status)).failure.kind == kind
