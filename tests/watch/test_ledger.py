import asyncio
import os
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import sourcefold
from sourcefold.config.folders import data_folder
from sourcefold.watch import AsyncWatches, LedgerError, Watches, ledger_file, soundness
from sourcefold.watch.ledger_file import SCHEMA_VERSION
from watch.world import DAY, Record, arxiv_feed

RELEASED = Path(__file__).parent / "ledgers"


@pytest.fixture
def path():
    (data_folder() / "watches").mkdir(parents=True)
    return data_folder() / "watches" / "ledger.sqlite3"


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_a_ledger_of_each_released_version_goes_on_where_it_stopped(world, reader, path, version):
    """Each has delivered the works 1 and 2, and has 3 waiting. Never edit one; add the next."""
    execute(path, (RELEASED / f"version-{version}.sql").read_text(encoding="utf-8"))
    revised, mirrored, waiting, unseen = (Record(number, world.now - number * DAY) for number in (1, 2, 3, 4))
    world.arxiv, world.openalex = [replace(revised, revision=2), unseen], [mirrored]
    assert reader.run(after=1) == [("new", waiting.title), ("new", unseen.title), ("revised", revised.title)]
    with reader.client() as client, Watches(client).run() as digest:
        assert Watches(client).render(digest, "atom").count("<entry>") == 5


def wipe_table(path, name):
    with closing(sqlite3.connect(path)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    content = path.read_bytes()
    path.write_bytes(content[: (page - 1) * size] + bytes(size) + content[page * size :])


DAMAGE = {
    "is damaged (file is not a database)": lambda path: path.write_bytes(b"not a ledger\n" * 100),
    "is damaged (database disk image": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "is damaged (it fails": lambda path: wipe_table(path, "keys"),
    "is damaged (no such table": lambda path: execute(path, "DROP TABLE watches"),
    "is damaged (JSON": lambda path: execute(path, "UPDATE watches SET definition = 'x'"),
    "is some other database": lambda path: execute(path, "PRAGMA application_id = 0"),
    "is from a newer release": lambda path: execute(path, f"PRAGMA user_version = {SCHEMA_VERSION + 1}"),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_or_newer_ledger_is_refused_and_left_as_it_is(world, reader, path, message):
    reader.add(sources="arxiv")
    DAMAGE[message](path)
    before = path.read_bytes()
    for action in (
        reader.run,
        lambda: reader.add("other"),
        Watches().list,
        lambda: Watches().remove("topic"),
    ):
        with pytest.raises(LedgerError) as refusal:
            action()
        assert f"{path}, {message}" in str(refusal.value)
    assert (path.read_bytes(), world.server.requests) == (before, [])


def test_damage_that_is_met_in_mid_query_leaves_no_lock_behind(world, reader, path):
    world.arxiv = [Record(number, world.now - DAY) for number in range(3)]
    reader.add(sources="arxiv")
    reader.run(acknowledge=False)
    execute(path, "UPDATE items SET item = 'x' || item")
    with pytest.raises(LedgerError) as kept_alive:
        reader.run()
    execute(path, "UPDATE items SET item = substr(item, 2)")
    assert (len(reader.run()), "is damaged" in str(kept_alive.value)) == (3, True)


def test_removing_a_watch_deletes_all_that_is_its_own_and_no_more(world, reader, path):
    world.arxiv = [Record(1, world.now - DAY)]
    for name in ("gone", "kept"):
        reader.add(name, sources="arxiv")
    reader.run()
    Watches().remove("gone")
    with closing(sqlite3.connect(path)) as database:
        for table in ("cursors", "works", "hits", "keys", "items"):
            assert database.execute(f"SELECT DISTINCT watch FROM {table}").fetchall() == [(2,)]
    assert (reader.run(), reader.last.name) == ([], "kept")


def test_an_atom_feed_keeps_two_months_and_never_fewer_than_a_hundred(world, reader):
    def entries():
        with reader.client() as client, Watches(client).run(dry_run=True) as digest:
            return Watches(client).render(digest, "atom").count("<entry>")

    reader.add(query="", feeds=world.feed_url)
    for batch in range(3):
        world.feeds = [Record(100 * batch + number, world.now) for number in range(70)]
        reader.run(after=29)
    assert entries() == 210
    reader.run(after=200)
    assert entries() == 140


def test_an_item_keeps_its_id_and_comes_again_until_it_is_acknowledged(world, reader):
    world.arxiv = [Record(1, world.now - DAY)]
    with reader.client() as client:
        watches = Watches(client)
        watches.add("topic", "quokka", sources=["arxiv"])
        with pytest.raises(ZeroDivisionError), watches.run() as crashed:
            raise ZeroDivisionError
        with watches.run(dry_run=True) as previewed:
            watches.acknowledge(previewed)
        assert watches.list()[0].waiting == 1
        with watches.run("topic") as digest:
            watches.acknowledge(digest)
        assert digest.watches[0].items == crashed.watches[0].items != []
        assert watches.list()[0].waiting == 0


async def test_tasks_that_overlap_share_the_items(world, reader, tmp_path):
    world.arxiv = [Record(number, world.now - DAY) for number in range(9)]

    async def deliver(watches):
        async with watches.run(limit=3) as digest:
            await asyncio.sleep(0.05)
            await watches.acknowledge(digest)
        return [item.work.title for item in digest.watches[0].items]

    async with sourcefold.AsyncClient(world.config()) as client:
        watches = AsyncWatches(client, tmp_path)
        await watches.add("topic", "quokka", sources="arxiv")
        shares = await asyncio.gather(*(deliver(watches) for _ in range(4)))
    assert sorted(title for share in shares for title in share) == sorted(each.title for each in world.arxiv)


def test_a_watch_that_is_replaced_during_a_run_gets_none_of_its_hits(world, reader):
    def replace_the_watch(_):
        Watches().remove("topic")
        Watches().add("topic", "wombat", sources="google_news")
        return arxiv_feed([Record(1, world.now - DAY)])

    world.server.route("/arxiv", replace_the_watch)
    reader.add(sources="arxiv")
    with reader.client() as client, Watches(client).run() as digest:
        assert digest.watches == []
    assert Watches().list()[0].waiting == 0


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("", {}, "name"),
        ("a\x1b[2J", {}, "name"),
        ("a", {"since": "2999"}, "in the future"),
        ("a", {"limit": 0}, "limit"),
        ("a", {"timeout": -1}, "timeout"),
        ("a", {"feeds": [" "]}, "a feed must be"),
        ("a", {"feed": "x"}, "did you mean 'feeds'"),
    ],
)
def test_a_bad_definition_is_refused_and_not_saved(name, options, message):
    with pytest.raises(sourcefold.UsageError, match=message):
        Watches().add(name, "quokka", **options)
    assert Watches().list() == []


