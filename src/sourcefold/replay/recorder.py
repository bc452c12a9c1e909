"""Recording a search as it runs, with credentials removed."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from sourcefold.engine.search_run import SearchRun
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import CircuitOpen, CutOff, Refusal, SourceError
from sourcefold.replay import format as recording
from sourcefold.replay.format import Cause, LegRecord, Mishap, Recording, SourceRecord, Take
from sourcefold.report import RecordingError, Report
from sourcefold.runner.track import Noted, Track
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.source import Document, Request, Response
from sourcefold.text.private_urls import all_redactions, has_credentials, hide, public_url, without_keys
from sourcefold.text.secrets import REDACTED, redact

ERROR_CLASSES: dict[Cause, type[SourceError]] = {
    "cut_off": CutOff,
    "circuit_open": CircuitOpen,
    "rejected": Refusal,
    "service": SourceError,
}

_PRIVATE_HEADERS = ("cookie", "auth", "token", "key", "forwarded", "-ip")


class Recorder:
    def __init__(self, folder: Path) -> None:
        recording.prepare_folder(folder)
        self._folder = folder
        self._tracks: defaultdict[str, list[Track]] = defaultdict(list)
        self._bodies: dict[str, bytes] = {}
        self._is_private = False
        self._redactions: dict[str, str] = {}

    def track(self, source: str) -> Track:
        self._tracks[source].append(Track())
        return self._tracks[source][-1]

    def save(self, run: SearchRun, report: Report, *, reranked: bool) -> None:
        records = {errand.name: self._source_record(errand, run.settings.contact) for errand in run.errands}
        sources = {name: {"enabled": False} for name, own in run.settings.sources.items() if not own.enabled}
        sources |= {errand.name: _source_config(errand.binding) for errand in run.errands}
        texts = {work.id: (work.text, work.text_error) for work in report.results if run.search.full_text}
        saved = Recording(
            search=run.search,
            config={"ranking": run.settings.ranking, "sources": sources},
            lanes=run.lanes,
            lane_runs=run.lane_runs(),
            sources=records,
            reranked=[work.id for work in report.results] if reranked else None,
            texts=msgspec.json.decode(hide(msgspec.json.encode(texts), self._redactions)),
        )
        try:
            recording.save(self._folder, saved, self._bodies, private=self._is_private)
        except OSError as error:
            raise RecordingError(f"cannot record into {self._folder}: {error.strerror}", report) from None

    def _source_record(self, errand: SourceTask, contact: str | None) -> SourceRecord:
        tracks = self._tracks[errand.name]
        secrets = list(filter(None, (errand.binding.api_key, contact)))
        # A private feed's address also stands in the feed itself, and in the OPML list that names it.
        addresses = _feed_addresses(tracks) if errand.binding.info.reads_documents else []
        # Even without its token, the text of a private feed is for its owner alone.
        self._is_private |= any(map(has_credentials, addresses))
        replacements = all_redactions([*addresses, errand.binding.settings.endpoint or ""])
        self._redactions |= replacements

        def hidden(content: bytes) -> bytes:
            return redact(hide(content, replacements), secrets)

        legs = [
            LegRecord(
                begun=track.begun,
                takes=[self._take(errand.name, noted, hidden) for noted in track.noted],
                ending=_mishap(reply.error) if reply.error else None,
            )
            for track, reply in zip(tracks, errand.replies, strict=True)
        ]
        return SourceRecord(legs=legs, elapsed_ms=errand.outcome.elapsed_ms if errand.outcome else 0)

    def _take(self, source: str, noted: Noted, hide: Callable[[bytes], bytes]) -> Take:
        def hide_text(text: str) -> str:
            return hide(text.encode(errors="replace")).decode()

        part, step, result = noted
        method, sent = (step.method, step.json or step.form) if isinstance(step, Request) else ("GET", None)
        request = f"{method} {without_keys(hide_text(_url(noted)))}"
        sent = msgspec.json.decode(hide(msgspec.json.encode(sent)))
        if isinstance(result, SourceError):
            return Take(part=part, request=request, sent=sent, mishap=_mishap(result))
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


def _feed_addresses(tracks: list[Track]) -> list[str]:
    """Those that were asked for, also where no answer came, and those that they led to."""
    asked = [location for track in tracks for location in track.documents]
    results = (noted.result for track in tracks for noted in track.noted)
    return asked + [result.url for result in results if isinstance(result, Response)]


def _url(noted: Noted) -> str:
    if isinstance(noted.step, Request):
        return noted.step.full_url
    return noted.step.location if isinstance(noted.step, Document) else noted.step.url


def _mishap(error: SourceError) -> Mishap:
    return Mishap(
        error.failure, next(cause for cause, kind in ERROR_CLASSES.items() if isinstance(error, kind))
    )


def _source_config(binding: ConfiguredSource) -> dict[str, Any]:
    own = binding.settings
    table = {
        "enabled": own.enabled,
        "weight": own.weight,
        "max_results": own.max_results,
        "endpoint": own.endpoint,
        "api_key": REDACTED if binding.api_key else False,
        **msgspec.to_builtins(binding.source.options),
    }
    return {name: _public(value) for name, value in table.items() if value is not None}


def _public(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _public(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_public, value))
    return public_url(value) if isinstance(value, str) else value
