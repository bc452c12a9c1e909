"""PubMed, through NCBI's E-utilities: https://www.ncbi.nlm.nih.gov/books/NBK25499/"""

import re
from collections.abc import Collection
from functools import partial

from msgspec import Raw, Struct

from sourcefold.adapters.pubmed_records import LANGUAGE_NAMES, to_hit
from sourcefold.source import (
    Dropped,
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Note,
    Query,
    Rate,
    Response,
    Sent,
    SourceError,
    Steps,
    Syntax,
    Term,
    Terms,
    Truncated,
    decode_each,
    get,
    words,
)
from sourcefold.source.helpers.date_filters import closed_window
from sourcefold.source.helpers.identifier_lookup import Catalogue, carrying, url_under
from sourcefold.source.helpers.keywords import literal, sorts_by_date
from sourcefold.source.helpers.paging import Page, Position, paged
from sourcefold.source.helpers.paper_records import counted
from sourcefold.source.helpers.replies import linked

# Brackets hold field tags, and a star is a wildcard even in quotes.
_SYNTAX = Syntax(term=partial(literal, rejected="[]*"))
_ERROR = re.compile(rb'<ERROR>|\A\s*\{.*?"ERROR"\s*:', re.S)


class _Warnings(Struct, frozen=True):
    phrasesnotfound: tuple[str, ...] = ()
    phrasesignored: tuple[str, ...] = ()
    quotedphrasesnotfound: tuple[str, ...] = ()


class _Found(Struct):
    count: int
    idlist: list[Raw]
    errorlist: _Warnings = _Warnings()
    warninglist: _Warnings = _Warnings()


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
        # A little under the limit, since requests that are sent evenly do not arrive evenly.
        rate=Rate(min_interval=0.37),
        filters=("since", "until", "language"),
        cache_ttl=6 * 3600,
    )
    looks_up = ("doi",)

    def rate(self) -> Rate:
        return Rate(min_interval=0.11) if self.api_key else self.info.rate

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        filters = super().upstream_filters(query)
        return [name for name in filters if name != "language" or query.language in LANGUAGE_NAMES]

    def find(self, query: Query) -> Flow:
        term = _SYNTAX.compile(query.terms)
        if query.language in LANGUAGE_NAMES:
            term = f"({term}) AND {LANGUAGE_NAMES[query.language]}[la]"
        yield Sent(term)
        # With no `sort` the latest additions come first.
        params = {"term": term, "sort": None if sorts_by_date(query) else "relevance"}
        if window := closed_window(query):
            first, last = (end.replace("-", "/") for end in window)
            params |= {"datetype": "pdat", "mindate": first, "maxdate": last}

        def fetch(at: Position) -> Steps[Page]:
            found = yield from self._search(params, at)
            yield from counted(found.count, len(found.idlist), at)
            yield from _changes_to_query(found, query.terms)
            return Page((yield from self._articles(found)), at.has_next(len(found.idlist), found.count))

        yield from paged(query, fetch)

    def look_up(self, scheme: str, value: str) -> Flow:
        found = yield from self._search({"term": f"{_SYNTAX.term(Term(value))}[doi]"}, Position(1, 5))
        yield from carrying(scheme, value, (yield from self._articles(found)))

    def check(self, response: Response) -> None:
        if response.status == 400 and b"API key invalid" in response.body:
            raise SourceError("auth", "NCBI does not know this key; correct or remove it")
        super().check(response)
        if _ERROR.search(response.body):
            if b"backend failed" in response.body.lower():
                raise SourceError("unavailable", "PubMed's search is having trouble; try again later")
            raise SourceError("invalid_request", "PubMed rejected the request; check the query")

    def _search(self, params: dict[str, str | None], at: Position) -> Steps[_Found]:
        response = yield from self._get(
            "esearch", **params, retmode="json", retmax=at.size, retstart=at.offset
        )
        return response.json(_SearchReply).esearchresult

    def _articles(self, found: _Found) -> Steps[list[Hit]]:
        if not found.idlist:
            return []
        pmids = [str(pmid) for pmid in (yield from decode_each(found.idlist, int))]
        response = yield from self._get("efetch", id=",".join(pmids), retmode="xml")
        records = response.xml("PubmedArticleSet").iterchildren("PubmedArticle", "PubmedBookArticle")
        by_pmid = {hit.ids["pmid"]: hit for hit in map(to_hit, records)}
        hits = linked((by_pmid[pmid] for pmid in pmids if pmid in by_pmid), out_of=len(pmids))
        if missing := len(pmids) - len(hits):
            yield Dropped("unreadable", missing)
            yield Truncated("PubMed did not send every record that it found; try again", transient=True)
        return hits

    def _get(self, utility: str, **params: object) -> Steps[Response]:
        caller = {"tool": "sourcefold", "email": self.contact, "api_key": self.api_key}
        return (
            yield from get(url_under(self.endpoint, f"{utility}.fcgi"), {"db": "pubmed", **params, **caller})
        )


def _changes_to_query(found: _Found, terms: Terms) -> Flow:
    """PubMed drops what it cannot search for, which widens the search, and still answers with success."""
    for reported, note in (
        (found.errorlist.phrasesnotfound, "PubMed found {} in no record, and dropped it from the search"),
        (found.warninglist.phrasesignored, "PubMed takes {} for a stop word, and dropped it from the search"),
        (
            found.warninglist.quotedphrasesnotfound,
            "{} is not in PubMed's phrase index, so it was not searched as written",
        ),
    ):
        for text in reported:
            yield Note(note.format(_as_typed(text, terms)))


def _as_typed(reported: str, terms: Terms) -> str:
    """The user's own spelling of a term that PubMed reports, so that no text of the service is passed on."""
    sought = words(reported.partition("[")[0])
    typed = [term.text for term in (*terms.wanted, *terms.excluded)]
    parts = [part for text in typed for part in re.split(r"[\s/-]", text)]
    return next((f'"{text}"' for text in typed + parts if sought and words(text) == sought), "a term")
