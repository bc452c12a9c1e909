"""Playing a recorded look-up or walk of the graph again, offline."""

from msgspec.structs import replace

from sourcefold.config.settings import Settings
from sourcefold.literature.graph import graph_report
from sourcefold.literature.identifiers import Asked
from sourcefold.literature.inquiry import Inquiry, with_receipt
from sourcefold.literature.lookup import lookup_report
from sourcefold.replay.format import Recording, SourceRecord
from sourcefold.replay.player import replaying_engine
from sourcefold.report import Report


async def play(recording: Recording, bodies: dict[str, bytes], settings: Settings) -> Report:
    call = recording.call
    assert call
    inquiry = Inquiry(replaying_engine(recording, bodies, settings), recording.search, {})
    asked = [Asked(*each) for each in call.asked]
    if call.name == "lookup":
        report = await lookup_report(inquiry, asked, ask_all=call.ask_all)
    else:
        report = await graph_report(inquiry, call.name, asked)
    outcomes = [
        replace(each, elapsed_ms=recording.sources.get(each.source, SourceRecord()).elapsed_ms)
        for each in report.outcomes
    ]
    return with_receipt(replace(report, outcomes=outcomes))
