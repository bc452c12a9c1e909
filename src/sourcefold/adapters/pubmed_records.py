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


def to_hit(record: _Element) -> Hit:
    """Paths are exact: a search of descendants would also find the ids and titles of cited works."""
    in_book = record.tag == "PubmedBookArticle"
    article = "BookDocument" if in_book else "MedlineCitation/Article"

    def text(path: str) -> str:
        return _text(record.find(f"{article}/{path}"))

    def texts(path: str) -> list[str]:
        return [*map(_text, record.iterfind(f"{article}/{path}"))]

    def book(path: str) -> str:
        return text(f"Book/{path}") if in_book else ""

    title = text("ArticleTitle") or text("VernacularTitle")
    types = texts("PublicationType" if in_book else "PublicationTypeList/PublicationType")
    kind: PaperType = "preprint" if "Preprint" in types else "article"
    if in_book:
        kind = "book" if title in ("", book("BookTitle")) else "chapter"
    listed = {each.get("IdType", ""): _text(each) for each in record.iterfind("*/ArticleIdList/ArticleId")}
    ids = {ours: listed[theirs] for theirs, ours in _ID_NAMES.items() if theirs in listed}
    ids.setdefault("doi", (book if kind == "book" else text)("ELocationID[@EIdType='doi']"))
    ids["pmid"] = _text(record.find("*/PMID"))
    links = [
        (link.get("RefType"), link.findtext("RefSource", ""))
        for link in record.iterfind("*/CommentsCorrectionsList/CommentsCorrections")
    ]
    # An update is the same work only when it is a preprint's; a review's update is a new work.
    versions = [
        citation
        for relation, citation in links
        if (relation == "UpdateIn" and kind == "preprint")
        or (relation == "UpdateOf" and _PREPRINT_SERVER.match(citation))
    ]
    published, issued = _book_dates(record) if in_book else _article_dates(record)
    return Hit(
        title=title or book("BookTitle"),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{ids['pmid']}/",
        snippet=" ".join(map(_section, record.iterfind(f"{article}/Abstract/AbstractText"))),
        authors=_people(record, article, "authors"),
        published=published,
        issued=issued,
        venue=book("BookTitle") if kind == "chapter" else text("Journal/Title"),
        volume=book("Volume") or text("Journal/JournalIssue/Volume"),
        issue=text("Journal/JournalIssue/Issue"),
        pages=text("Pagination/MedlinePgn"),
        editors=_people(record, article, "editors"),
        publisher=book("Publisher/PublisherName"),
        series=book("CollectionTitle"),
        edition=book("Edition"),
        isbns=tuple(texts("Book/Isbn")) if in_book else (),
        type=kind,
        is_review=not {"Review", "Systematic Review", "Scoping Review"}.isdisjoint(types),
        language=_language(texts("Language")),
        tags=tuple(map(_text, record.iterfind("*/KeywordList/Keyword"))),
        retracted="Retracted Publication" in types or any(link[0] in _RETRACTIONS for link in links) or None,
        open_access_url=_free_copy(listed),
        ids=ids,
        related_dois=other_dois(cited_dois(versions), ids["doi"]),
        notices=notices_in(links),
    )


def notices_in(links: Iterable[tuple[str | None, str]]) -> tuple[Notice, ...]:
    """From a record's links to other papers, each a type and a citation."""
    return tuple(
        Notice(notice.type, next(iter(other_dois(cited_dois([citation]), None)), None))
        for relation, citation in links
        if (notice := _NOTICES.get((relation or "").lower().replace(" ", "")))
    )


def _text(element: _Element | None) -> str:
    has_markup = element is not None and len(element) > 0
    return (plain_abstract if has_markup else plain_typed)(content(element))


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


def _people(record: _Element, article: str, role: str) -> tuple[Author, ...]:
    """The authors or editors of the article or chapter, or else those of its book."""
    for holder in (article, f"{article}/Book"):
        lists = [
            each for each in record.iterfind(f"{holder}/AuthorList") if each.get("Type", "authors") == role
        ]
        # A name that an erratum has corrected stays in the list, marked as not valid.
        if names := [
            name for each in lists for name in each.iterfind("Author") if name.get("ValidYN") != "N"
        ]:
            return tuple(map(_to_author, names))
    return ()


def _to_author(author: _Element) -> Author:
    parts = {part.tag: part.text for part in author}
    orcid = author.findtext("Identifier[@Source='ORCID']", "").strip().rpartition("/")[2]
    link = f"https://orcid.org/{orcid}" if orcid else None
    if "CollectiveName" in parts:
        return Author(_text(author.find("CollectiveName")), link, organisation=True)
    given = parts.get("ForeName") or parts.get("Initials")
    return Author.person(parts.get("LastName"), given, parts.get("Suffix"), link)


def _article_dates(record: _Element) -> tuple[str | None, str | None]:
    """The first publication and the issue. The online date may be years before the issue's, or after it."""
    issued = _date(record.find("*/Article/Journal/JournalIssue/PubDate"))
    dates = filter(None, (_date(record.find("*/Article/ArticleDate")), issued))
    return min(dates, key=lambda date: interval(date)[1], default=None), issued


def _book_dates(record: _Element) -> tuple[str | None, str | None]:
    """The publication and issue dates. A chapter added later has its own date, not the book's."""
    added, issued = (_date(record.find(path)) for path in ("*/ContributionDate", "*/Book/PubDate"))
    return added or issued, None if added and issued and issued < added else issued


def _date(date: _Element | None) -> str | None:
    if date is None:
        return None
    # MedlineDate is free text, such as "1998 Dec-1999 Jan".
    year = re.search(r"\d{4}", date.findtext("Year") or date.findtext("MedlineDate", ""))
    month, day = (date.findtext(part, "").strip().lower() for part in ("Month", "Day"))
    if month in _MONTHS:
        month = str(_MONTHS.index(month) + 1)
    parts = (year[0] if year else "", month, day)
    return from_parts(*(int(part) if re.fullmatch(r"\d{1,4}", part) else None for part in parts))


def cited_dois(citations: Iterable[str]) -> list[str]:
    """The DOIs in MEDLINE's citation strings."""
    return [doi for citation in citations for doi in _CITED_DOI.findall(citation)]
