"""A hit, reduced to the evidence that matching uses."""

import re
from collections.abc import Set
from functools import cached_property
from typing import NamedTuple

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import page_range, surnames, volume_number
from sourcefold.matching.title_cleanup import headline, paper_title
from sourcefold.matching.titles import FORM_WORDS, Title
from sourcefold.model import Hit
from sourcefold.text.canonical_urls import canonical_url
from sourcefold.text.identifiers import ARXIV_DOI_PREFIX, ID_NAMES, clean_ids, ids_in_url, isbn_keys
from sourcefold.text.patterns import regex

# Enough to recognise a copy, and about what a search engine shows.
OPENING_CHARS = 320

# bioRxiv and medRxiv share 10.1101 with their publisher's journals, whose suffixes start with a letter.
_PREPRINT_DOI = regex(
    r"10\.(?:1101/\d|64898/|48550/|21203/rs|2139/ssrn|20944/preprints|26434/chemrxiv|36227/techrxiv"
    r"|312(?:19|22|23|24|34|35)/|22541/(?:au|essoar)|1002/essoar|7287/peerj\.preprints|2196/preprints"
    r"|\d+/osf\.io/|32942/|33774/|32388/|51094/jxiv|1590/scielopreprints|3386/w\d|13140/rg"
    r"|5194/[a-z]+-20\d\d-\d+$)"
)
_NO_ISBNS: Set[str] = frozenset()
_PREPRINT_VENUE = regex(r"rxiv|^corr\b|\bssrn\b|research square|preprint")
_DOI_VERSION = regex(r"[./_-]v\d+$")
# eLife, the F1000 journals and the Cochrane Library give each revision of an article a DOI.
_REVISED_DOI = regex(r"(10\.(?:7554/elife\.|12688/\w+\.|1002/14651858\.[a-z]+)\d+)(?:\.(?:pub)?([1-9]\d?))?")
_COCHRANE_NUMBER = regex(r"\b((?:cd|mr)\d{6})\b", re.I)
# A citation that was split badly: "Gamma (1995). Title".
_YEAR_BEFORE_TITLE = regex(r"(?:\S+ )?[(\[]((?:19|20)\d\d)[a-z]?[)\]][.,]? (?=\S+ \S+ \S)")
_SCHOLARLY_PAGE = regex(
    r"\.pdf(?:$|\?)|/(?:papers?|publications?|paper_files)/|//(?:[\w-]+\.)*(?:openreview\.net|aclanthology\.org"
    r"|semanticscholar\.org|sciencedirect\.com|ieeexplore\.ieee\.org|academic\.oup\.com|jstor\.org|mlr\.press"
    r"|ssrn\.com|thecvf\.com|mdpi\.com|jamanetwork\.com|thelancet\.com|bmj\.com|cell\.com|openalex\.org)/"
)


class Link(NamedTuple):
    """Why two hits are one work. Stronger links are followed first."""

    strength: int
    reason: str
    provisional: bool = False
    """The link counts only if the other records show a typo, or two databases that reword titles."""


IDENTIFIED = 1000
"""The strength of a shared identifier or link. Years, pages and authors cannot overrule it."""


