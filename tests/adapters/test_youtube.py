import pytest

from sourcefold.adapters.youtube import YouTube
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {"items": []}


def video(name, **snippet):
    return {"id": {"kind": "youtube#video", "videoId": name}, "snippet": snippet}


def test_request():
    query = {"since": "2026-01-01", "until": "2026-01-31", "region": "DE", "language": "de"}
    [request] = run(configured(YouTube, channel_id="UC1"), EMPTY, safe_search="off", **query).requests
    assert request.params == {
        "part": "snippet",
        "type": "video",
        "q": "tide pools",
        "maxResults": "20",
        "order": "relevance",
        "channelId": "UC1",
        "publishedAfter": "2026-01-01T00:00:00Z",
        "publishedBefore": "2026-01-31T23:59:59Z",
        "regionCode": "DE",
        "relevanceLanguage": "de",
        "safeSearch": "none",
        "key": KEY,
    }
    assert applied(YouTube, **query) == {"since", "until", "region"}


def test_or_becomes_a_bar_and_a_bar_is_not_or():
    assert run(YouTube, EMPTY, text="boats OR ships | live -toy").delivery.sent == "boats|ships live -toy"


def test_or_in_a_phrase_is_a_word():
    assert run(YouTube, EMPTY, text='"TRICK OR TREAT" OR candy').delivery.sent == '"TRICK OR TREAT"|candy'


def test_reads_videos_and_unescapes_titles_once():
    items = [
        video("a-1", title="R&amp;D &amp;lt; <b>", channelTitle="A Channel", channelId="UC1"),
        {"id": {"kind": "youtube#channel", "channelId": "UC1"}},
        {"id": {"videoId": "bare"}},
    ]
    done = run(YouTube, {"items": items})
    first, bare = done.hits
    assert (first.title, first.url) == ("R&D &lt; <b>", "https://www.youtube.com/watch?v=a-1")
    assert (first.kind, first.authors[0].name, first.authors[0].id) == ("video", "A Channel", "UC1")
    assert bare.url.endswith("bare")
    assert done.delivery.dropped == {"not_a_video": 1}


def test_pages_only_until_the_limit():
    pages = [{"items": [video(f"{page}a"), video(f"{page}b")], "nextPageToken": page} for page in "XYZ"]
    done = run(YouTube, *pages, limit=3)
    assert [request.params.get("pageToken") for request in done.requests] == [None, "X"]
    assert len(done.hits) == 4


@pytest.mark.parametrize(
    ("status", "error", "kind", "transient"),
    [
        (400, {"errors": [{"reason": "keyInvalid"}]}, "auth", False),
        (
            400,
            {"errors": [{"reason": "badRequest"}], "details": [{"reason": "API_KEY_INVALID"}]},
            "auth",
            False,
        ),
        (400, {"errors": [{"reason": "invalidRegionCode"}]}, "invalid_request", False),
        (403, {"errors": [{"reason": "quotaExceeded"}]}, "quota", False),
        (403, {"errors": [{"reason": "accessNotConfigured"}]}, "auth", False),
        (
            429,
            {"message": "Search Queries per day", "errors": [{"reason": "rateLimitExceeded"}]},
            "quota",
            False,
        ),
        (429, {"message": "per minute", "errors": [{"reason": "rateLimitExceeded"}]}, "rate_limited", True),
    ],
)
def test_errors(status, error, kind, transient):
    failure = run(YouTube, reply({"error": error}, status)).failure
    assert (failure.kind, failure.transient) == (kind, transient)
