"""PubMed, through NCBI's E-utilities: https://www.ncbi.nlm.nih.gov/books/NBK25499/"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched
from typing import ClassVar

import msgspec
from msgspec import Raw, Struct

from sourcefold.adapters.pubmed_query import Losses, compile_query
from sourcefold.adapters.pubmed_records import LANGUAGE_NAMES, to_hit
from sourcefold.source import (
    Dropped,
    Filter,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Key,
    Links,
    Next,
    Note,
    Query,
    Rate,
    Refusal,
    Response,
    Sent,
    SourceError,
    Steps,
    Term,
    Total,
    Truncated,
    decode_each,
    get,
    post,
    shorten,
    tidy,
    words,
)
from sourcefold.source.helpers.date_filters import closed_window, last_day
from sourcefold.source.helpers.identifier_lookup import Catalogue, carrying, url_under
from sourcefold.source.helpers.keywords import (
    Compiled,
    Node,
    literal,
)
from sourcefold.source.helpers.paging import Page, Position, matching, paged
from sourcefold.source.helpers.paper_records import counted, needs_post, with_parameters
from sourcefold.source.helpers.replies import linked

_LONGEST_READING = 500
_RECORDS_AT_ONCE = 200
_REACHABLE = 9999
_LINK_NAMES = {"references": "pubmed_pubmed_refs", "citations": "pubmed_pubmed_citedin"}
_JSON_ERROR = re.compile(rb'\s*\{.*?"ERROR"\s*:', re.S)


class _Warnings(Struct, frozen=True):
    phrasesnotfound: tuple[str, ...] = ()
    phrasesignored: tuple[str, ...] = ()
    quotedphrasesnotfound: tuple[str, ...] = ()


class _Found(Struct):
    count: int
    idlist: list[Raw]
    querytranslation: str = ""
    errorlist: _Warnings = _Warnings()
    warninglist: _Warnings = _Warnings()

    def losses(self) -> Losses:
        lists = (
            self.errorlist.phrasesnotfound,
            self.warninglist.phrasesignored,
            self.warninglist.quotedphrasesnotfound,
        )
        return Losses(*(tuple(words(text.partition("[")[0]) for text in texts) for texts in lists))


class _SearchReply(Struct):
    esearchresult: _Found


class PubMed(Catalogue):
    info = Info(
        name="pubmed",
        kind="paper",
        summary="Biomedical literature, with words expanded to MeSH terms",
        terms_of_use="Three requests a second, or ten with a key; a search takes two. Set `contact`.",
        endpoint="https://eutils.ncbi.nlm.nih.gov/entrez/eutils/",
        key=Key(("NCBI_API_KEY",), required=False),
        rate=Rate(min_interval=1 / 3),
        filters=("since", "until", "language", "types", "open_access"),
        types=("review", "article", "preprint", "chapter", "book"),
        reads_operators=True,
        cache_ttl=6 * 3600,
    )
    looks_up = ("pmid", "doi")
    graph = ("references", "citations")
    harvesting = Harvesting(cap=_REACHABLE)
    type_filters: ClassVar = {"review[pt]": "review", "preprint[pt]": "preprint"}

    def rate(self) -> Rate:
        return Rate(min_interval=1 / 10) if self.api_key else self.info.rate

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        filters = super().upstream_filters(query)
        return [name for name in filters if name != "language" or query.language in LANGUAGE_NAMES]

    def find(self, query: Query) -> Flow:
        # With no `sort` the latest additions come first.
        params = {"sort": None if query.newest_first else "relevance", **_dates(closed_window(query), "pdat")}
        start = Position(1, query.page_size)
        if not (searched := (yield from self._first_matches(query, params, start))):
            return
        sent, first = searched

        def fetch(at: Position) -> Steps[Page]:
            found = first if at == start else (yield from self._search({"term": sent.text, **params}, at))
            yield from counted(found.count, len(found.idlist), at)
            hits = yield from self._listed((yield from _pmids(found)))
            return Page(hits, at.has_next(len(found.idlist), found.count))

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        if scheme == "pmid":
            return carrying(scheme, values, (yield from self._records(values)))
        term = " OR ".join(f"{literal(Term(value), '[]*')}[doi]" for value in values)
        found = yield from self._search({"term": term}, Position(1, 5 * len(values)))
        return carrying(scheme, values, (yield from self._listed((yield from _pmids(found)))))

    def batches(self, scheme: str, values: Sequence[str]) -> Iterable[tuple[str, ...]]:
        return batched(values, _RECORDS_AT_ONCE if scheme == "pmid" else self.batch_size, strict=False)

    def links(self, query: Query, job: Links) -> Flow:
        if job.cursor:
            hits = yield from self._records(pmids := job.cursor.split())
            yield from hits
            yield Dropped("unmatched", max(0, len(pmids) - len(hits)))
            return
        name, pmid = _LINK_NAMES[job.direction], job.seed.ids["pmid"]
        yield Sent(with_parameters(pmid, linkname=name))
        reply = (yield from self._get("elink", dbfrom="pubmed", id=pmid, linkname=name)).xml("eLinkResult")
        linked_ids = reply.iterfind(f"LinkSet/LinkSetDb[LinkName='{name}']/Link/Id")
        pmids = [text for each in linked_ids if (text := (each.text or "").strip()).isdigit()]
        yield Total(len(pmids))
        for batch in batched(pmids, min(job.size, _RECORDS_AT_ONCE), strict=False):
            yield Next(" ".join(batch))

    def harvest(self, query: Query, job: Harvest) -> Flow:
        if job.cursor:
            checked, pmids = msgspec.json.decode(job.cursor, type=tuple[Node, list[str]])
            yield from matching(query, (yield from self._listed(pmids)), checked)
            return
        params = _dates(closed_window(query), "pdat")
        if job.window:
            # A record has one entry date, so parts by it add up. But a search takes only one range of dates,
            # so a date filter's own range is split, and a record with two dates may come in two parts.
            days = job.window.start.date().isoformat(), last_day(job.window)
            params = _dates(days, "pdat" if params else "edat")
        size = 0 if job.count_only else _REACHABLE
        if not (searched := (yield from self._first_matches(query, params, Position(1, size)))):
            yield Total(0)
            return
        sent, found = searched
        yield Sent(with_parameters(sent.text, **params))
        yield Total(found.count)
        for batch in batched((yield from _pmids(found)), _RECORDS_AT_ONCE, strict=False):
            yield Next(msgspec.json.encode((sent.checked, batch)).decode())

    def check(self, response: Response) -> None:
        if response.status == 400 and b"API key invalid" in response.body:
            raise SourceError("auth", "NCBI does not know this key; correct or remove it")
        super().check(response)
        if b"<ERROR>" in response.body or _JSON_ERROR.match(response.body):
            if b"backend failed" in response.body.lower():
                raise SourceError("unavailable", "PubMed's search is having trouble; try again later")
            raise SourceError("invalid_request", "PubMed rejected the request; check the query")

    def _first_matches(
        self, query: Query, params: Mapping[str, str | None], at: Position
    ) -> Steps[tuple[Compiled, _Found] | None]:
        """The term that was sent, with its filters, and PubMed's answer. None if there is nothing to ask."""

        def ask(losses: Losses) -> Steps[tuple[Compiled, _Found] | None]:
            if not (sent := (yield from compile_query(query, losses))):
                return None
            yield Sent(term := self._with_filters(sent.text, query))
            return sent._replace(text=term), (yield from self._search({"term": term, **params}, at))

        if not (searched := (yield from ask(Losses()))):
            return None
        _, first = searched
        # PubMed drops what it cannot search for, and still answers with success.
        losses = first.losses()
        yield from losses.notes(query.terms)
        # Nor does it reject a mistake in its own syntax, so this is the only sign of one.
        is_a_part = isinstance(query.job, Harvest) and query.job.window
        reading = shorten(tidy(first.querytranslation), _LONGEST_READING, "…")
        if query.terms.native and reading and not is_a_part:
            yield Note(f"PubMed read the query as: {reading}")
        if losses.make_it_wrong(query.terms, first.count):
            try:
                return (yield from ask(losses))
            except Refusal:
                if query.terms.exact or query.job:
                    raise
        return searched

    def _with_filters(self, text: str, query: Query) -> str:
        language = LANGUAGE_NAMES.get(query.language or "")
        types = " OR ".join(self.filters_for(query.types))
        filters = [
            language and f"{language}[la]",
            types and f"({types})",
            "free full text[sb]" * query.open_access,
        ]
        return " AND ".join([f"({text})", *filter(None, filters)]) if any(filters) else text

    def _search(self, params: dict[str, str | None], at: Position) -> Steps[_Found]:
        response = yield from self._get(
            "esearch", **params, retmode="json", retmax=at.size, retstart=at.offset
        )
        return response.json(_SearchReply).esearchresult

    def _listed(self, pmids: Sequence[str]) -> Steps[list[Hit]]:
        if not pmids:
            return []
        by_pmid = {hit.ids["pmid"]: hit for hit in (yield from self._records(pmids))}
        hits = linked((by_pmid[pmid] for pmid in pmids if pmid in by_pmid), out_of=len(pmids))
        if missing := len(pmids) - len(hits):
            yield Dropped("unreadable", missing)
            yield Truncated("PubMed did not send every record that it found; try again", transient=True)
        return hits

    def _records(self, pmids: Iterable[str]) -> Steps[list[Hit]]:
        response = yield from self._get("efetch", id=",".join(pmids), retmode="xml")
        return [
            *map(to_hit, response.xml("PubmedArticleSet").iterchildren("PubmedArticle", "PubmedBookArticle"))
        ]

    def _get(self, utility: str, **params: object) -> Steps[Response]:
        url = url_under(self.endpoint, f"{utility}.fcgi")
        params = {
            "db": "pubmed",
            **params,
            "tool": "sourcefold",
            "email": self.contact,
            "api_key": self.api_key,
        }
        is_long = needs_post(params.get("term")) or str(params.get("id")).count(",") + 1 >= _RECORDS_AT_ONCE
        return (yield from post(url, form=params) if is_long else get(url, params))


def _dates(days: tuple[str, str] | None, kind: str) -> dict[str, str]:
    if not days:
        return {}
    return {"datetype": kind, "mindate": days[0].replace("-", "/"), "maxdate": days[1].replace("-", "/")}


def _pmids(found: _Found) -> Steps[list[str]]:
    return [str(pmid) for pmid in (yield from decode_each(found.idlist, int))]