class Profile:
    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        self.link = canonical_url(hit.url)
        self.copy_link = canonical_url(hit.open_access_url) if hit.open_access_url else ""
        self.is_paper = hit.kind == "paper"
        self.names = surnames(hit.authors) if self.is_paper else ()
        title, self.year = hit.title, _year(hit.published) or _year(hit.issued)
        if self.is_paper and not self.year and (cited := _YEAR_BEFORE_TITLE.match(title)):
            title, self.year = title[cited.end() :], int(cited[1])
        self.issue_year = _year(hit.issued) or self.year
        self.title = Title(
            paper_title(title, self.names) if self.is_paper else headline(hit, lambda: self.site)
        )
        self.isbns = isbn_keys(", ".join(hit.isbns)) if hit.isbns else _NO_ISBNS
        self.volume = volume_number(hit.volume) if hit.volume else None
        self.pages = page_range(hit.pages) if hit.pages else None
        self.ids = ids_in_url(hit.url)
        self.link_is_id = bool(self.ids)
        if hit.kind in ("forum", "code"):
            # A post that links to a paper is not the paper.
            self.link = "" if self.ids else self.link
            self.ids = {}
        elif hit.ids:
            self.ids |= clean_ids(hit.ids)
        self.preprint = bool(self.ids or self.is_paper) and self._is_preprint()
        self.claims = self._claims() if self.ids else {}
        """Identifiers by issuer. An issuer gives a work only one, so two different values mean two works."""
        self.revised, self.revision = self._revision() if self.is_paper or self.claims else ("", 0)
        """The part of its DOI that all revisions of an article share, and which of them this is."""

    @cached_property
    def site(self) -> str:
        link = canonical_url(self.hit.publisher_url) if self.hit.publisher_url else self.link
        return link[len("https://") :].partition("/")[0].partition("?")[0]

    @cached_property
    def recurring(self) -> bool:
        """Whether many works have the title. Also set when other records show it to be that of a column."""
        return all(map(str.isdigit, self.title.content - FORM_WORDS))

    @cached_property
    def related(self) -> set[str]:
        dois = (clean_ids({"doi": doi}).get("doi") for doi in self.hit.related_dois)
        return {doi for doi in dois if doi}

    @property
    def dois(self) -> set[str]:
        """The hit's own DOIs, with the one that arXiv gives to each of its papers."""
        dois = {self.ids["doi"]} if "doi" in self.ids else set()
        return dois | {ARXIV_DOI_PREFIX + self.ids["arxiv"]} if "arxiv" in self.ids else dois

    @property
    def opening(self) -> list[str]:
        return plain_words((self.hit.snippet or self.hit.text or "")[:OPENING_CHARS])

    @property
    def has_own_page(self) -> bool:
        """Whether the link can be more than a site's front page or a place on a shared page."""
        anchor = self.hit.url.partition("#")[2]
        shared = self.hit.link_is_shared or (anchor and anchor in (self.hit.entry_id or ""))
        return len(self.link) > len(f"https://{self.site}") and not shared

    @property
    def on_scholarly_page(self) -> bool:
        return _SCHOLARLY_PAGE.search(self.link) is not None

    @property
    def may_be_paper(self) -> bool:
        """Whether this can be a paper's page or citation, and not a post or a talk with the same title."""
        if self.is_paper or self.claims:
            return True
        return self.hit.kind == "web" and self.on_scholarly_page if self.hit.url else not self.hit.entry_id

    @property
    def may_be_story(self) -> bool:
        """Whether this is news or a page, or a record that only its byline made a paper."""
        hit = self.hit
        if not self.is_paper:
            return hit.kind in ("news", "web") and not self.ids
        cited = self.ids or hit.volume or hit.pages or hit.type or self.preprint
        return bool(self.link and hit.snippet) and not (cited or self.on_scholarly_page)

    def same_year(self, other: Profile) -> bool:
        """Whether a year of publication agrees, online or in an issue."""
        years = other.year, other.issue_year
        return self.year is not None and (self.year in years or self.issue_year in years)

    def correct_doi(self, doi: str) -> None:
        self.ids["doi"] = doi
        self.claims = self._claims()

    def same_site(self, other: Profile) -> bool:
        return f".{self.site}".endswith(f".{other.site}") or f".{other.site}".endswith(f".{self.site}")

    def _revision(self) -> tuple[str, int]:
        if found := _REVISED_DOI.fullmatch(self.claims.get("doi", "")):
            return found[1], int(found[2] or 1)
        # MEDLINE and Embase give a Cochrane review's number as its page or its issue.
        review = "cochrane" in (self.hit.venue or "").lower() and _COCHRANE_NUMBER.search(
            f"{self.hit.issue} {self.hit.pages}"
        )
        return (f"10.1002/14651858.{review[1].lower()}", 1) if review else ("", 0)

    def _is_preprint(self) -> bool:
        hit = self.hit
        if hit.type == "preprint" or (hit.venue and _PREPRINT_VENUE.search(hit.venue.lower())):
            return True
        if "doi" in self.ids:
            return _PREPRINT_DOI.match(self.ids["doi"]) is not None and not self._in_venue_beyond_arxiv()
        return "arxiv" in self.ids and not self._in_venue_beyond_arxiv()

    def _in_venue_beyond_arxiv(self) -> bool:
        return self.is_paper and "arxiv" in self.ids and bool(self.hit.venue and self.hit.authors)

    def _claims(self) -> dict[str, str]:
        claims = {name: value for name, value in self.ids.items() if name in ID_NAMES}
        doi = claims.get("doi", "")
        if doi.startswith(ARXIV_DOI_PREFIX):
            del claims["doi"]
        elif doi and (_PREPRINT_DOI.match(doi) or (self.hit.type == "preprint" and "arxiv" not in claims)):
            claims[f"preprint {doi.partition('/')[0]}"] = _DOI_VERSION.sub("", claims.pop("doi"))
        if self.preprint and "doi" not in claims:
            # PubMed numbers a preprint apart from its article.
            for name in claims.keys() & {"pmid", "pmcid"}:
                claims[f"preprint {name}"] = claims.pop(name)
        return claims


def _year(date: str | None) -> int | None:
    return int(date[:4]) if date and date[:4].isdecimal() else None
