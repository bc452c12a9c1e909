"""Looking each reference up, first by its identifiers and then by its text, and giving a verdict."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypedDict

from msgspec.structs import replace

from sourcefold.audit.comparing import Match, compare
from sourcefold.audit.references import Cited
from sourcefold.engine.core import Engine, now
from sourcefold.engine.outcome import combined
from sourcefold.literature.inquiry import Controls, Inquiry, check_names
from sourcefold.literature.lookup import find_reference, lookup
from sourcefold.model import Audit, CheckedReference, Difference, Lookup, Outcome, Verdict, Work
from sourcefold.query.arguments import make_search
from sourcefold.report import Report
from sourcefold.source import Source
from sourcefold.text.cleaning import shorten

# Crossref reads a whole reference. The others have what it lacks, such as preprints and many proceedings.
_USUAL = ("crossref", "openalex", "europepmc", "arxiv")
_AT_ONCE = 8
_CANDIDATES = 5
_MOST_TITLE_WORDS = 30
_WORD = re.compile(r"\w{1,100}(?:[-.']\w{1,100})*")
_NOTICES = {
    "correction": "it has a correction",
    "expression_of_concern": "it has an expression of concern",
    "partial_retraction": "part of it is retracted",
    "retraction": "it has a notice of retraction",
}


class AuditProgress(NamedTuple):
    done: int
    total: int


class AuditOptions(Controls, total=False):
    """`sources` are asked in order, each about the references that those before it did not confirm."""

    progress: Callable[[AuditProgress], None] | None


class _Controls(TypedDict):
    timeout: float | None
    fresh: bool


class _Check:
    """What is known so far about one reference."""

    def __init__(self, cited: Cited) -> None:
        self.cited = cited
        self.looked: set[str] = set()
        self.failed: set[str] = set()
        self.is_finished = cited.problem is not None
        self._best: Match | None = None
        self._is_identified = False
        self._wrong_ids: dict[str, Difference] = {}
        if cited.malformed_doi:
            self._wrong_ids["doi"] = Difference(cited.malformed_doi, None, "it is not a DOI")
        self._unresolved: dict[str, Lookup] = {}

    @property
    def is_settled(self) -> bool:
        is_only_an_id = not (self.cited.hit.title or self.cited.hit.pages)
        is_borne_out = self._best and not (self._best.differences or self._best.is_partial)
        return self._is_identified or is_only_an_id or bool(is_borne_out)

    def resolved(self, scheme: str, answer: Lookup, work: Work | None) -> None:
        """Take in what one of its identifiers led to."""
        self.looked.update(answer.looked)
        if work is None:
            self._unresolved[scheme] = answer
        elif self.consider(work, identified=True):
            self._is_identified = True
        else:
            owner = f"it belongs to another work: {shorten(work.title, 200, '…')}"
            self._wrong_ids[scheme] = Difference(self.cited.hit.ids[scheme], None, owner)

    def consider(self, work: Work, *, identified: bool = False) -> bool:
        readings = self.cited.readings(work)
        match = next(filter(None, (compare(each, work, identified=identified) for each in readings)), None)
        if match and (self._best is None or match.rank > self._best.rank):
            self._best = match
        return match is not None

    def result(self) -> CheckedReference:
        work, differences, notes, *_ = self._best or (None, {}, [])
        differences, notes = dict(differences), [*notes, *_notices(work)]
        is_sure = self.is_finished and not self.cited.problem and bool(work or not self.failed)
        for scheme, wrong in self._wrong_ids.items():
            # All the abstracts of a supplement may have its DOI.
            if not work or work.ids.get(scheme) != wrong.cited:
                differences[scheme] = replace(wrong, found=work and work.ids.get(scheme))
        for scheme, answer in self._unresolved.items():
            if work and work.ids.get(scheme) == self.cited.hit.ids[scheme]:
                continue
            if answer.status != "not_found":
                self.failed.update(answer.failed)
                notes.append(f"{answer.id} could not be looked up")
                differences.pop(scheme, None)
                is_sure = is_sure and not answer.failed and bool(work)
            elif scheme in differences:
                differences[scheme] = replace(differences[scheme], note="no source has it")
            else:
                notes.append(f"no source has {answer.id}")
        if self.cited.problem or not self.is_finished:
            notes.append(self.cited.problem or "the time ran out; ask again, or about fewer references")
        elif not (work or self.cited.hit.ids) and self.cited.hit.url:
            notes.append("its link was not opened; only catalogues of scholarly works were asked")
        return CheckedReference(
            place=self.cited.place,
            text=self.cited.text,
            verdict=_verdict(work, bool(differences), is_sure and bool(self.looked)),
            differences=differences,
            work=work,
            notes=notes,
            looked=sorted(self.looked),
            failed=sorted(self.failed),
        )


def _verdict(work: Work | None, differs: bool, is_sure: bool) -> Verdict:
    if work and work.retracted:
        return "retracted"
    if differs:
        return "differs"
    return ("confirmed" if work else "not_found") if is_sure else "unchecked"


def _notices(work: Work | None) -> list[str]:
    return [
        _NOTICES[each.type] + (f" (doi:{each.doi})" if each.doi else "")
        for each in (work and work.notices) or ()
        if each.type != "retraction" or (work and work.retracted)
    ]


class Auditor:
    def __init__(self, engine: Engine, options: AuditOptions) -> None:
        check_names(options, AuditOptions)
        self._engine, self._progress = engine, options.get("progress")
        self._controls = _Controls(timeout=options.get("timeout"), fresh=options.get("fresh", False))
        inquiry = Inquiry(engine, make_search("", {"sources": options.get("sources")}, now()), options)
        inquiry.require(_has_papers, "check references")
        self._deadline = options.get("deadline")
        self._named = inquiry.search.sources
        self._sources = inquiry.sources(_USUAL, _has_papers)
        self._outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)

    async def audit(self, references: Sequence[Cited]) -> Audit:
        """What is not done by the deadline is `unchecked`."""
        checks = [_Check(each) for each in references]
        ends_at = self._deadline and self._engine.deadline(self._deadline)
        await self._look_up(checks)
        with suppress(TimeoutError):
            async with asyncio.timeout_at(ends_at):
                await self._search_for(checks)
        outcomes = [
            replace(combined(each), total=None, sent="") for _, each in sorted(self._outcomes.items())
        ]
        return Audit(references=[each.result() for each in checks], outcomes=outcomes)

    async def _look_up(self, checks: list[_Check]) -> None:
        asked = [
            (each, scheme, f"{scheme}:{value}")
            for each in checks
            for scheme, value in each.cited.hit.ids.items()
        ]
        able = [name for name in self._named if self._engine.settings.adapter(name).looks_up]
        if not asked or (self._named and not able):
            return
        report = self._noted(
            await lookup(
                self._engine,
                [id for *_, id in asked],
                sources=able,
                deadline=self._deadline,
                **self._controls,
            )
        )
        works = {work.id: work for work in report.results}
        answers = {each.given: each for each in report.lookups or ()}
        for check, scheme, id in asked:
            if answer := answers.get(id):
                check.resolved(scheme, answer, works.get(answer.work or ""))
        for check, *_ in asked:
            check.is_finished = check.is_settled

    async def _search_for(self, checks: list[_Check]) -> None:
        waiting = [each for each in checks if not each.is_finished]
        queue, done = iter(waiting), len(checks) - len(waiting)

        async def work_through() -> None:
            nonlocal done
            for check in queue:
                await self._search_in_turn(check)
                done += 1
                if self._progress:
                    self._progress(AuditProgress(done, len(checks)))

        if self._progress:
            self._progress(AuditProgress(done, len(checks)))
        await asyncio.gather(*(work_through() for _ in range(_AT_ONCE)))

    async def _search_in_turn(self, check: _Check) -> None:
        for name in self._sources:
            if check.is_settled:
                break
            if (report := await self._candidates(name, check.cited)) is None:
                continue
            self._noted(report)
            has_looked = not any(each.error or each.status == "skipped" for each in report.outcomes)
            (check.looked if has_looked else check.failed).add(name)
            for work in report.results:
                check.consider(work)
        check.is_finished = True

    async def _candidates(self, name: str, cited: Cited) -> Report | None:
        if self._engine.settings.adapter(name).reads_references:
            text = cited.written.text if cited.written else cited.text
            return await find_reference(self._engine, text, sources=[name], **self._controls)
        # In lower case and without signs, nothing in a title can be taken for an operator.
        if not (title := " ".join(_WORD.findall(cited.hit.title.lower())[:_MOST_TITLE_WORDS])):
            return None
        search = make_search(title, {"sources": [name], "limit": _CANDIDATES}, now())
        timeout, fresh = self._controls["timeout"], self._controls["fresh"]
        return await self._engine.search(
            search, {"timeout": timeout, "fresh": fresh, "rerank": False}, complete=True
        )

    def _noted(self, report: Report) -> Report:
        for outcome in report.outcomes:
            self._outcomes[outcome.source].append(outcome)
        return report


def _has_papers(source: type[Source]) -> bool:
    return source.info.kind == "paper"
