"""What this server's configuration lets it search."""

from typing import get_args

from sourcefold.client.remote import can_name
from sourcefold.engine.core import Engine, now
from sourcefold.engine.plan import make_plan
from sourcefold.model import Kind, UsageError
from sourcefold.query.arguments import Criteria, make_search


def first_sources(engine: Engine, query: str, criteria: Criteria) -> list[str]:
    """Those that a search would start with. Raises `UsageError` where the search would."""
    lanes = make_plan(make_search(query, criteria, now()), engine.resources)
    return [name for lane in lanes for name in lane.tiers[0]]


def kinds_on_offer(engine: Engine) -> list[Kind]:
    return [kind for kind in get_args(Kind) if _can_search(engine, kind)]


def _can_search(engine: Engine, kind: Kind) -> bool:
    try:
        lanes = make_plan(make_search("any", {"kinds": kind}, now()), engine.resources)
    except UsageError:
        return False
    return any(can_name(engine, name) for lane in lanes for name in lane.sources)
