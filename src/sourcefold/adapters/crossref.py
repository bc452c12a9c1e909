"""Crossref's works search: https://api.crossref.org"""

import re
from collections.abc import Iterable, Sequence
from typing import get_args

from msgspec import Raw, Struct, field

from sourcefold.source import (
    Author,
    Dropped,
    Flow,
    Hit,
    Info,
    Links,
    Next,
    Note,
    Notice,
    PaperType,
    Pause,
    Query,
    Rate,
    Response,
    Sent,
    Skipped,
    Steps,
    Total,
    decode_each,
    from_parts,
    get,
    plain,
)
from sourcefold.source.helpers.date_filters import day
from sourcefold.source.helpers.identifier_lookup import (
    Catalogue,
    clean_ids,
    fitting,
    is_missing_record,
    url_under,
)
from sourcefold.source.helpers.keywords import send_for_ranking
from sourcefold.source.helpers.paging import Page, Position, paged
from sourcefold.source.helpers.paper_records import (
    counted,
    filter_list,
    other_dois,
    paper_url,
    plain_abstract,
    plain_title,
)

# Naming `language`, `institution`, `subtype`, `edition-number` or `journal-issue` here is a 400,
# so only whole records have them.
_FIELDS = (
    "DOI,title,subtitle,abstract,author,editor,issued,published-print,container-title,volume,issue,page,"
    "article-number,type,publisher,ISBN,is-referenced-by-count,relation,updated-by,score"
)
_HEADING = re.compile(r"^\s*<(?:jats:)?title>\s*(?:abstract|summary)\W*?</(?:jats:)?title>", re.I)
_LIMIT = re.compile(r"([1-9]\d{0,5})/(\d{1,4})s", re.A)
_VERSION_RELATIONS = ("is-preprint-of", "has-preprint", "is-version-of", "has-version", "is-identical-to")
_RETRACTIONS = ("retraction", "withdrawal", "removal")
_NOTICES = {
    **dict.fromkeys(_RETRACTIONS, Notice("retraction")),
    **dict.fromkeys(("correction", "erratum", "corrigendum"), Notice("correction")),
    "expression_of_concern": Notice("expression_of_concern"),
    "partial_retraction": Notice("partial_retraction"),
}
# No limit is documented, so a batch stays within the shortest that servers commonly set on an address.
_BATCH_CHARS = 3800
# Peer reviews and components repeat their paper's title; the rest are grants or whole journals.
_NOT_PAPERS = ("peer-review", "component", "grant", "journal", "journal-volume", "journal-issue")
_TYPES: dict[str | None, PaperType] = {
    "journal-article": "article",
    "posted-content": "preprint",
    "proceedings-article": "conference",
    "book-chapter": "chapter",
    "book-section": "chapter",
    "book-part": "chapter",
    "reference-entry": "chapter",
    "book": "book",
    "monograph": "book",
    "edited-book": "book",
    "reference-book": "book",
    "book-set": "book",
    "proceedings": "book",
    "dissertation": "thesis",
    "report": "report",
    "dataset": "dataset",
}


class _Name(Struct):
    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    name: str | None = None
    orcid: str | None = field(name="ORCID", default=None)


_SERIES = re.compile(r"^(?:Lecture Notes|Communications|Methods) in |\bSeries\b")


class _Date(Struct, rename="kebab"):
    date_parts: list[list[int | None]] = []


class _Issue(Struct, rename="kebab"):
    published_print: _Date | None = None
    published_online: _Date | None = None


class _Relation(Struct, rename="kebab"):
    id: str = ""
    id_type: str = ""


class _Update(Struct):
    type: str = ""
    doi: str = field(name="DOI", default="")
    updated: _Date | None = None


class _Item(Struct, rename="kebab"):
    doi: str = field(name="DOI")
    title: list[str] = []
    subtitle: list[str] = []
    abstract: str = ""
    author: list[_Name] = []
    editor: list[_Name] = []
    issued: _Date | None = None
    """The earliest date of publication, whatever its name suggests."""
    published_print: _Date | None = None
    journal_issue: _Issue | None = None
    container_title: list[str] = []
    institution: list[_Name] = []
    volume: str | None = None
    issue: str | None = None
    page: str | None = None
    article_number: str | None = None
    type: str | None = None
    subtype: str = "preprint"
    language: str | None = None
    publisher: str | None = None
    edition_number: str | None = None
    isbns: list[str] = field(name="ISBN", default_factory=list)
    is_referenced_by_count: int | None = None
    relation: dict[str, list[_Relation]] = {}
    updated_by: list[_Update] = []
    score: float | None = None


