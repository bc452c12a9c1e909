"""An HTML page as Markdown, with what it says of itself."""

import re

from lxml.etree import ErrorLevels
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from selectolax.lexbor import LexborHTMLParser

from sourcefold.model import SourceError
from sourcefold.reading.html import code, formulas
from sourcefold.reading.html.content import main_content
from sourcefold.reading.html.furniture import drop_menus_and_dialogs, drop_unseen, place_streamed_parts
from sourcefold.reading.html.markdown import absolute, drop_all_but_text, to_markdown, write
from sourcefold.reading.html.metadata import Metadata
from sourcefold.reading.html.votes import vote
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.walls import BOT_CHECK, bot_check

# In characters. Above the first, a page that speaks of CAPTCHAs or JavaScript is about them.
_LONGEST_NOTICE = 700
_LONGEST_STUB = 200
_LONGEST_ABSTRACT_PAGE = 6000
_ROOM_FOR_MENUS = 100_000
# An element takes time however little it holds.
_CHARS_FOR_AN_ELEMENT = 10
# lxml parses these characters, but refuses to have them written back into the tree.
_CONTROLS = bytes([*range(9), *range(14, 32)])
_BREAKS_TO_SPACES = bytes.maketrans(b"\v\f", b"  ")
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?) javascript|javascript (?:is (?:required|disabled|not)|enabled)"
    r"|^loading\W*$",
    re.I,
)
_REFRESH_TAG = (
    "string(//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content)"
)
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)


def from_html(html: str, job: Job) -> Extract:
    page, shortfall = _parse(html, job.max_chars)
    metadata = Metadata(page)
    title, described = metadata.title(job.url), metadata.described(job.url)
    refresh = _REFRESH.match(page.xpath(_REFRESH_TAG))
    text, gist = _main_text(page, metadata, job.url)
    if len(gist) < _LONGEST_NOTICE and BOT_CHECK.search(f"<title>{title}</title>{gist}"):
        raise bot_check()
    if len(gist) < _LONGEST_ABSTRACT_PAGE and (link := metadata.tag("citation_pdf_url")):
        return Extract(title=title, text=text, described=described, pdf_link=link)
    if len(gist) < _LONGEST_STUB:
        if refresh:
            return Extract(moved_to=refresh[1].strip())
        if _NEEDS_SCRIPTS.search(gist):
            raise SourceError("invalid_response", "the page shows its text only with JavaScript")
    return Extract(title=title, text=text, described=described, shortfall=shortfall)


def _parse(html: str, max_chars: int) -> tuple[HtmlElement, str | None]:
    """The page's tree, and what that lacks."""
    # Lexbor repairs markup as a browser does. Without `huge_tree`, lxml silently stops at 256 unclosed tags.
    parser = HTMLParser(
        huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False
    )
    repaired = (LexborHTMLParser(html).html or "").replace("\ufffe", "").replace("\uffff", "")
    page = document_fromstring(repaired.encode().translate(_BREAKS_TO_SPACES, _CONTROLS), parser)
    room = 2 * max_chars + _ROOM_FOR_MENUS
    if len(html) > room and _drop_beyond(page, room):
        return page, "the page is very long; raise `read.max_chars` for more"
    if any(error.level == ErrorLevels.FATAL for error in parser.error_log):
        return page, "the rest of the page is too deeply nested to read"
    return page, None


def _drop_beyond(tree: HtmlElement, chars: int) -> bool:
    """Extraction takes more than linear time, so text that would be cut anyway goes first."""
    for element in tree.iter():
        if element.tag not in ("script", "style"):
            length = len((element.text or "").strip()) + len((element.tail or "").strip())
            chars -= max(length, _CHARS_FOR_AN_ELEMENT)
        if chars < 0:
            del element[:]
            for kept in (element, *element.iterancestors()):
                if (parent := kept.getparent()) is not None:
                    del parent[parent.index(kept) + 1 :]
            return True
    return False


def _main_text(page: HtmlElement, metadata: Metadata, url: str) -> tuple[str, str]:
    """The content as Markdown, and its gist: plain text without references, link targets and the like."""
    if (body := page.find("body")) is None:
        return "", ""
    base_url = absolute(page.xpath("string(head/base/@href)"), url) or url
    place_streamed_parts(body)
    drop_menus_and_dialogs(body)
    formulas.normalise(body)
    code.normalise(body)
    drop_all_but_text(body)
    drop_unseen(body)
    gist = vote(page)
    text = write(main_content(body, gist, metadata, url), base_url)
    if len(text) < _LONGEST_STUB < len(story := metadata.article_body()):
        story = story if "</p>" in story else story.replace("\n", "<p>")
        return to_markdown(_parse(story, len(story))[0], base_url), story
    return text, gist
