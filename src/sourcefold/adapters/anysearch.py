"""AnySearch's REST interface: https://www.anysearch.com/"""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold import source
from sourcefold.source import Accounting, Flow, Hit, Info, Key, Query, Response, decode_each, post, send_text
from sourcefold.source.helpers.json_api import (
    BAD_KEY,
    NO_CREDIT,
    NOT_ALLOWED,
    TOO_FAST,
    JsonApi,
    bearer,
    free_use_spent,
)
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import extract, linked, written_date

_VARIABLE = "ANYSEARCH_API_KEY"


class _Status(Struct):
    # `message` is never read: when the quota is spent it can hold a new account's password and key.
    code: int | None = None
    error_code: str | None = None


class _Result(Struct):
    url: str
    title: str | None = None
    snippet: str | None = None
    content: str | None = None


class _Data(Struct):
    results: list[Raw] | None


class _Reply(Struct):
    data: _Data
    request_id: str | None = None


class AnySearch(JsonApi):
    info = Info(
        name="anysearch",
        kind="web",
        usual_seconds=2.0,
        summary="Web search made for agents, with specialised indexes",
        terms_of_use="AnySearch's terms. Keyless use has a daily allowance for each address.",
        endpoint="https://api.anysearch.com/v1/search",
        key=Key((_VARIABLE,), required=False),
        billing="request",
        page_size=10,
        filters=("language",),
        dated=False,
    )
    errors: ClassVar = {
        "invalid_api_key": BAD_KEY,
        "daily_free_quota_exhausted": free_use_spent(_VARIABLE),
        "user_daily_quota_exhausted": NO_CREDIT,
        "private_capability_not_enabled": NOT_ALLOWED,
        "rate_limit_exceeded": TOO_FAST,
    }

    class Options(source.Options, frozen=True):
        zone: Annotated[
            Literal["cn", "intl"] | None, Meta(description="Search the Chinese or the international web.")
        ] = None
        tag: Annotated[
            Annotated[str, Meta(pattern=r"^[\w-]+\.[\w-]+\Z")] | None,
            Meta(description="A specialised index, such as `code.doc`."),
        ] = None
        params: Annotated[dict[str, Any], Meta(description="The parameters that `tag` takes.")] = {}  # noqa: RUF012

        def __post_init__(self) -> None:
            if self.params and not self.tag:
                raise ValueError("`params` needs a `tag`")

    options: Options

    def search(self, query: Query) -> Flow:
        body = {
            "query": (yield from send_text(query.text)),
            "max_results": query.page_size,
            "language": query.language,
            "zone": self.options.zone,
            "tag": self.options.tag,
            "params": self.options.params or None,
        }
        reply = (yield from post(self.endpoint, json=body, headers=bearer(self.api_key))).json(_Reply)
        yield Accounting(request_id=reply.request_id)
        results = yield from decode_each(reply.data.results or (), _Result)
        yield from only_page(query, self, linked(map(_to_hit, results)))

    def error_code(self, response: Response) -> str | None:
        status = response.json_or_none(_Status) or _Status()
        return None if status.code == 0 else status.error_code or ""


def _to_hit(result: _Result) -> Hit:
    # `content` is not the page: it is the snippet again, sometimes with a date added.
    _, marker, date = (result.content or "").rpartition(" date: ")
    return Hit(
        title=extract(result.title),
        url=result.url,
        snippet=extract(result.snippet or result.content),
        published=written_date(date) if marker and date not in (result.snippet or "") else None,
    )
