"""What a page says of itself in `citation_*` and Dublin Core tags, JSON-LD and Open Graph."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from sourcefold.model import Author, Hit, Kind, PaperType
from sourcefold.reading.html.tree import is_inside, parent_of, text_of
from sourcefold.text.authors import authors_in
from sourcefold.text.cleaning import decode_entities, plain, shorten, tidy, words
from sourcefold.text.dates import parse_date
from sourcefold.text.hits import clean_hit
from sourcefold.text.identifiers import clean_ids, ids_in_url
from sourcefold.text.names import ORGANISATION
from sourcefold.text.urls import host

type _Node = dict[str, Any]

_LONGEST_VALUE = 5000
_LONGEST_NAME = 300
_MOST_AUTHORS = 5000
# The first that a page declares is the page. A story may also declare the paper that it reports on.
_SCHEMA_KINDS: tuple[tuple[str, Kind], ...] = (
    ("NewsArticle", "news"),
    ("BlogPosting", "blog"),
    ("DiscussionForumPosting", "forum"),
    ("QAPage", "forum"),
    ("ScholarlyArticle", "paper"),
    ("Article", "web"),
    ("Report", "web"),
    ("Dataset", "web"),
    ("Recipe", "web"),
    ("WebPage", "web"),
)
# The tag that names where a paper appeared also tells what sort of paper it is.
_VENUE_TAGS: dict[str, PaperType] = {
    "citation_conference_title": "conference",
    "citation_inbook_title": "chapter",
    "citation_journal_title": "article",
    "citation_book_title": "chapter",
    "citation_dissertation_institution": "thesis",
    "citation_technical_report_institution": "report",
    "prism.publicationname": "article",
}
_DOI_TAGS = ("citation_doi", "prism.doi", "dc.identifier.doi", "dc.identifier")
_ISSUE_DATE_TAGS = ("citation_publication_date", "citation_date", "citation_cover_date", "citation_year")
_OTHER_DATE_TAGS = (
    "article:published_time", "prism.publicationdate", "dc.date.issued", "dc.issued", "dc.date",
    "datepublished", "date", "pubdate",
)  # fmt: skip
_LAST_PART = re.compile(r"(.+) [-|–—·»] (.+)")
_NOT_A_NAME = re.compile(r"https?:|www\.|@|\W*$|(?:admin|administrator|unknown|none|null)$", re.I)


class Metadata:
    def __init__(self, page: HtmlElement) -> None:
        self._page = page
        self._tags: defaultdict[str, list[str]] = defaultdict(list)
        for tag in page.iter("meta"):
            # Microdata in the body may describe a comment or a cited work.
            name = (
                tag.get("name")
                or tag.get("property")
                or (parent_of(tag).tag == "head" and tag.get("itemprop"))
            )
            if name and (content := tidy(tag.get("content", "")[:_LONGEST_VALUE])):
                self._tags[re.sub(r"^bepress_|(?<=^dc)terms", "", name.strip().lower())].append(content)
        nodes = list(_json_ld(page))
        self._by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
        self._work, self.kind = _own_work(nodes)
        if self.tag("citation_title") and self.tag(
            *_VENUE_TAGS, "citation_doi", "citation_arxiv_id", "citation_pdf_url"
        ):
            self.kind = "paper"
        is_one_item = self.kind == "web" and self.tag("og:type").lower() in ("article", "product")
        self.is_story = is_one_item or self.kind in ("news", "blog")
        """It is a story, a post or a product's description: one text, amid much else."""

    def tag(self, *names: str) -> str:
        """The content of the first of these `meta` tags that the page has."""
        return next((self._tags[name][0] for name in names if name in self._tags), "")

    def title(self, url: str) -> str:
        """The declared titles come first, since `<title>` usually has the site's name in it too."""
        if title := _plain(self.tag("citation_title")):
            return title
        headings = [text_of(each) for each in islice(self._page.iter("h1"), 10)]
        shown = next((text_of(each) for each in self._page.iter("title") if not is_inside(each, "svg")), "")
        headline = self._text(self._work.get("headline"))
        # Some sites put a summary in `headline`, so it comes first only if the page shows it as a title.
        if headline and headline in headings:
            return headline
        title = _plain(self.tag("og:title", "dc.title")) or shown or headline or next(iter(headings), "")
        if parts := _LAST_PART.fullmatch(title[:_LONGEST_VALUE]):
            ending = "".join(words(parts[2]))
            sites = ("".join(words(name)) for name in (self._site(), self._publisher()))
            if ending and (ending in sites or ending in host(url).split(".")[:-1]):
                return parts[1]
        return title

    def described(self, url: str) -> Hit | None:
        """None if the page declares nothing that a reference could use. Its `url` is left empty."""
        (published, issued), authors, ids = self._dates(), self._authors(), self._ids(url)
        if not (authors or published or ids or self._site() or self.tag("og:title", "citation_title")):
            return None
        venue_tag = next((name for name in _VENUE_TAGS if name in self._tags), "")
        sort = _VENUE_TAGS.get(venue_tag) or ("preprint" if "arxiv" in ids else None)
        kind = "paper" if "arxiv" in ids else self.kind
        venue, publisher = _plain(self.tag(venue_tag)), self._publisher()
        if sort in ("thesis", "report"):
            venue, publisher = "", venue
        elif kind == "paper":
            venue = venue or self._part_of("Periodical", "name")
        else:
            venue = venue or self._site() or (publisher if kind in ("news", "blog") else "")
        hit = Hit(
            title=self.title(url),
            url="",  # The address may hold a token, and this is cached.
            snippet=_plain(self.tag("citation_abstract", "og:description", "description")),
            authors=authors,
            published=published,
            issued=issued,
            venue=shorten(venue, _LONGEST_NAME),
            volume=self.tag("citation_volume", "prism.volume")
            or self._part_of("PublicationVolume", "volumeNumber"),
            issue=self.tag("citation_issue", "prism.number")
            or self._part_of("PublicationIssue", "issueNumber"),
            pages=self._pages(),
            publisher=shorten(publisher, _LONGEST_NAME) if publisher != venue else None,
            isbns=tuple(self._tags.get("citation_isbn", ())[:10]),
            type=sort if kind == "paper" else None,
            language=self._language(),
            ids=ids,
        )
        return clean_hit(hit, kind)

    def article_body(self) -> str:
        """The story as JSON-LD has it, which is the only copy on some pages that scripts draw."""
        body = self._work.get("articleBody")
        return body if isinstance(body, str) else ""

    def _dates(self) -> tuple[str | None, str | None]:
        """When it first appeared, and the date of its issue if that is another."""
        online, issued = self._date("citation_online_date"), self._date(*_ISSUE_DATE_TAGS)
        is_issue_first = online and issued and issued < online[: len(issued)]
        published = issued if is_issue_first else online or issued
        published = (
            published or _day(self._text(self._work.get("datePublished"))) or self._date(*_OTHER_DATE_TAGS)
        )
        return published, issued if issued != published else None

    def _pages(self) -> str:
        first = self.tag("citation_firstpage", "prism.startingpage") or self._text(
            self._work.get("pageStart")
        )
        last = self.tag("citation_lastpage", "prism.endingpage") or self._text(self._work.get("pageEnd"))
        # With an article's number as its first page, some give its length as the last. `123-9` is a range.
        is_range = len(last) > len(first) or last > first[-len(last) :]
        return f"{first}-{last}" if first and last and is_range else first

    def _date(self, *names: str) -> str | None:
        return next(filter(None, (_day(self.tag(name)) for name in names if name in self._tags)), None)

    def _language(self) -> str | None:
        code = self.tag("citation_language") or self._page.get("lang", "")
        return code if re.fullmatch(r"[a-zA-Z]{2}(?:[-_]\w{2,8})?", code) else None

    def _site(self) -> str:
        return _plain(self.tag("og:site_name")).rstrip(" -|–")

    def _publisher(self) -> str:
        return _plain(self.tag("citation_publisher", "dc.publisher")) or self._text(
            self._work.get("publisher")
        )

    def _ids(self, url: str) -> dict[str, str]:
        """Only from fields that name the page itself: its text and `citation_reference` name other works."""
        declared = [each for name in _DOI_TAGS for each in self._tags.get(name, ())]
        # On a story or a post, `sameAs` and the like may be the paper that it reports on.
        keys = ("doi", "identifier", "sameAs", "@id") if self.kind == "paper" else ("doi", "identifier")
        declared += [self._text(each) for key in keys for each in _listed(self._work.get(key))]
        dois = (
            each
            for each in declared
            if re.match(r"(?:(?:info:)?doi[:/] ?|https?://(?:dx\.)?doi\.org/)?10\.", each, re.I)
        )
        doi = re.sub(r"^.*?(?=10\.)", "", next(dois, ""))
        own = {"doi": doi, "arxiv": self.tag("citation_arxiv_id"), "pmid": self.tag("citation_pmid")}
        return ids_in_url(url) | clean_ids(own)

    def _authors(self) -> tuple[Author, ...]:
        names = self._tags.get("citation_author") or self.tag("citation_authors").split(";")
        if self.kind == "paper" and not any(names):
            names = self._tags.get("dc.creator", [])
        authors = [_cited_author(_plain(name)) for name in names[:_MOST_AUTHORS] if name.strip()]
        if not authors:
            listed = _listed(self._work.get("author") or self._work.get("creator"))[:_MOST_AUTHORS]
            authors = [author for each in listed for author in self._schema_authors(each)]
        for name in ("author", "article:author", "dc.creator", "parsely-author"):
            bylines = self._tags.get(name, [])[:_MOST_AUTHORS]
            authors = authors or list(
                dict.fromkeys(author for each in bylines for author in _byline(_plain(each)))
            )
        return tuple(author for author in authors if len(author.name) <= _LONGEST_NAME)

    def _schema_authors(self, value: object) -> tuple[Author, ...]:
        node = self._node(value)
        if family := self._text(node.get("familyName")):
            return (Author.person(family, self._text(node.get("givenName"))),)
        name = self._text(value)
        if name and "Organization" in _types(node):
            return (Author(name, organisation=True),)
        return _byline(name)

    def _part_of(self, sort: str, key: str) -> str:
        node = self._work
        for _ in range(3):
            node = self._node(next(iter(_listed(node.get("isPartOf"))), None))
            if sort in _types(node):
                return self._text(node.get(key))
        return ""

    def _node(self, value: object) -> _Node:
        if not isinstance(value, dict):
            return {}
        return self._by_id.get(str(value.get("@id")), {}) | value

    def _text(self, value: object) -> str:
        """A value of JSON-LD, which may be wrapped in a list or an object."""
        value = next(iter(_listed(value)), None)
        if node := self._node(value):
            value = node.get("value") or node.get("@value") or node.get("name")
        return _plain(str(value)[:_LONGEST_VALUE]) if type(value) in (str, int) else ""


