"""YouTube's Data API, for metadata only: https://developers.google.com/youtube/v3/docs/search/list"""

import re
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold import source
from sourcefold.source import (
    Author,
    Dropped,
    Flow,
    Hit,
    Info,
    Key,
    Query,
    Rate,
    Response,
    Total,
    decode_each,
    decode_entities,
    get,
    instant,
    send_text,
)
from sourcefold.source.helpers.json_api import BAD_KEY, TOO_FAST, JsonApi, Problem
from sourcefold.source.helpers.keywords import blank
from sourcefold.source.helpers.paging import Pages
from sourcefold.source.helpers.replies import optional, present

_SPENT = Problem("quota", "the day's searches are used up; they reset at midnight US Pacific time")
_NOT_SET_UP = Problem("auth", "enable YouTube Data API v3 for the key's project, and check its restrictions")
# YouTube reports this number for any larger one.
_COUNTING_ENDS_AT = 1_000_000
_PHRASE_OR_OPERATOR = re.compile(r'("[^"]*")| OR ')
_VideoId = Annotated[str, Meta(pattern=r"^[\w-]+\Z")]


class _Reason(Struct):
    reason: str = ""


class _Error(Struct):
    message: str = ""
    errors: list[_Reason] = []
    details: list[_Reason] = []


class _ErrorReply(Struct):
    error: _Error


class _Id(Struct, rename="camel"):
    video_id: _VideoId | None = None
    channel_id: str | None = None
    playlist_id: str | None = None

    def __post_init__(self) -> None:
        if not (self.video_id or self.channel_id or self.playlist_id):
            raise ValueError("an id names nothing")


class _Snippet(Struct, frozen=True, rename="camel"):
    title: str = ""
    description: str = ""
    channel_title: str = ""
    channel_id: str | None = None
    published_at: str | None = None
    live_broadcast_content: str = "none"
    thumbnails: dict[str, dict[str, str | int]] = {}


class _Item(Struct):
    id: _Id
    snippet: _Snippet = _Snippet()


class _PageInfo(Struct, rename="camel"):
    total_results: int


class _Reply(Struct, rename="camel"):
    items: list[Raw]
    next_page_token: str | None = None
    page_info: Raw = Raw()


class YouTube(JsonApi):
    info = Info(
        name="youtube",
        kind="video",
        summary="Titles, descriptions and channels of YouTube videos",
        terms_of_use="YouTube API Services Terms of Service. A project gets 100 searches a day by default.",
        endpoint="https://www.googleapis.com/youtube/v3/search",
        key=Key(("YOUTUBE_API_KEY",)),
        rate=Rate(daily_quota=100, quota_zone="America/Los_Angeles"),
        page_size=50,
        # No "language": `relevanceLanguage` is sent, but YouTube takes it only as a preference.
        filters=("since", "until", "region", "safe_search"),
        cache_ttl=6 * 3600,
    )
    errors: ClassVar = {
        "keyInvalid": BAD_KEY,
        "keyExpired": BAD_KEY,
        "API_KEY_INVALID": BAD_KEY,
        "quotaExceeded": _SPENT,
        "dailyLimitExceeded": _SPENT,
        "rateLimitExceeded": TOO_FAST,
        "userRateLimitExceeded": TOO_FAST,
        403: _NOT_SET_UP,
    }

    class Options(source.Options, frozen=True):
        order: Annotated[
            Literal["relevance", "date", "viewCount", "rating"], Meta(description="How videos are ranked.")
        ] = "relevance"
        channel_id: Annotated[str | None, Meta(description="Search only this channel (`UC…`).")] = None

    options: Options

    def search(self, query: Query) -> Flow:
        # YouTube spells OR as a bar, and has no way to write a literal one.
        typed = blank("|", query.text)
        text = yield from send_text(_PHRASE_OR_OPERATOR.sub(lambda found: found[1] or "|", typed))
        params = {
            "part": "snippet",
            "type": "video",
            "q": text,
            "maxResults": query.page_size,
            "order": "date" if query.newest_first else self.options.order,
            "channelId": self.options.channel_id,
            "publishedAfter": query.since and instant(query.since),
            "publishedBefore": query.until and instant(query.until),
            "regionCode": query.region,
            "relevanceLanguage": "zh-Hans" if query.language == "zh" else query.language,
            "safeSearch": "none" if query.safe_search == "off" else query.safe_search,
            "key": self.api_key,
        }
        pages = Pages(query)
        while True:
            reply = (yield from get(self.endpoint, params)).json(_Reply)
            if (counts := optional(reply.page_info, _PageInfo)) and counts.total_results < _COUNTING_ENDS_AT:
                yield Total(counts.total_results)
            items = yield from decode_each(reply.items, _Item)
            videos = [item for item in items if item.id.video_id]
            yield Dropped("not_a_video", len(items) - len(videos))
            if not (yield from pages.add(map(_to_hit, videos), more=bool(reply.next_page_token))):
                return
            params["pageToken"] = reply.next_page_token

    def error_code(self, response: Response) -> str | None:
        if not (reply := response.json_or_none(_ErrorReply)):
            return None
        # The daily quota and the per-minute limit share a status and a reason.
        if response.status == 429 and "per day" in reply.error.message:
            return "quotaExceeded"
        reasons = (each.reason for each in (*reply.error.details, *reply.error.errors))
        return next((reason for reason in reasons if reason in self.errors), "")


def _to_hit(item: _Item) -> Hit:
    snippet = item.snippet
    live = snippet.live_broadcast_content
    return Hit(
        title=decode_entities(snippet.title),
        url=f"https://www.youtube.com/watch?v={item.id.video_id}",
        snippet=snippet.description,
        authors=(Author(snippet.channel_title, snippet.channel_id),),
        published=snippet.published_at,
        venue="YouTube",
        extra=present(
            video_id=item.id.video_id,
            thumbnail=snippet.thumbnails.get("high", {}).get("url"),
            live=None if live == "none" else live,
        ),
    )
