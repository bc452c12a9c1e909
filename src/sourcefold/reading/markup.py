"""An HTML page as Markdown, with what it says of itself."""

import re

from lxml.etree import ErrorLevels, strip_elements
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from selectolax.lexbor import LexborHTMLParser

from sourcefold.model import SourceError
from sourcefold.reading.html import code, formulas
from sourcefold.reading.html.content import main_content
from sourcefold.reading.html.furniture import drop_unseen, place_streamed_parts
from sourcefold.reading.html.markdown import NOT_TEXT, write
from sourcefold.reading.html.metadata import Metadata
from sourcefold.reading.html.votes import vote
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.walls import BOT_CHECK, bot_check

# In characters. Above the first, a page that speaks of CAPTCHAs or JavaScript is about them.
_LONGEST_NOTICE = 700
_LONGEST_STUB = 200
_LONGEST_ABSTRACT_PAGE = 6000
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?) javascript|javascript (?:is (?:required|disabled|not)|enabled)"
    r"|^loading\W*$",
    re.I,
)
_REFRESH_TAG = "string(//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content)"
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)


def from_html(html: str, job: Job) -> Extract:
    page, shortfall = _parse(html, job.max_chars)
    metadata = Metadata(page)
    title, described = metadata.title(), metadata.described(job.url)
    refresh = _REFRESH.match(page.xpath(_REFRESH_TAG))
    text = _main_text(page, metadata, job.url)
    if len(text) < _LONGEST_NOTICE and BOT_CHECK.search(f"<title>{title}</title>{text}"):
        raise bot_check()
    if len(text) < _LONGEST_ABSTRACT_PAGE and (link := metadata.tag("citation_pdf_url")):
        return Extract(title=title, text=text, described=described, pdf_link=link)
    if len(text) < _LONGEST_STUB:
        if refresh:
            return Extract(moved_to=refresh[1].strip())
        if _NEEDS_SCRIPTS.search(text):
            raise SourceError("invalid_response", "the page shows its text only with JavaScript")
    return Extract(title=title, text=text, described=described, shortfall=shortfall)


def _parse(html: str, max_chars: int) -> tuple[HtmlElement, str | None]:
    """The page's tree, and what that lacks."""
    # Lexbor repairs markup as a browser does. Without `huge_tree`, lxml silently stops at 256 unclosed tags.
    parser = HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, collect_ids=False)
    page = document_fromstring((LexborHTMLParser(html).html or "").encode(), parser)
    if len(html) > 2 * max_chars and _drop_beyond(page, 2 * max_chars):
        return page, "the page is very long; raise `read.max_chars` for more"
    if any(error.level == ErrorLevels.FATAL for error in parser.error_log):
        return page, "the rest of the page is too deeply nested to read"
    return page, None


def _main_text(page: HtmlElement, metadata: Metadata, url: str) -> str:
    if (body := page.find("body")) is None:
        return ""
    place_streamed_parts(body)
    formulas.normalise(body)
    code.normalise(body)
    drop_unseen(body)
    voted_text = vote(page)
    strip_elements(body, *NOT_TEXT, with_tail=False)
    return write(main_content(body, voted_text, metadata, url), url)


def _drop_beyond(tree: HtmlElement, chars: int) -> bool:
    """Extraction takes more than linear time, so text that would be cut anyway goes first."""
    for element in tree.iter():
        if element.tag not in ("script", "style"):
            chars -= len((element.text or "").strip()) + len((element.tail or "").strip())
        if chars < 0:
            for kept in (element, *element.iterancestors()):
                if (parent := kept.getparent()) is not None:
                    del parent[parent.index(kept) + 1 :]
            return True
    return False
