"""Steps an adapter's generator, and answers what it asks for."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import closing
from typing import Any, Protocol

from sourcefold.model import SourceError
from sourcefold.query.off_topic import is_off_topic
from sourcefold.runner.collector import Collector
from sourcefold.source import Document, Flow, Parallel, Pause, Shelf
from sourcefold.source.steps import Exchange, Finding, Step


class Carrier(Protocol):
    """Carries out the steps of a flow. `part` names the parallel part that asks."""

    def at_hand(self, step: Exchange | Pause) -> Any:
        """The reply if it takes no waiting, else None."""

    async def perform(self, step: Exchange | Pause, part: str) -> Any: ...


type StandIn = Callable[[Document, str], Shelf | None]
"""From a document and the part that waits for it to an old copy of its entries."""

_AWAITED = Exchange | Pause | Parallel

log = logging.getLogger("sourcefold")


class Driver:
    """Runs a source's whole search into `harvest`. Whatever goes wrong becomes `harvest.failure`."""

    def __init__(self, harvest: Collector) -> None:
        self._harvest = harvest
        self._steppers: list[_Stepper] = []

    async def run(self, carrier: Carrier) -> None:
        harvest = self._harvest

        def search() -> Flow:
            if missing := harvest.source.lacks():
                raise SourceError("invalid_request", missing)
            yield from harvest.source.search(harvest.query)

        try:
            await _side_by_side([_Stepper(search(), harvest, carrier, self._steppers)])
        finally:
            self._steppers.clear()
        if harvest.source.info.scraped and is_off_topic(harvest.delivery().hits, harvest.query.terms):
            message = "the results have nothing to do with the query, as when an engine is blocking"
            harvest.discard(SourceError("off_topic", message))

    def hurry(self, stand_in: StandIn) -> None:
        """Send a stand-in to each flow that waits for a document. The run must be cancelled next."""
        for stepper in self._steppers:
            stepper.hurry(stand_in)


class _Stepper:
    def __init__(self, flow: Flow, harvest: Collector, carrier: Carrier, steppers: list[_Stepper]) -> None:
        self._flow = flow
        self._harvest = harvest
        self._carrier = carrier
        self._steppers = steppers
        self.waiting_for: Exchange | Pause | Parallel | None = None
        steppers.append(self)
        self._advance(flow.send, None)

    def hurry(self, stand_in: StandIn) -> None:
        if isinstance(self.waiting_for, Document) and (
            shelf := stand_in(self.waiting_for, self._harvest.name)
        ):
            self._advance(self._flow.send, shelf)

    async def finish(self) -> None:
        with closing(self._flow):
            while self.waiting_for is not None:
                try:
                    reply = await self._carry_out(self.waiting_for)
                except Exception as error:
                    self._advance(self._flow.throw, error)
                else:
                    self._advance(self._flow.send, reply)

    async def _carry_out(self, step: Exchange | Pause | Parallel) -> Any:
        if not isinstance(step, Parallel):
            return await self._carrier.perform(step, self._harvest.name)
        part, flows = self._harvest.part, step.flows.items()
        return await _side_by_side(
            [_Stepper(flow, part(name), self._carrier, self._steppers) for name, flow in flows]
        )

    def _advance(self, resume: Callable[[Any], Step], reply: Any) -> None:
        """Run the flow up to its next step that takes waiting, or to its end."""
        harvest = self._harvest
        try:
            while True:
                step = resume(reply)
                resume, reply = self._flow.send, None
                if isinstance(step, Finding):
                    harvest.add(step)
                elif not isinstance(step, _AWAITED):
                    raise TypeError(f"a source cannot yield {type(step).__name__}")
                elif isinstance(step, Parallel) or (reply := self._carrier.at_hand(step)) is None:
                    self.waiting_for = step
                    return
        except StopIteration:
            pass
        except SourceError as error:
            harvest.error = error.with_traceback(None)
        except Exception as error:
            harvest.error = internal_error(harvest.source.info.name, error)
        self.waiting_for = None
        harvest.finished = True


async def _side_by_side(steppers: list[_Stepper]) -> None:
    # A task costs more than scanning a cached feed, so only a flow that has to wait gets one.
    unfinished = [stepper for stepper in steppers if stepper.waiting_for is not None]
    if len(unfinished) == 1:
        await unfinished[0].finish()
    elif unfinished:
        await asyncio.gather(*(stepper.finish() for stepper in unfinished))


def internal_error(source: str, error: Exception) -> SourceError:
    # An exception's text may quote a key or a vendor's prose, so only its type and place are told.
    from traceback import extract_tb, format_list

    frames = extract_tb(error.__traceback__)
    log.debug("%s raised %s\n%s", source, type(error).__name__, "".join(format_list(frames)))
    place = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
    return SourceError(
        "internal", f"a bug in the {source} source ({type(error).__name__}{place}); please report it"
    )