@pytest.fixture
def checks(reader, path, monkeypatch):
    """SQLite's checks of a large ledger, after the one of its first run."""
    reader.add(sources="arxiv")
    execute(path, "CREATE TABLE ballast AS SELECT zeroblob(3000000)")
    reader.run()
    made, verify = [], ledger_file._verify
    monkeypatch.setattr(ledger_file, "_verify", lambda *arguments: (made.append(1), verify(*arguments)))
    return made


def test_a_large_ledger_that_only_runs_have_changed_is_checked_once_a_day(world, reader, checks, monkeypatch):
    world.arxiv = [Record(1, world.now - DAY)]
    assert (len(reader.run()), reader.run(), len(checks)) == (1, [], 0)
    monkeypatch.setattr(soundness, "time", SimpleNamespace(time=lambda: time.time() + DAY.total_seconds()))
    assert (reader.run(), reader.run(), len(checks)) == ([], [], 1)


def test_a_large_ledger_that_another_program_has_damaged_is_refused(reader, path, checks):
    wipe_table(path, "keys")
    # As a restore from a backup may do.
    os.utime(path, (0, 0))
    for _ in range(2):
        with pytest.raises(LedgerError, match="fails SQLite's check"):
            reader.run()


@pytest.mark.parametrize("note", [b"", b"\xff{", b'{"state": 1}'])
def test_a_spoilt_note_beside_the_ledger_costs_one_check(reader, path, checks, note):
    path.with_suffix(".checked").write_bytes(note)
    assert (reader.run(), reader.run(), len(checks)) == ([], [], 1)
