"""What the back ends that processes share have in common."""

import asyncio
import threading
import time

import pytest

from sourcefold.store import ResilientStore, connection_thread
from support.stores import increment, read

pytestmark = pytest.mark.parametrize("state", ["sqlite", "redis"], indirect=True)


def test_eight_processes_lose_no_update_and_never_fall_back(state, worker):
    results, stderr = worker("contend", state)
    assert stderr == ""
    counts, times = zip(*sorted(tick for ticks in results for tick in ticks), strict=True)
    assert counts == tuple(range(1, 481))
    assert list(times) == sorted(times)


async def test_killing_writers_leaves_whole_values_and_no_lock(state, worker, opened):
    counts, _ = worker("kill", state)
    assert len(counts) == 50
    assert counts == sorted(set(counts))  # So the file was never found damaged and replaced.
    store = opened(state)
    assert await store.update("key", increment, 60) > counts[-1]
    pages = [page for n in range(30) if (page := await store.get(f"page {n}"))]
    assert pages
    assert all(page == page[:1] * 100_000 for page in pages)
    assert (await store.usage("cache")).entries == len(pages)


def test_parent_and_child_share_state_after_a_fork(state, worker):
    assert worker("fork", state)[0] == [1, 2, 3, 4, 5, 6]


def test_a_store_that_is_never_closed_exits_quietly(state, worker):
    assert worker("never_close", state, flags=["-X", "dev"]) == (False, "")


@pytest.mark.parametrize("wrap", [lambda store: store, ResilientStore], ids=["bare", "resilient"])
async def test_close_finishes_queued_writes(state, opened, wrap):
    store = opened(state, wrap)
    await store.get("page 0")
    puts = [asyncio.create_task(store.put(f"page {n}", bytes(20_000), 60)) for n in range(200)]
    await store.close()
    assert (await opened(state).usage("cache")).entries == 200
    await asyncio.gather(*puts)


async def test_a_slow_writer_is_not_starved_by_quick_ones(state, opened):
    async def hammer(store):
        while True:
            await store.update("key", increment, 60)

    def slow(value, now):
        tries.append(now)
        time.sleep(0.25)
        return increment(value, now)

    tries = []
    store = opened(state)
    hammers = [asyncio.create_task(hammer(opened(state))) for _ in range(3)]
    while not await store.update("key", read, 60):
        pass
    await store.update("key", slow, 60)
    for task in hammers:
        assert task.cancel()
    assert len(tries) <= 8


async def test_updates_do_not_queue_behind_puts(state, opened, monkeypatch):
    from sourcefold.store.redis import RedisConnection
    from sourcefold.store.sqlite import SqliteConnection

    release = threading.Event()
    for back_end in (RedisConnection, SqliteConnection):
        monkeypatch.setattr(back_end, "put", lambda *_: release.wait(30))
    store = opened(state)
    put = asyncio.create_task(store.put("key", b"value", 60))
    await asyncio.sleep(0)
    assert await store.update("key", increment, 60) == 1
    assert not put.done()
    release.set()
    await put


async def test_an_idle_store_ends_its_thread_and_still_works(state, opened, monkeypatch):
    monkeypatch.setattr(connection_thread, "_IDLE_SECONDS", 0.02)
    store = opened(state)
    for count in (1, 2):
        thread = await store.update("key", lambda *_: (None, threading.current_thread()), 60)
        assert await store.update("count", increment, 60) == count
        await asyncio.to_thread(thread.join, 30)
        assert not thread.is_alive()
