"""Collects what an adapter yields, so that it can be handed over at any moment."""

from collections import Counter

import msgspec

from sourcefold.index.scan import Scan, scans_of
from sourcefold.index.shelf import Shelf
from sourcefold.model import (
    Answer,
    Delivery,
    FailedPart,
    Failure,
    Hit,
    Image,
    Query,
    SourceError,
)
from sourcefold.query.matcher import shows
from sourcefold.source import Accounting, Dropped, Next, Note, Sent, Skipped, Source, Total, Truncated
from sourcefold.source.steps import Finding
from sourcefold.text.cleaning import tidy, visible
from sourcefold.text.dates import instant
from sourcefold.text.hits import clean_hit, is_usable, tidy_or_none
from sourcefold.text.urls import web_url


class Collector:
    """The findings of one flow. Parallel parts have their own, so their timing cannot affect order."""

    def __init__(self, adapter: Source, query: Query, name: str = "") -> None:
        self._adapter = adapter
        self._query = query
        self.name = name
        self.finished = False
        self.error: SourceError | None = None
        self._findings: list[Finding | Collector | list[Scan]] = []
        self._known: set[str] = set()
        self._first_try: list[Finding | Collector | list[Scan]] = []

    def add(self, finding: Finding) -> None:
        if isinstance(finding, Shelf):
            self._findings.append(scans_of(finding, self._query))
        elif isinstance(finding, Hit):
            hit = clean_hit(finding, self._adapter.info.kind)
            if hit.url not in self._known:
                self._findings.append(hit if shows(hit, self._query.checked) else Dropped("not_matching"))
        else:
            self._findings.append(finding)

    def part(self, name: str) -> Collector:
        part = Collector(self._adapter, self._query, name)
        self._findings.append(part)
        return part

    def try_again(self) -> None:
        """Start on a wider query. Its hits follow those so far, and none is taken twice."""
        self._first_try = list(self._findings)
        self._known = {hit.url for hit in self._findings if isinstance(hit, Hit)}

    def forget_second_try(self) -> None:
        self._findings, self._first_try = self._first_try, []

    def discard(self, error: SourceError) -> None:
        """Fail, and throw away the hits so far."""
        self.error, self.finished = error, True
        self._findings = [finding for finding in self._findings if isinstance(finding, Sent | Note)]

    def shelves(self) -> list[list[Scan]]:
        """The entries that have yet to be ranked. `delivery` leaves them out."""
        return self._sort_into([], [], [])[1]

    def delivery(self, interrupted_by: Failure | None = None) -> Delivery:
        """All that has come so far. Parts still running are reported as failed with `interrupted_by`."""
        parts, _, findings = self._sort_into([], [], [])
        failures = [(part.name, part._failure(interrupted_by)) for part in parts]
        lists = sum(part._has_parts() and not part.error for part in parts)
        hits = [hit for hit in findings if isinstance(hit, Hit)]
        tries = [
            [each for each in part if not isinstance(each, Hit)]
            for part in (findings[: len(self._first_try)], findings[len(self._first_try) :])
        ]
        findings = [*tries[0], *tries[1]]
        dropped: Counter[str] = Counter()
        for finding in findings:
            if isinstance(finding, Dropped):
                dropped[finding.reason] += finding.count
        stops = [stop for stop in findings if isinstance(stop, Truncated | Skipped)]
        notes = [note.text for note in findings if isinstance(note, Note)]
        notes += [stop.reason for stop in stops]
        usable = list(filter(is_usable, hits))
        dropped["no_link"] += len(hits) - len(usable)
        accounts = [account for account in findings if isinstance(account, Accounting)]
        name = self._adapter.info.name
        sent = [next((each.text for each in reversed(part) if isinstance(each, Sent)), "") for part in tries]
        totals = (each.count for part in reversed(tries) for each in part if isinstance(each, Total))
        return Delivery(
            fetched_at=instant(self._query.now),
            hits=tuple(usable),
            answers=tuple(
                Answer(text=visible(answer.text), url=web_url(answer.url) or None, source=name)
                for answer in findings
                if isinstance(answer, Answer)
            ),
            images=tuple(
                Image(url=url, description=tidy_or_none(image.description), source=name)
                for image in findings
                if isinstance(image, Image) and (url := web_url(image.url))
            ),
            total=next(totals, None),
            cursors=tuple(each.cursor for each in findings if isinstance(each, Next)),
            sent=" | ".join(filter(None, sent)),
            notes=tuple(dict.fromkeys(notes)),
            truncated=any(isinstance(stop, Truncated) for stop in stops),
            transient=any(isinstance(stop, Truncated) and stop.transient for stop in stops),
            skipped=any(isinstance(stop, Skipped) for stop in stops),
            dropped=dict(+dropped),
            failed_parts=tuple(FailedPart(part, failure) for part, failure in failures if failure),
            parts_answered=sum(failure is None for _, failure in failures) - lists,
            request_id=next((tidy(each.request_id)[:200] for each in accounts if each.request_id), None),
            usage=msgspec.to_builtins(next((each.usage for each in reversed(accounts) if each.usage), None)),
        )

    def _failure(self, interrupted_by: Failure | None) -> Failure | None:
        # A list of feeds counts as answered, even while it waits for the feeds in it.
        if not (self.finished or self._has_parts()):
            return interrupted_by
        return self.error.failure if self.error else None

    def _has_parts(self) -> bool:
        return any(isinstance(finding, Collector) for finding in self._findings)

    def _sort_into(
        self, parts: list[Collector], shelves: list[list[Scan]], others: list[Finding]
    ) -> tuple[list[Collector], list[list[Scan]], list[Finding]]:
        for finding in self._findings:
            if isinstance(finding, list):
                shelves.append(finding)
            elif isinstance(finding, Collector):
                parts.append(finding)
                finding._sort_into(parts, shelves, others)
            else:
                others.append(finding)
        return parts, shelves, others
