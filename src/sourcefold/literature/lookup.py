"""Works by their identifiers, in batches."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Unpack

from msgspec.structs import replace

from sourcefold.engine.core import Engine, now
from sourcefold.literature.identifiers import Asked, Identifiers, read_identifiers
from sourcefold.literature.inquiry import (
    Controls,
    Inquiry,
    RecordedControls,
    check_names,
    is_down,
    key_of,
    ranked,
)
from sourcefold.model import Found, Lookup, Search, Work
from sourcefold.model.jobs import LookUp, Reference
from sourcefold.query.arguments import MAX_PROSE_CHARS, Criteria, make_search
from sourcefold.replay.format import Call
from sourcefold.report import Report
from sourcefold.source import Source
from sourcefold.text.cleaning import shorten, tidy

# The registry of each kind of identifier comes first, since the others have their records from it.
_USUAL = {
    "arxiv": ("arxiv", "openalex", "semantic_scholar"),
    "doi": ("crossref", "openalex", "semantic_scholar"),
    "pmid": ("pubmed", "europepmc", "openalex", "semantic_scholar"),
    "pmcid": ("europepmc", "semantic_scholar"),
}
_CATALOGUES = tuple(dict.fromkeys(name for names in _USUAL.values() for name in names))
_NAMED_IN_QUERY = 5


class LookupOptions(RecordedControls, total=False):
    """`sources` are asked in order, each about the identifiers that those before it lack."""

    ask_all: bool
    """Ask each source about every identifier, and merge their records."""


@dataclass
class Trace:
    """What the sources have said so far about one identifier."""

    asked: Asked
    ids: dict[str, str]
    """Those by which sources are asked."""
    found: list[Found] = field(default_factory=list)
    looked: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    def lookup(self, given: str, work: Work | None) -> Lookup:
        lookup = Lookup(
            id=self.asked.name,
            given=given,
            status="not_found" if self.looked and not self.failed else "unchecked",
            looked=tuple(sorted(self.looked)),
            failed=tuple(sorted(self.failed)),
        )
        if self.found:
            return replace(lookup, status="found", work=work and work.id)
        return lookup if self.asked.ids else replace(lookup, status="invalid")


async def lookup(engine: Engine, ids: Identifiers, **options: Unpack[LookupOptions]) -> Report:
    """The works that `ids` name, in their order. `Report.lookups` says what became of each identifier."""
    check_names(options, LookupOptions)
    asked = read_identifiers(ids)
    inquiry = Inquiry(engine, search_for(asked, {"sources": options.get("sources")}, len(asked)), options)
    inquiry.require(lambda source: source.looks_up, "look works up")
    call = Call("lookup", list(asked), bool(options.get("ask_all")))
    run = partial(lookup_report, inquiry, asked, ask_all=call.ask_all)
    return await inquiry.recorded(options.get("record"), call, run)


async def lookup_report(inquiry: Inquiry, asked: list[Asked], *, ask_all: bool) -> Report:
    traces = traces_of(asked)
    plans = [(trace, _sources_for(inquiry, trace.asked)) for trace in traces.values() if trace.asked.ids]
    for turn in count():
        due = defaultdict(list)
        for trace, names in plans:
            if ask_all or not trace.found:
                for name in names[turn : turn + 1]:
                    due[name].append(trace)
        if not due:
            break
        await asyncio.gather(*(look_up(inquiry, name, each) for name, each in due.items()))
    answers = await works_of(inquiry, traces)
    works = list({work.id: work for each in answers.values() for work in each}.values())
    lookups = lookups_of(asked, traces, answers)
    is_whole = all(each.status in ("found", "not_found") for each in lookups)
    return inquiry.report(
        works, inquiry.outcomes(), is_whole=is_whole, notes=unanswered(lookups), lookups=lookups
    )


async def find_reference(engine: Engine, text: str, **options: Unpack[Controls]) -> Report:
    """The few works that an entry of a reference list most resembles. None of them need be the one meant."""
    check_names(options, Controls)
    text = shorten(tidy(text), MAX_PROSE_CHARS)
    search = make_search("", {"sources": options.get("sources")}, now())
    inquiry = Inquiry(engine, search, options)
    inquiry.require(lambda source: source.reads_references, "search for a whole reference")
    names = inquiry.sources(_CATALOGUES, lambda source: source.reads_references)
    results = await asyncio.gather(*(inquiry.ask(name, Reference(text)) for name in names))
    merged = await inquiry.merge([each for result in results for each in result.found])
    works = sorted((work for work, _ in merged), key=lambda work: min(hit.rank for hit in work.hits))
    inquiry.search = replace(inquiry.search, text=text)
    is_whole = bool(results) and all(each.outcome.status in ("ok", "empty") for each in results)
    return inquiry.report(works, inquiry.outcomes(), is_whole=is_whole)


def search_for(asked: Sequence[Asked], criteria: Criteria, limit: int) -> Search:
    """The report's `query`, which names the first few identifiers."""
    names = list(dict.fromkeys(each.name for each in asked if each.ids))
    others = len(names) - _NAMED_IN_QUERY
    text = " ".join(names[:_NAMED_IN_QUERY]) + f" and {others:,} more" * (others > 0)
    return replace(make_search("", criteria, now()), text=text, limit=limit)


