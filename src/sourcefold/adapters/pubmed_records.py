"""PubMed's XML records, of articles and of books, as hits. Europe PMC shares their MEDLINE conventions."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sourcefold.source import Author, Hit, Notice, PaperType, from_parts, interval
from sourcefold.source.helpers.paper_records import content, other_dois, plain_abstract, plain_typed

if TYPE_CHECKING:
    from lxml.etree import _Element

# MEDLINE's languages go by ISO 639-2/B codes, and by name in PubMed's queries.
_LANGUAGES = [
    row.split(":")
    for row in """
    ar:ara:arabic bg:bul:bulgarian cs:cze:czech da:dan:danish de:ger:german el:gre:greek en:eng:english
    es:spa:spanish fa:per:persian fi:fin:finnish fr:fre:french he:heb:hebrew hr:hrv:croatian hu:hun:hungarian
    is:ice:icelandic it:ita:italian ja:jpn:japanese ko:kor:korean lt:lit:lithuanian nl:dut:dutch
    no:nor:norwegian pl:pol:polish pt:por:portuguese ro:rum:romanian ru:rus:russian sk:slo:slovak
    sl:slv:slovenian sr:srp:serbian sv:swe:swedish tr:tur:turkish uk:ukr:ukrainian zh:chi:chinese
    """.split()  # noqa: SIM905
]
LANGUAGE_TAGS = {code: tag for tag, code, _ in _LANGUAGES}
LANGUAGE_NAMES = {tag: name for tag, _, name in _LANGUAGES}

_CITED_DOI = re.compile(r"\bdoi: ?(10\.\S+)", re.I)
_YEAR = re.compile(r"\d{4}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PREPRINT_SERVER = re.compile(r"\w*rxiv\b|Res Sq\b", re.I)
_ID_NAMES = {"doi": "doi", "pmc": "pmcid"}
_RETRACTIONS = ("RetractionIn", "RetractedandRepublishedIn")
# By the type of link, in lower case and without spaces, since Europe PMC writes `Erratum in` for `ErratumIn`.
_NOTICES = {
    **dict.fromkeys(map(str.lower, _RETRACTIONS), Notice("retraction")),
    "erratumin": Notice("correction"),
    "expressionofconcernin": Notice("expression_of_concern"),
}


class _Fields:
    """An element's children by their tag, which is quicker than following a path for each field."""

    def __init__(self, element: _Element | None) -> None:
        self._element = element
        self.first = {} if element is None else {child.tag: child for child in reversed(element)}

    def __getitem__(self, tag: str) -> _Fields:
        return _Fields(self.first.get(tag))

    def all(self, tag: str) -> Iterable[_Element]:
        return self._element.iterchildren(tag) if self._element is not None and tag in self.first else ()

    def text(self, tag: str) -> str:
        return _text(self.first[tag]) if tag in self.first else ""

    def texts(self, tag: str) -> list[str]:
        return [*map(_text, self.all(tag))]


def to_hit(record: _Element) -> Hit:
    """Only children are read: a search of descendants would also find the ids and titles of cited works."""
    in_book = record.tag == "PubmedBookArticle"
    citation = _Fields(record)["BookDocument" if in_book else "MedlineCitation"]
    article = citation if in_book else citation["Article"]
    book, journal = article["Book"], article["Journal"]
    issue = journal["JournalIssue"]
    title = article.text("ArticleTitle") or article.text("VernacularTitle")
    types = (article if in_book else article["PublicationTypeList"]).texts("PublicationType")
    kind: PaperType = "preprint" if "Preprint" in types else "article"
    if in_book:
        kind = "book" if title in ("", book.text("BookTitle")) else "chapter"
    listed = {each.get("IdType", ""): _text(each) for each in record.iterfind("*/ArticleIdList/ArticleId")}
    ids = {ours: listed[theirs] for theirs, ours in _ID_NAMES.items() if theirs in listed}
    locations = (book if kind == "book" else article).all("ELocationID")
    ids.setdefault("doi", next((_text(each) for each in locations if each.get("EIdType") == "doi"), ""))
    ids["pmid"] = citation.text("PMID")
    links = [
        (link.get("RefType"), link.findtext("RefSource", ""))
        for link in citation["CommentsCorrectionsList"].all("CommentsCorrections")
    ]
    # An update is the same work only when it is a preprint's; a review's update is a new work.
    versions = [
        cited
        for relation, cited in links
        if (relation == "UpdateIn" and kind == "preprint")
        or (relation == "UpdateOf" and _PREPRINT_SERVER.match(cited))
    ]
    published, issued = _book_dates(article, book) if in_book else _article_dates(article, issue)
    return Hit(
        title=title or book.text("BookTitle"),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{ids['pmid']}/",
        snippet=" ".join(map(_section, article["Abstract"].all("AbstractText"))),
        authors=_people(article, "authors") or _people(book, "authors"),
        published=published,
        issued=issued,
        venue=book.text("BookTitle") if kind == "chapter" else journal.text("Title"),
        volume=book.text("Volume") or issue.text("Volume"),
        issue=issue.text("Issue"),
        pages=article["Pagination"].text("MedlinePgn"),
        editors=_people(article, "editors") or _people(book, "editors"),
        publisher=book["Publisher"].text("PublisherName"),
        series=book.text("CollectionTitle"),
        edition=book.text("Edition"),
        isbns=tuple(book.texts("Isbn")),
        type=kind,
        is_review=not {"Review", "Systematic Review", "Scoping Review"}.isdisjoint(types),
        language=_language(article.texts("Language")),
        tags=tuple(word for each in citation.all("KeywordList") for word in _Fields(each).texts("Keyword")),
        retracted="Retracted Publication" in types or any(link[0] in _RETRACTIONS for link in links) or None,
        open_access_url=_free_copy(listed),
        ids=ids,
        related_dois=other_dois(cited_dois(versions), ids["doi"]) if versions else (),
        notices=notices_in(links),
    )


