"""The main text of an HTML page."""

import re

import trafilatura
from lxml.etree import ErrorLevels
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from selectolax.lexbor import LexborHTMLParser

from sourcefold.model import SourceError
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
# On a short page trafilatura falls back on all the text there is, menus included.
_FURNITURE = "(//nav | //footer)[not(.//main or .//article or .//h1)]"
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)


def from_html(html: str, job: Job) -> Extract:
    page = LexborHTMLParser(html)
    title = _title(page)
    # Left to parse for itself, trafilatura rejects fragments and silently stops at 256 unclosed tags.
    parser = HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, collect_ids=False)
    tree = document_fromstring((page.html or "").encode(), parser)
    shortfall = None
    if len(html) > 2 * job.max_chars and _drop_beyond(tree, 2 * job.max_chars):
        shortfall = "the page is very long; raise `read.max_chars` for more"
    elif any(error.level == ErrorLevels.FATAL for error in parser.error_log):
        shortfall = "the rest of the page is too deeply nested to read"
    text = trafilatura.extract(tree, include_comments=False, prune_xpath=_FURNITURE) or ""
    if len(text) < _LONGEST_NOTICE and BOT_CHECK.search(f"<title>{title}</title>{text}"):
        raise bot_check()
    if len(text) < _LONGEST_ABSTRACT_PAGE and (link := _meta(page, "[name=citation_pdf_url i]")):
        return Extract(title=title, text=text, pdf_link=link)
    if len(text) < _LONGEST_STUB:
        if refresh := _REFRESH.match(_meta(page, "[http-equiv=refresh i]:not(noscript *)")):
            return Extract(moved_to=refresh[1].strip())
        if _NEEDS_SCRIPTS.search(text):
            raise SourceError("invalid_response", "the page shows its text only with JavaScript")
    return Extract(title=title, text=text, shortfall=shortfall)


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


def _title(page: LexborHTMLParser) -> str:
    """The declared titles come first, since `<title>` usually has the site's name in it too."""
    if declared := _meta(page, "[name=citation_title i]") or _meta(page, "[property='og:title']"):
        return declared
    element = page.css_first("title:not(svg *)") or page.css_first("h1")
    return element.text() if element else ""


def _meta(page: LexborHTMLParser, selector: str) -> str:
    element = page.css_first(f"meta{selector}")
    return (element.attributes.get("content") or "").strip() if element else ""
