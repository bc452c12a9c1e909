"""What the sources that read pages and feeds meant for people have in common."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, ClassVar

from sourcefold.source import (
    Dropped,
    Flow,
    Hit,
    Query,
    Rate,
    Render,
    Request,
    Response,
    Source,
    SourceError,
    Steps,
    Truncated,
    host,
    plain,
    unexpected,
)
from sourcefold.source.helpers.paging import Pages, only_page
from sourcefold.source.helpers.replies import linked
from sourcefold.text.patterns import regex

if TYPE_CHECKING:
    from lxml.etree import _Element
    from selectolax.lexbor import LexborHTMLParser, LexborNode

# None of these services publishes a limit, and all of them block a client that hurries.
GENTLE_RATE = Rate(min_interval=1.0)
UNOFFICIAL = "Reads a page meant for people, not an API. The engine may block an address that asks often."
BROWSER_HEADERS = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Accept": "text/html,application/xhtml+xml",
}

_COOL_DOWN = 900.0
_CHALLENGE_ELEMENTS = (
    "#challenge-form, #turnstile-widget, .cf-turnstile, .g-recaptcha, .h-captcha, div.captcha, "
    "div.captcha-wrap, [class^='anomaly-modal'], form[action*='captcha'], form[action*='consent']"
)
_CHALLENGE_TITLE = regex(r"captcha|^\s*(?:just a moment|before you continue)", re.I)
_PHRASE_OR_BANG = regex(r'"[^"]*"|(?<!\S)(![^\s"]*)')


def challenge(response: Response, cool_down: float = _COOL_DOWN) -> SourceError:
    return SourceError(
        "challenge",
        "the service answered with a CAPTCHA, a consent page or a block; wait, or use other sources",
        retry_after=response.retry_after or cool_down,
    )


def is_challenge(response: Response, page: LexborHTMLParser) -> bool:
    """Whether a page without results is a block. A 403 is one, since these sources send no key."""
    return bool(
        response.status == 403
        or host(response.url).startswith("consent.")
        or page.css_first(_CHALLENGE_ELEMENTS)
        or _CHALLENGE_TITLE.search(text_of(page, "title"))
    )


def text_of(parent: LexborNode | LexborHTMLParser, selector: str) -> str:
    node = parent.css_first(selector)
    return plain(node.html) if node else ""


def link_of(parent: LexborNode, selector: str) -> str:
    node = parent.css_first(selector)
    return (node.attributes.get("href") or "").strip() if node else ""


def from_base64(text: str) -> bytes:
    """Unpadded URL-safe base64, as redirect links hold it. Empty if it is not that."""
    try:
        return urlsafe_b64decode(text + "==")
    except ValueError:
        return b""


def without_bangs(text: str) -> str:
    """Quote each bare `!word`, which DuckDuckGo and Brave would take as a redirect to another site."""
    return _PHRASE_OR_BANG.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)


def cookies(**values: str | None) -> dict[str, str]:
    header = "; ".join(f"{name}={value}" for name, value in values.items() if value)
    return {"Cookie": header} if header else {}


class RssSearch(Source):
    """A service that answers with an RSS feed, or with a web page when it blocks."""

    def check(self, response: Response) -> None:
        if b"<rss" not in response.body[:1000] and is_challenge(response, response.html()):
            raise challenge(response)
        super().check(response)

    @staticmethod
    def items(response: Response) -> Collection[_Element]:
        if (channel := response.xml("rss").find("channel")) is None:
            raise unexpected("an RSS feed")
        return channel.findall("item")


class ResultsPage(Source):
    """An engine's web page. It is empty only if it says so; any other page without results is a failure."""

    result: ClassVar[str]
    """CSS for each organic result."""
    no_results: ClassVar[str]
    cool_down: ClassVar[float] = _COOL_DOWN

    def to_hit(self, result: LexborNode) -> Hit | None:
        """None for an advertisement."""
        raise NotImplementedError

    def check(self, response: Response) -> None:
        page = response.html()
        if not page.css_first(f"{self.result}, {self.no_results}") and is_challenge(response, page):
            raise challenge(response, self.cool_down)
        super().check(response)

    def read(self, page: LexborHTMLParser) -> Steps[list[Hit]]:
        results = [self.to_hit(result) for result in page.css(self.result)]
        hits = [hit for hit in results if hit]
        if not hits and not page.css_first(self.no_results):
            raise unexpected("a page of results that we recognise")
        yield Dropped("advertisement", len(results) - len(hits))
        return linked(hits)

    def read_only_page(self, query: Query, response: Response) -> Flow:
        yield from only_page(query, self, (yield from self.read(response.html())))

    def read_rendered(self, query: Query, request: Request) -> Flow:
        """Read the first page as a browser shows it."""
        response = yield Render(request.full_url, f"{self.result}, {self.no_results}, {_CHALLENGE_ELEMENTS}")
        yield from self.read_only_page(query, response)

    def read_pages(
        self, query: Query, request: Callable[[int], Request], *, link_to: Callable[[int], str], most: int
    ) -> Flow:
        """Read page after page, counted from 0, until `limit`. `link_to` gives CSS for a link to a page."""
        pages = Pages(query, engine=self)
        for number in range(most):
            page = (yield request(number)).html()
            hits = yield from self.read(page)
            if not (yield from pages.add(hits, more=bool(page.css_first(link_to(number + 1))))):
                return
        yield Truncated(f"stopped after {most} pages, since asking for more gets an address blocked")