def notices_in(links: Iterable[tuple[str | None, str]]) -> tuple[Notice, ...]:
    """From a record's links to other papers, each a type and a citation."""
    return tuple(
        Notice(notice.type, next(iter(other_dois(cited_dois([citation]), None)), None))
        for relation, citation in links
        if (notice := _NOTICES.get((relation or "").lower().replace(" ", "")))
    )


def _text(element: _Element) -> str:
    return plain_abstract(content(element)) if len(element) else plain_typed(element.text)


def _free_copy(ids: dict[str, str]) -> str | None:
    if pmcid := ids.get("pmc"):
        return f"https://pmc.ncbi.nlm.nih.gov/articles/{pmcid}/"
    accession = ids.get("bookaccession")
    return accession and f"https://www.ncbi.nlm.nih.gov/books/{accession}/"


def _language(codes: list[str]) -> str | None:
    """The work's language, or None if it has several, so that our filter keeps it as PubMed's does."""
    return LANGUAGE_TAGS.get(codes[0]) if len(codes) == 1 else None


def _section(part: _Element) -> str:
    label = part.get("Label")
    return f"{label}: {_text(part)}" if label else _text(part)


def _people(holder: _Fields, role: str) -> tuple[Author, ...]:
    lists = (each for each in holder.all("AuthorList") if each.get("Type", "authors") == role)
    # A name that an erratum has corrected stays in the list, marked as not valid.
    return tuple(
        [
            _to_author(name)
            for each in lists
            for name in each.iterchildren("Author")
            if name.get("ValidYN") != "N"
        ]
    )


def _to_author(author: _Element) -> Author:
    parts = {part.tag: part.text for part in author}
    orcid = author.findtext("Identifier[@Source='ORCID']", "") if "Identifier" in parts else ""
    link = f"https://orcid.org/{orcid}" if (orcid := orcid.strip().rpartition("/")[2]) else None
    if "CollectiveName" in parts:
        return Author(_Fields(author).text("CollectiveName"), link, organisation=True)
    given = parts.get("ForeName") or parts.get("Initials")
    return Author.person(parts.get("LastName"), given, parts.get("Suffix"), link)


def _article_dates(article: _Fields, issue: _Fields) -> tuple[str | None, str | None]:
    """The first publication and the issue. The online date may be years before the issue's, or after it."""
    online, issued = _date(article, "ArticleDate"), _date(issue, "PubDate")
    if online and issued:
        return min(online, issued, key=lambda date: interval(date)[1]), issued
    return online or issued, issued


def _book_dates(chapter: _Fields, book: _Fields) -> tuple[str | None, str | None]:
    """The publication and issue dates. A chapter added later has its own date, not the book's."""
    added, issued = _date(chapter, "ContributionDate"), _date(book, "PubDate")
    return added or issued, None if added and issued and issued < added else issued


def _date(holder: _Fields, tag: str) -> str | None:
    date = {part.tag: (part.text or "").strip().lower() for part in holder.first.get(tag, ())}
    # MedlineDate is free text, such as "1998 Dec-1999 Jan".
    if not (year := _YEAR.search(date.get("Year") or date.get("MedlineDate", ""))):
        return None
    month, day = date.get("Month", ""), date.get("Day", "")
    if month in _MONTHS:
        month = str(_MONTHS.index(month) + 1)
    return from_parts(
        int(year[0]), *[int(part) if part.isdecimal() and len(part) < 5 else None for part in (month, day)]
    )


def cited_dois(citations: Iterable[str]) -> list[str]:
    """The DOIs in MEDLINE's citation strings."""
    return [doi for citation in citations for doi in _CITED_DOI.findall(citation)]
