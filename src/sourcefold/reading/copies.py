"""Where to look for a text."""

import re
from urllib.parse import urlsplit

from sourcefold.model import Refusal, UsageError, Work
from sourcefold.text.cleaning import shorten
from sourcefold.text.identifiers import ids_in_url
from sourcefold.text.urls import host, web_url

ARXIV_PDFS = "https://arxiv.org/pdf/"
ARXIV_INTERVAL = 0.5

_MAX_URL = 8192
_ARXIV_VERSION = re.compile(r"\d{4}(v\d+)")


def for_url(target: object) -> str:
    """The address to read for the one that a caller gave."""
    if not isinstance(target, str):
        raise UsageError(f"expected a URL or a search result, not {type(target).__name__}")
    if len(target) > _MAX_URL:
        raise UsageError(f"a URL may have at most {_MAX_URL:,} characters")
    if not (url := _well_formed(target)):
        raise UsageError(f"expected a URL that starts with http:// or https://, not {shorten(target, 80)!r}")
    return url if "/html/" in url else _arxiv_pdf(url) or url


def for_work(work: Work) -> list[str]:
    """The addresses to try, best first."""
    if work.kind == "video":
        raise Refusal("invalid_request", "a video has no text to read")
    preprint = work.ids.get("arxiv") if work.kind == "paper" else None
    links = [_well_formed(link) for link in (work.open_access_url, work.url)]
    copy, page = (_arxiv_pdf(link) or link for link in links)
    if host(page) == "news.google.com":
        raise Refusal("invalid_request", "Google News hides the article's address; open it in a browser")
    known = any(link.startswith(ARXIV_PDFS) for link in (copy, page))
    urls = [copy, ARXIV_PDFS + preprint if preprint and not known else "", page]
    if not any(urls):
        raise Refusal("invalid_request", "the result has no http or https link")
    return list(dict.fromkeys(filter(None, urls)))


def _well_formed(link: str | None) -> str:
    url = web_url(link).partition("#")[0]
    try:
        return url if urlsplit(url).port != 0 else ""
    except ValueError:
        return ""


def _arxiv_pdf(url: str) -> str | None:
    if not (paper := ids_in_url(url).get("arxiv")):
        return None
    version = _ARXIV_VERSION.search(urlsplit(url).path)
    return ARXIV_PDFS + paper + (version[1] if version else "")
