"""Where to look for a text."""

import re
from urllib.parse import quote, unquote, urlsplit

from yarl import URL

from sourcefold.config.settings import Settings
from sourcefold.model import Refusal, UsageError, Work
from sourcefold.text.cleaning import shorten
from sourcefold.text.identifiers import ids_in_url
from sourcefold.text.urls import host, web_url

_ARXIV = "https://export.arxiv.org"
_EUROPE_PMC = "https://www.ebi.ac.uk/europepmc/webservices/rest"
_MAX_URL = 8192
_ARXIV_VERSION = re.compile(r"\d{4}(v\d+)", re.I)
_PMC_FILE = r"pdf/(?:\w[\w.-]*)?"
_RESOLVERS = ("doi.org", "dx.doi.org")


class Copies:
    """The addresses of a text, and which of them belong to the services that keep papers."""

    def __init__(self, settings: Settings) -> None:
        read = settings.read
        arxiv = _mirror(settings.source("arxiv").endpoint, "/api/query")
        europe_pmc = _mirror(settings.source("europepmc").endpoint, "/search")
        self._arxiv = _as_sent(read.arxiv_endpoint or arxiv or _ARXIV)
        self.europe_pmc = _as_sent(read.europepmc_endpoint or europe_pmc or _EUROPE_PMC)
        self._resolver = _as_sent(read.doi_endpoint)
        # Without a mirror these are sites for people like any other, so their robots.txt applies.
        self._pmc, self._pubmed = (
            each and _as_sent(each) for each in (read.pmc_endpoint, read.pubmed_endpoint)
        )

    def for_url(self, url: str) -> list[str]:
        """The addresses to try for one that a caller named. A link to arXiv's PDF means the PDF."""
        if "ar5iv" in host(url):  # It has HTML of older papers, which arXiv has not.
            return [url]
        urls = self._for_link(url)
        return urls[-1:] if urlsplit(url).path.startswith("/pdf/") else urls

    def for_work(self, work: Work) -> list[str]:
        """The addresses to try, best first."""
        if work.kind == "video":
            raise Refusal("invalid_request", "a video has no text to read")
        links = [link for link in map(_well_formed, (work.open_access_url, work.url)) if link]
        ids = work.ids if work.kind == "paper" else {}
        if "arxiv" in ids:
            links.append(f"https://arxiv.org/abs/{ids['arxiv']}")
        # The first link to the preprint may name a version.
        preprint = [link for link in links if "arxiv" in ids_in_url(link)][:1]
        others = [link for link in links if "arxiv" not in ids_in_url(link)]
        if "doi" in ids and not preprint and all(ids_in_url(link).keys() & {"pmid"} for link in others):
            # An index's page has no more than the abstract.
            others.insert(0, doi_link(ids["doi"]))
        if not (urls := [url for link in preprint + others for url in self._for_link(link)]):
            raise Refusal("invalid_request", "the result has no http or https link")
        return list(dict.fromkeys(urls))

    def arxiv_form(self, url: str) -> str | None:
        """`html` or `pdf`, if `url` is that of a paper at arXiv's endpoint."""
        found = re.fullmatch(
            r"/(html|pdf)/(?:[a-z-]+/)?\d[\d.]*(?:v\d+)?(?:/|\.pdf)?", _under(self._arxiv, url)
        )
        return found[1] if found else None

    def is_europe_pmc(self, url: str) -> bool:
        return bool(re.fullmatch(r"/PMC\d+/fullTextXML|/search\?.*", _under(self.europe_pmc, url)))

    def is_index_entry(self, url: str) -> bool:
        """Whether `url` is a paper's page in PubMed or its like, which has no more than the abstract."""
        return "pmid" in ids_in_url(url) or self._is_in_pubmed_mirror(url)

    def is_endpoint(self, url: str) -> bool:
        """Whether `url` is a request that we make of these services, and no other on their hosts."""
        path = unquote(_under(self._resolver, url))
        is_doi = re.fullmatch(r"/10\.[\d.]+/.+", path) and "/.." not in path
        is_pmc = self._pmc and re.fullmatch(rf"/articles/PMC\d+/(?:{_PMC_FILE})?", _under(self._pmc, url))
        return bool(
            is_doi
            or is_pmc
            or self.arxiv_form(url)
            or self.is_europe_pmc(url)
            or self._is_in_pubmed_mirror(url)
        )

    def _is_in_pubmed_mirror(self, url: str) -> bool:
        return bool(self._pubmed and re.fullmatch(r"/\d+/", _under(self._pubmed, url)))

    def _for_link(self, link: str) -> list[str]:
        ids = ids_in_url(link)
        if paper := ids.get("arxiv"):
            return [
                f"{self._arxiv}/{form}/{paper}{arxiv_version(urlsplit(link).path)}"
                for form in ("html", "pdf")
            ]
        if host(link) in _RESOLVERS and "doi" in ids:
            return [self._resolver + urlsplit(link).path]
        if self._pubmed and "pmid" in ids:
            return [f"{self._pubmed}/{ids['pmid']}/"]
        if self._pmc and "pmcid" in ids:
            file = re.search(rf"/({_PMC_FILE})$", urlsplit(link).path)
            pdf = file[1] if file else "pdf/" * ("pdf=" in urlsplit(link).query)
            return [f"{self._pmc}/articles/{ids['pmcid']}/{pdf}"]
        return [link]


def checked_url(target: object) -> str:
    """The address that a caller gave, fit to be requested."""
    if not isinstance(target, str):
        raise UsageError(f"expected a URL, an identifier or a search result, not {type(target).__name__}")
    if len(target) > _MAX_URL:
        raise UsageError(f"a URL may have at most {_MAX_URL:,} characters")
    if not (url := _well_formed(target)):
        raise UsageError(
            "expected a URL that starts with http:// or https://, or a DOI, an arXiv id, a PMID or a PMCID, "
            f"not {shorten(target, 80)!r}"
        )
    return url


def arxiv_version(text: str) -> str:
    found = _ARXIV_VERSION.search(text)
    return found[1].lower() if found else ""


def doi_link(doi: str) -> str:
    return f"https://doi.org/{quote(doi, '/():;')}"


def _mirror(search_endpoint: str | None, search_path: str) -> str:
    """A server that takes a service's searches at the usual path is taken to have its papers too."""
    url = (search_endpoint or "").rstrip("/")
    return url.removesuffix(search_path) if url.endswith(search_path) else ""


def _as_sent(base: str) -> str:
    try:
        return str(URL(base)).rstrip("/")
    except ValueError:  # The request will say so.
        return base


def _under(base: str, url: str) -> str:
    return url.removeprefix(base) if url.startswith(base) else ""


def _well_formed(link: str | None) -> str:
    url = web_url(link).partition("#")[0]
    try:
        return url if urlsplit(url).port != 0 else ""
    except ValueError:
        return ""
