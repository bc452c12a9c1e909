"""Saved searches, and digests of what is new that lose nothing and repeat nothing.

A run asks each source (`planning`, `polling`), matches the hits with the works seen before
(`recognising`, `events`) and queues items in the ledger. They stay queued until they are acknowledged.
"""

from sourcefold.watch.asynchronous import AsyncWatches
from sourcefold.watch.blocking import Watches
from sourcefold.watch.ledger_file import LedgerError
from sourcefold.watch.model import Digest, Event, Gap, Item, Watch, WatchDigest, WatchStanding

__all__ = [
    "AsyncWatches",
    "Digest",
    "Event",
    "Gap",
    "Item",
    "LedgerError",
    "Watch",
    "WatchDigest",
    "WatchStanding",
    "Watches",
]