def traces_of(asked: Iterable[Asked]) -> dict[str, Trace]:
    """By the identifier's name, so that one that is given twice is asked about once."""
    return {each.name: Trace(each, each.ids) for each in asked}


async def look_up(inquiry: Inquiry, name: str, traces: Iterable[Trace]) -> None:
    """Ask one source about those of the identifiers that it takes, and note its answers in their traces."""
    adapter = inquiry.adapter(name)
    by_scheme: defaultdict[str, defaultdict[str, list[Trace]]] = defaultdict(lambda: defaultdict(list))
    for trace in traces:
        if scheme := next((each for each in adapter.looks_up if each in trace.ids), None):
            by_scheme[scheme][trace.ids[scheme]].append(trace)
    # The filters are for what a seed leads to, and not for the seed.
    unfiltered = Search(text="", searched_at=inquiry.search.searched_at)
    has_given_up = False
    for scheme, waiting in by_scheme.items():
        for batch in adapter.batches(scheme, list(waiting)):
            answers: Mapping[str, list[Found]] = {}
            is_whole = False
            if not has_given_up:
                outcome, found, *_ = await inquiry.ask(name, LookUp(scheme, batch), unfiltered)
                answers = _by_value(scheme, batch, found)
                is_whole = outcome.status in ("ok", "empty") and not outcome.dropped
                has_given_up = is_down(outcome)
            for value in batch:
                for trace in waiting[value]:
                    trace.found += answers.get(value, ())
                    (trace.looked if is_whole or value in answers else trace.failed).append(name)


async def works_of(inquiry: Inquiry, traces: Mapping[str, Trace]) -> dict[str, list[Work]]:
    """For each identifier, its work. There are several only where sources give it to different works."""
    found = ranked(each for trace in traces.values() for each in trace.found)
    merged = await inquiry.merge(found)
    became = {key_of(found[at]): work for work, members in merged for at in members}
    return {
        name: list({(work := became[key_of(each)]).id: work for each in trace.found}.values())
        for name, trace in traces.items()
    }


def lookups_of(
    asked: Iterable[Asked], traces: Mapping[str, Trace], answers: Mapping[str, list[Work]]
) -> list[Lookup]:
    return [traces[each.name].lookup(each.given, next(iter(answers[each.name]), None)) for each in asked]


def unanswered(lookups: Iterable[Lookup]) -> list[str]:
    """Notes that name each identifier which has no work. Those that fared alike share one."""
    by_reason: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for each in lookups:
        if each.status == "invalid":
            by_reason["Not an identifier"][f'"{each.id}"'] = None
        elif each.status == "not_found":
            by_reason[f"Not found in {', '.join(each.looked)}"][each.id] = None
        elif each.status == "unchecked":
            cause = (
                f"{', '.join(each.failed)} could not look"
                if each.failed
                else "no source asked takes this kind"
            )
            elsewhere = f"; not in {', '.join(each.looked)}" if each.looked else ""
            by_reason[f"Could not be checked ({cause}{elsewhere})"][each.id] = None
    return [f"{reason}: {', '.join(names)}" for reason, names in by_reason.items()]


def _sources_for(inquiry: Inquiry, asked: Asked) -> list[str]:
    def takes_it(source: type[Source]) -> bool:
        return not asked.ids.keys().isdisjoint(source.looks_up)

    return inquiry.sources(_USUAL[asked.scheme], takes_it) or inquiry.sources(_CATALOGUES, takes_it)


def _by_value(scheme: str, values: Sequence[str], found: list[Found]) -> dict[str, list[Found]]:
    # Asked for one work, a service may answer with the record that it has folded that work into.
    if len(values) == len(found) == 1:
        return {values[0]: found}
    own, versions = defaultdict(list), defaultdict(list)
    for each in found:
        own[each.hit.ids.get(scheme, "")].append(each)
        for doi in each.hit.related_dois if scheme == "doi" else ():
            versions[doi].append(each)
    return versions | own
