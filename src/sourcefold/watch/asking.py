"""One source asked about one window."""

from collections import Counter
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.engine.core import Engine
from sourcefold.model import Found, Hit, Outcome, Query, Search
from sourcefold.query.arguments import to_query
from sourcefold.query.matcher import matcher
from sourcefold.text.cleaning import fold
from sourcefold.watch.planning import PollPlan

# The most pages whose pacing is added to the timeout.
_MOST_PACED_PAGES = 20


class WindowResult(NamedTuple):
    outcome: Outcome
    found: list[Found]
    capped: bool
    """The source may have more for this window."""
    incomplete: bool
    """The service called its own answer incomplete, so a later run should ask again."""
    dates: list[str]
    """The dates of all its hits, inside the window or not."""
    pages: int
    parts_answered: int
    """How many of its feeds answered."""


async def ask(engine: Engine, plan: PollPlan, search: Search, timeout: float, *, sift: bool) -> WindowResult:
    """A loose source's hits that lack the query's words are left out if it fills its page, or with `sift`."""
    search = replace(search, limit=plan.cap, newest_first=not plan.only_best)
    query = to_query(search)
    queries = plan.source.queries(query)
    capacity = max(queries[0].limit, queries[0].page_size)
    pages = len(queries) * min(ceil(capacity / queries[0].page_size), _MOST_PACED_PAGES)
    # The wait for a turn is ours, and must not use up the time that the service has to answer.
    task = await engine.ask(plan.source, search, timeout + pages * plan.source.rate.min_interval)
    outcome = task.outcome
    assert outcome is not None
    found: list[Found] = []
    capped = False
    dropped = Counter(outcome.dropped)
    for reply, ballot in zip(task.replies, task.ballots, strict=False):
        hits = reply.delivery.hits
        full = len(hits) + sum(reply.delivery.dropped.values()) >= capacity
        # A loose source always has more to give, so its last hits show better whether more would match.
        capped |= reply.delivery.transient or (outcome.truncated and not (plan.loose and full))
        kept = ballot.found
        if plan.loose and (full or sift):
            kept = [each for each in kept if _matches(each.hit, query)]
            dropped["not_matching"] += len(ballot.found) - len(kept)
            # The best come first, so the matches have run out if they are few or the last tenth has none.
            tail = hits[len(hits) * 9 // 10 :]
            full = full and 2 * len(hits) >= capacity and any(_matches(hit, query) for hit in tail)
        found += kept
        capped |= full
    dates = [hit.published for reply in task.replies for hit in reply.delivery.hits if hit.published]
    read = sum(ceil(len(reply.delivery.hits) / queries[0].page_size) or 1 for reply in task.replies)
    parts = sum(reply.delivery.parts_answered for reply in task.replies)
    incomplete = any(reply.delivery.transient for reply in task.replies)
    return WindowResult(
        replace(outcome, dropped=dict(+dropped)), found, capped, incomplete, dates, read, parts
    )


def _matches(hit: Hit, query: Query) -> bool:
    text = fold(" ".join([hit.title, hit.snippet, *hit.tags, *(author.name for author in hit.authors)]))
    return any(matcher(terms).matches(text) for terms in (query.terms, *query.expansions))
