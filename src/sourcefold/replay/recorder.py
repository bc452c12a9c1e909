"""Recording a search as it runs, with credentials removed."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from sourcefold.config.settings import Settings
from sourcefold.engine.rerank import Reranking
from sourcefold.engine.search_run import Findings
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import SourceError
from sourcefold.replay import format as recording
from sourcefold.replay.format import LegRecord, Mishap, Recording, SourceRecord, Take
from sourcefold.report import RecordingError, Report
from sourcefold.runner.executor import LiveExecutor, Wrapper
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.source import Call, Document, Pause, Render, Request, Response
from sourcefold.source.steps import Exchange
from sourcefold.text.private_urls import all_redactions, has_credentials, hide, public_url, without_keys
from sourcefold.text.secrets import REDACTED, redact

_PRIVATE_HEADERS = ("cookie", "auth", "token", "key", "forwarded", "-ip")


class _Noted(NamedTuple):
    part: str
    step: Request | Document | Render
    result: Response | SourceError


class _RecordingExecutor:
    """Notes the exchanges of one run of an adapter."""

    def __init__(self) -> None:
        self.live: LiveExecutor | None = None
        self.noted: list[_Noted] = []
        self.documents: list[str] = []
        """The location of each that was asked for, whether or not it came."""

    def wrap(self, live: LiveExecutor) -> Self:
        self.live = live
        return self

    async def perform(self, step: Exchange | Pause, part: str) -> Any:
        """An exchange is noted only as the adapter gets it, so that a replay has the same cut-off."""
        assert self.live
        if isinstance(step, Pause | Call):
            return await self.live.perform(step, part)
        if isinstance(step, Document):
            self.documents.append(step.location)
        response = None
        try:
            response = await self.live.fetch(step)
            result = (
                await self.live.documents.parse(step, response) if isinstance(step, Document) else response
            )
        except SourceError as error:
            self._note(_Noted(part, step, response or error))
            raise
        self._note(_Noted(part, step, response))
        return result

    def _note(self, noted: _Noted) -> None:
        if self.live and not self.live.given_up:
            self.noted.append(noted)


class Recorder:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder = folder
        self._settings = settings
        self._executors: defaultdict[str, list[_RecordingExecutor]] = defaultdict(list)
        self._bodies: dict[str, bytes] = {}
        self._is_private = False
        self._redactions: dict[str, str] = {}

    def prepare(self) -> None:
        recording.prepare_folder(self._folder)

    def wrapper_for(self, source: str) -> Wrapper:
        self._executors[source].append(executor := _RecordingExecutor())
        return executor.wrap

    def save(self, findings: Findings, report: Report, reranking: Reranking) -> None:
        records = {task.name: self._source_record([task], report) for task in findings.tasks}
        texts = {
            work.id: (work.text, work.text_error) for work in report.results if findings.search.full_text
        }
        saved = Recording(
            search=findings.search,
            syntax=recording.SYNTAX,
            config=self._config(findings.tasks),
            lanes=findings.lanes,
            lane_runs=findings.lane_runs,
            sources=records,
            reranked=[work.id for work in report.results] if reranking.order is not None else None,
            model_scores=reranking.model_scores,
            reranking_note=reranking.note,
            texts=msgspec.json.decode(hide(msgspec.json.encode(texts), self._redactions)),
        )
        self._write(saved, report)

    def save_call(self, call: recording.Call, tasks: list[SourceTask], report: Report) -> None:
        """`tasks` are the jobs in the order in which they were asked."""
        names = dict.fromkeys(task.name for task in tasks)
        saved = Recording(
            search=report.query,
            call=call,
            syntax=recording.SYNTAX,
            config=self._config(tasks) | ({"plan": self._settings.plan} if self._settings.plan else {}),
            lanes=[],
            lane_runs=(),
            sources={
                name: self._source_record([each for each in tasks if each.name == name], report)
                for name in names
            },
        )
        self._write(saved, report)

    def _config(self, tasks: list[SourceTask]) -> dict[str, Any]:
        sources = {
            name: {"enabled": False} for name, own in self._settings.sources.items() if not own.enabled
        }
        # A replay uses the recorded scores, and the model's folder is the user's own business.
        ranking = msgspec.to_builtins(self._settings.ranking)
        del ranking["rerank"], ranking["model"]
        return {
            "ranking": ranking,
            "sources": sources | {task.name: _source_config(task.source) for task in tasks},
        }

    def _write(self, saved: Recording, report: Report) -> None:
        try:
            recording.save(self._folder, saved, self._bodies, private=self._is_private)
        except OSError as error:
            raise RecordingError(f"cannot record into {self._folder}: {error.strerror}", report) from None

    def _source_record(self, tasks: list[SourceTask], report: Report) -> SourceRecord:
        task, replies = tasks[0], [reply for each in tasks for reply in each.replies]
        # A source that was refused a turn may have been asked again.
        executors = self._executors[task.name][-len(replies) :]
        secrets = list(filter(None, (task.source.api_key, self._settings.contact)))
        # A private feed's address also stands in the feed itself, and in the OPML list that names it.
        addresses = _feed_addresses(executors) if task.source.info.reads_documents else []
        # Even without its token, the text of a private feed is for its owner alone.
        self._is_private |= any(map(has_credentials, addresses))
        replacements = all_redactions([*addresses, task.source.settings.endpoint or ""])
        self._redactions |= replacements

        def hidden(content: bytes) -> bytes:
            return redact(hide(content, replacements), secrets)

        legs = [
            LegRecord(
                begun=executor.live is not None,
                takes=[self._take(task.name, noted, hidden) for noted in executor.noted],
                ending=Mishap.of(reply.error) if reply.error else None,
            )
            for executor, reply in zip(executors, replies, strict=True)
        ]
        elapsed = sum(each.elapsed_ms for each in report.outcomes if each.source == task.name)
        return SourceRecord(legs=legs, elapsed_ms=elapsed)

    def _take(self, source: str, noted: _Noted, hide: Callable[[bytes], bytes]) -> Take:
        def hide_text(text: str) -> str:
            return hide(text.encode(errors="replace")).decode()

        part, step, result = noted
        method, sent = (step.method, step.json or step.form) if isinstance(step, Request) else ("GET", None)
        request = f"{method} {without_keys(hide_text(_url(noted)))}"
        sent = msgspec.json.decode(hide(msgspec.json.encode(sent)))
        if isinstance(result, SourceError):
            return Take(part=part, request=request, sent=sent, mishap=Mishap.of(result))
        name = f"{len(self._bodies) + 1:03}-{source}.body"
        self._bodies[name] = hide(result.body)
        headers = {
            header: hide_text(value)
            for header, value in result.headers.items()
            if not any(word in header for word in _PRIVATE_HEADERS)
        }
        final_url = without_keys(hide_text(result.url))
        return Take(
            part=part,
            request=request,
            sent=sent,
            status=result.status,
            url=final_url,
            headers=headers,
            body=name,
        )


def _feed_addresses(executors: list[_RecordingExecutor]) -> list[str]:
    """Those that were asked for, also where no answer came, and those that they led to."""
    asked = [location for executor in executors for location in executor.documents]
    results = (noted.result for executor in executors for noted in executor.noted)
    return asked + [result.url for result in results if isinstance(result, Response)]


def _url(noted: _Noted) -> str:
    if isinstance(noted.step, Request):
        return noted.step.full_url
    return noted.step.location if isinstance(noted.step, Document) else noted.step.url


def _source_config(source: ConfiguredSource) -> dict[str, Any]:
    own = source.settings
    table = {
        "enabled": own.enabled,
        "weight": own.weight,
        "max_results": own.max_results,
        "endpoint": own.endpoint,
        "api_key": REDACTED if source.api_key else False,
        **msgspec.to_builtins(source.adapter.options),
    }
    return {name: _public(value) for name, value in table.items() if value is not None}


def _public(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _public(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_public, value))
    return public_url(value) if isinstance(value, str) else value
