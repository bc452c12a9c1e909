"""How a work is shown, on the page and in other services' protocols."""

import re

from sourcefold.formats.wording import byline
from sourcefold.model import Work
from sourcefold.text.cleaning import tidy
from sourcefold.text.markdown import plain_text
from sourcefold.text.urls import host, web_url

_GOOGLE_NEWS = "news.google.com"
_RESOLVERS = ("doi.org", "dx.doi.org")
_ANY_MARK = re.compile(r"[#*|`\[<\\]|^[-+>] ")
# A snippet is on one line and may be cut anywhere, so these marks no longer stand where Markdown has them.
_STRANDED_MARKS = re.compile(
    r"^# |(?<!\S)(?:#{2,6} |#(?= [A-Z\[])|```\w*|\*\*(?=[A-Z][a-z]))|(?<=[\w!?.:])\*\*(?=[.,:;]?(?: \D|$))"
)
_CUT_OR_RELATIVE_LINK = re.compile(
    r"""!?\[([^\[\]]{0,300}+)\]\((?:[/#][^\s()]*+(?: "[^"]*+")?\)|http[^\s()]*+ ?(?:\.{3})?$)"""
)
_BULLET = re.compile(r"(?<=[.:!?] )\* ")
_TABLE_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)++")
_CELL_BORDERS = re.compile(r" ?\|[ |]*+")


def snippet(work: Work) -> str:
    """Web services cut snippets from a page's Markdown. Abstracts are plain, and keep every sign."""
    if (work.kind == "paper" and work.authors) or not _ANY_MARK.search(work.snippet):
        return work.snippet
    text = _STRANDED_MARKS.sub("", _CUT_OR_RELATIVE_LINK.sub(r"\1", plain_text(work.snippet)))
    if _TABLE_RULE.search(text):
        text = _CELL_BORDERS.sub(" · ", _TABLE_RULE.sub("|", text)).strip(" ·")
    return tidy(_BULLET.sub("• ", text))


def site(work: Work) -> str:
    """Who published it. A link that only leads on to the publisher does not say."""
    name = host(work.url)
    return (work.publisher or work.venue or "") if name in (_GOOGLE_NEWS, *_RESOLVERS) else name


def flagged_title(work: Work) -> str:
    """Clients show a model only the title and the snippet, so a retraction has to be in one of them."""
    return f"RETRACTED: {work.title.removeprefix('RETRACTED: ')}" if work.retracted else work.title


def description(work: Work) -> str:
    """Never empty, since clients drop a hit that has no text."""
    return snippet(work) or " · ".join(byline(work))


def readable_url(work: Work) -> str:
    """A DOI often leads to a paywall, so a free copy comes first."""
    return (host(work.url) in _RESOLVERS and web_url(work.open_access_url)) or work.url


def readable_first(works: list[Work]) -> list[Work]:
    """For programs that fetch the first few hits: pages that can be read, and that have a snippet."""

    def drawbacks(work: Work) -> tuple[bool, bool]:
        has_text = work.snippet or work.text or work.score.exact_title
        return work.kind == "video" or host(work.url) == _GOOGLE_NEWS, not has_text

    return sorted((work for work in works if web_url(work.url)), key=drawbacks)