class _Results(Struct, rename="kebab"):
    items: list[Raw]
    total_results: int


class _SearchReply(Struct):
    message: _Results


class _WorkReply(Struct):
    message: Raw


class _Cited(Struct):
    doi: str = field(name="DOI", default="")


class _Citing(Struct):
    reference: list[_Cited] = []


class _CitingReply(Struct):
    message: _Citing


class Crossref(Catalogue):
    info = Info(
        name="crossref",
        kind="paper",
        summary="Publishers' own records of works with a DOI",
        terms_of_use="One search a second, or three with `contact` set. Abstracts may be under copyright.",
        endpoint="https://api.crossref.org/works",
        rate=Rate(min_interval=1.0, max_concurrency=1),
        # The service allows 1,000, but whole records are over 10 KB each.
        page_size=250,
        filters=("since", "until", "types"),
        types=get_args(PaperType),
        reads_operators=True,
        loose=True,
        cache_ttl=6 * 3600,
    )
    looks_up = ("doi",)
    batch_size = 100
    reads_references = True
    graph = ("references",)

    def rate(self) -> Rate:
        return Rate(min_interval=1 / 3, max_concurrency=3) if self.contact else self.info.rate

    def find(self, query: Query) -> Flow:
        # Crossref matches any word and has no operators, so sorting by date would put poor matches first.
        if query.open_access:
            yield Skipped("Crossref does not say which works are open access")
            return
        if not (sent := (yield from send_for_ranking(query.terms))):
            return
        dates = filter_list({"from-pub-date": day(query.since), "until-pub-date": day(query.until)})
        filters = [dates, *(f"type:{name}" for name, ours in _TYPES.items() if ours in query.types)]

        def fetch(at: Position) -> Steps[Page]:
            response = yield from self._get(
                self.endpoint,
                query=sent.text,
                filter=",".join(filter(None, filters)) or None,
                select=None if query.language else _FIELDS,
                rows=at.size,
                offset=at.offset or None,
            )
            results = response.json(_SearchReply).message
            yield from counted(results.total_results, len(results.items), at)
            hits = yield from _papers(results.items)
            return Page(hits, at.has_next(len(results.items), results.total_results))

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        # A comma would end the filter.
        together = [value for value in values if "," not in value and len(values) > 1]
        items: list[Raw] = []
        if together:
            dois = ",".join(f"doi:{value}" for value in together)
            response = yield from self._get(self.endpoint, filter=dois, rows=len(together))
            items += response.json(_SearchReply).message.items
        for value in (value for value in values if value not in together):
            if (response := (yield from self._get(url_under(self.endpoint, value)))).status != 404:
                items.append(response.json(_WorkReply).message)
        return [*map(_to_hit, (yield from decode_each(items, _Item)))]

    def batches(self, scheme: str, values: Sequence[str]) -> Iterable[tuple[str, ...]]:
        return fitting(values, self.batch_size, _BATCH_CHARS)

    def find_reference(self, text: str) -> Flow:
        yield Sent(text)
        response = yield from self._get(
            self.endpoint, **{"query.bibliographic": text}, rows=5, select=_FIELDS
        )
        yield from (yield from _papers(response.json(_SearchReply).message.items))

    def links(self, query: Query, job: Links) -> Flow:
        if job.cursor:
            hits = yield from self.look_up("doi", dois := tuple(job.cursor.split()))
            yield from hits
            yield Dropped("unmatched", max(0, len(dois) - len(hits)))
            return
        yield Sent(doi := job.seed.ids["doi"])
        listed = (yield from self._get(url_under(self.endpoint, doi))).json(_CitingReply).message.reference
        if not listed:
            yield Note("a publisher has deposited no list of references")
        known = [clean_ids({"doi": each.doi}).get("doi") for each in listed]
        yield Total(len(listed))
        yield Dropped("unmatched", known.count(None))
        for batch in self.batches("doi", list(dict.fromkeys(filter(None, known)))):
            yield Next(" ".join(batch))

    def check(self, response: Response) -> None:
        if not is_missing_record(response, self.endpoint):
            super().check(response)

    def _get(self, url: str, **params: object) -> Steps[Response]:
        response = yield from get(url, {**params, "mailto": self.contact})
        stated = "/".join(response.headers.get(f"x-rate-limit-{part}", "") for part in ("limit", "interval"))
        if (limit := _LIMIT.fullmatch(stated)) and (
            gap := int(limit[2]) / int(limit[1])
        ) > self.rate().min_interval:
            yield Pause(gap)
        return response


