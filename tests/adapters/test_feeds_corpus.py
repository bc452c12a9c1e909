import json
from urllib.parse import urljoin

import pytest

from sourcefold.adapters.feeds.reading import read, read_leniently
from sourcefold.source import Response, SourceError, plain
from support.shared import CORPORA

pytestmark = pytest.mark.shared

FEEDS = CORPORA / "feeds"


def expectations(name):
    return [json.loads(line) for line in (FEEDS / name).read_text(encoding="utf-8").splitlines()]


def parsed(path):
    response = Response(body=path.read_bytes(), url="http://feed.test/folder/feed")
    try:
        return read(response)
    except SourceError:
        return read_leniently(response)


def test_every_feed_reads_as_expected():
    wrong = []
    rows = expectations("expected.jsonl")
    for row in rows:
        entries = parsed(FEEDS / row["file"]).entries
        first = entries[0].hit(plain(entries[0].body))
        link = urljoin("http://feed.test/folder/feed", row["link"]) if row["link"] else None
        # The expected values give a bare day a time of midnight, which we never invent.
        date = first.published and (first.published + "T00:00:00Z")[:20]
        # They also flatten the one exponent, in `1930ft<sup>2</sup>`.
        got = (len(entries), first.title.replace("ft²", "ft2") or None, first.url or None, date)
        if got != (row["entries"], row["title"], link, row["date"]):
            wrong.append((row["file"], got, (row["entries"], row["title"], row["link"], row["date"])))
    assert (len(rows), wrong) == (60, [])


def test_every_opml_list_reads_as_expected():
    rows = expectations("expected-opml.jsonl")
    assert len(rows) == 3
    for row in rows:
        urls = parsed(FEEDS / row["file"]).urls
        assert (len(urls), len(set(urls)), urls[0]) == (row["feeds"], row["distinct"], row["first"])
