"""Feeds of any size, made from the words of real blog posts."""

import json
import random
import re
from email.utils import formatdate
from functools import cache
from html import escape

from harness import SHARED

from sourcefold.adapters.feeds.reading import read
from sourcefold.source import Response, SourceError, plain

FEEDS = SHARED / "corpora" / "feeds"
COMMON, RARE = "software", "zeppelin"

_WORDS = 160


def real_feeds() -> list[bytes]:
    """The well-formed UTF-8 XML feeds of the corpus, unmodified: those that the peer can read too."""
    rows = map(json.loads, (FEEDS / "expected.jsonl").read_text("utf-8").splitlines())
    usable = (
        row for row in rows if row["clean"] and row["encoding"] == "utf-8" and row["format"] != "jsonfeed"
    )
    return [(FEEDS / row["file"]).read_bytes() for row in usable]


@cache
def _sentences() -> list[str]:
    found: set[str] = set()
    for body in real_feeds():
        try:
            entries = read(Response(body=body)).entries
        except SourceError:
            continue
        for entry in entries:
            found.update(
                each for each in re.split(r"(?<=[.?!]) ", plain(entry.body)) if 8 <= each.count(" ") <= 40
            )
    return sorted(found)


def feed(number: int, size: int) -> bytes:
    """Entries of up to 160 words and three links. `COMMON` is in 80% of them, `RARE` in one a feed."""
    dice = random.Random(number)
    items = []
    for at in range(size):
        words = escape(" ".join(dice.sample(_sentences(), 9))).split()[: dice.randint(60, _WORDS)]
        for word in [COMMON] * (dice.random() < 0.8) * dice.randint(1, 3) + [RARE] * (at == size // 2):
            words.insert(dice.randrange(len(words)), word)
        for place in dice.sample(range(len(words)), 3):
            words[place] = f'<a href="https://elsewhere.example/{dice.random()}">{words[place]}</a>'
        title = " ".join(dice.choice(_sentences()).split()[:7] + dice.choice(_sentences()).split()[:3])
        link = f"https://blog{number}.example/posts/{at}"
        items.append(
            f"<item><title>{escape(title)}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{formatdate(1.79e9 - dice.random() * 1e7, usegmt=True)}</pubDate>"
            f"<description>{escape('<p>' + ' '.join(words) + '</p>', quote=False)}</description></item>"
        )
    head = f"<title>Blog {number}</title><link>https://blog{number}.example/</link><description>Posts</description>"
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'.encode()