def _json_ld(page: HtmlElement) -> Iterator[_Node]:
    """The outermost nodes. Those inside them are other things, such as cited works."""
    for script in page.iter("script"):
        if "ld+json" not in script.get("type", "").lower():
            continue
        try:
            # Sites often leave line breaks unescaped in strings.
            data = json.loads(
                re.sub(r"^\W*CDATA\[(?:\s*\*/)?|[/*\s]*\]\]>\W*$", "", script.text or ""), strict=False
            )
        except ValueError, RecursionError:
            continue
        for outer in _listed(data):
            for node in _listed(outer.get("@graph", outer)) if isinstance(outer, dict) else ():
                if isinstance(node, dict):
                    yield node
                    if isinstance(main := node.get("mainEntity"), dict):
                        yield main if "QAPage" not in _types(node) else main | {"@type": "QAPage"}


def _own_work(nodes: list[_Node]) -> tuple[_Node, Kind]:
    for sort, kind in _SCHEMA_KINDS:
        if found := [node for node in nodes if sort in _types(node)]:
            # Several with different headlines are a list of other pages.
            if len({str(node["headline"]) for node in found if "headline" in node}) > 2:
                continue
            return max(found, key=lambda node: "author" in node), kind
    return {}, "web"


def _plain(value: str) -> str:
    """Some values hold markup, but a title may also be about `<div>`."""
    return plain(value) if "</" in value else tidy(decode_entities(value))


def _types(node: _Node) -> str:
    return str(node.get("@type", ""))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _day(text: str) -> str | None:
    """The day by the publisher's clock, which is the one that the page shows and a reference gives."""
    date = parse_date(re.sub(r"(?<=\d{4}-\d\d-\d\d)[T ].*", "", text[:100]))
    return date[:10] if date and date >= "1000" else None


def _cited_author(name: str) -> Author:
    family, _, given = map(str.strip, name.partition(","))
    is_inverted = given and "," not in given and not ORGANISATION.search(name)
    return Author.person(family, given) if is_inverted else Author(name.strip(", "))


def _byline(text: str) -> tuple[Author, ...]:
    return () if _NOT_A_NAME.match(text) else authors_in(text[: _LONGEST_NAME * 3])