def _papers(results: list[Raw]) -> Steps[list[Hit]]:
    items = yield from decode_each(results, _Item)
    papers = [_to_hit(item) for item in items if item.type not in _NOT_PAPERS]
    yield Dropped("not_a_paper", len(items) - len(papers))
    return papers


def _to_hit(item: _Item) -> Hit:
    ids = {"doi": item.doi}
    kind = None if item.type == "posted-content" and item.subtype == "other" else _TYPES.get(item.type)
    venue, series = _containers(item, kind)
    institution = plain(item.institution[0].name) if item.institution else None
    issue = item.journal_issue or _Issue()
    versions = [each for name in _VERSION_RELATIONS for each in item.relation.get(name, ())]
    return Hit(
        title=_title(item),
        url=paper_url(ids) or "",
        snippet=plain_abstract(_HEADING.sub("", item.abstract)),
        authors=tuple(map(_to_author, item.author)),
        published=_date(item.issued),
        issued=_date(item.published_print) or _date(issue.published_print) or _date(issue.published_online),
        venue=venue or (institution if kind in (None, "preprint", "dataset") else None),
        volume=item.volume,
        issue=item.issue,
        pages=item.page or item.article_number,
        # The editor of an authored article only handled its review, and does not belong in a citation.
        editors=() if kind == "article" and item.author else tuple(map(_to_author, item.editor)),
        publisher=(institution if kind in ("thesis", "report") else None) or plain(item.publisher),
        series=series,
        # Publishers put 0 where a book has no edition number.
        edition=None if item.edition_number == "0" else item.edition_number,
        isbns=tuple(item.isbns),
        type=kind,
        language=item.language,
        # None rather than False, because Crossref may lack the notice of a retraction.
        retracted=_is_retracted(item.updated_by) or None,
        citations=item.is_referenced_by_count,
        ids=ids,
        score=item.score,
        related_dois=other_dois((each.id for each in versions if each.id_type == "doi"), item.doi),
        notices=tuple(
            Notice(notice.type, clean_ids({"doi": update.doi}).get("doi"), _date(update.updated))
            for update in item.updated_by
            if (notice := _NOTICES.get(update.type.lower()))
        ),
    )


def _is_retracted(updates: list[_Update]) -> bool:
    """A retraction may be any of a work's notices, and stands until a later one reinstates the work."""
    notices = [(update.type.lower(), _date(update.updated) or "") for update in updates]
    reinstated = max((date for kind, date in notices if kind == "reinstatement"), default="")
    return any(kind in _RETRACTIONS and not "" < date < reinstated for kind, date in notices)


def _containers(item: _Item, kind: PaperType | None) -> tuple[str | None, str | None]:
    """The venue and the series, which Crossref puts in one list."""
    titles = [*map(plain_title, item.container_title)]
    if not titles:
        return None, None
    if kind in ("book", "report", "thesis"):
        return None, titles[0]
    if kind in ("chapter", "conference") and titles[0] != titles[-1]:
        # The series usually comes first.
        swapped = _SERIES.search(titles[-1]) and not _SERIES.search(titles[0])
        return (titles[0], titles[-1]) if swapped else (titles[-1], titles[0])
    return titles[0], None


def _to_author(name: _Name) -> Author:
    if name.family:
        return Author.person(plain(name.family), plain(name.given), plain(name.suffix), name.orcid)
    return Author(plain(name.name or name.given), name.orcid, organisation=bool(name.name))


def _date(date: _Date | None) -> str | None:
    return from_parts(*date.date_parts[0][:3]) if date and date.date_parts else None


def _title(item: _Item) -> str:
    title, subtitle = (plain_title(each[0]) if each else "" for each in (item.title, item.subtitle))
    if subtitle.lower() in title.lower():
        return title
    return f"{title} {subtitle}" if title[-1:] in ":?!." else f"{title}: {subtitle}"
