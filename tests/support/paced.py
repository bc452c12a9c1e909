"""Stand-ins for the default plan's services, which take time to answer and enforce their published rates."""

import threading
from collections import Counter
from zlib import crc32

from sourcefold import adapters
from support.server import Reply
from support.upstreams import FORMS, loopback_config, pages

# The seconds between two requests, from each service's documentation.
INTERVALS = {
    "arxiv": 3.0,
    "openalex": 0.1,
    "crossref": 1.0,
    "semantic_scholar": 1.0,
    "europepmc": 0.1,
    "keenable": 0.1,
    "exa": 0.5,
    "wikipedia": 6.0,
}
# Threads that stamp arrivals are not scheduled at once.
JITTER = 0.03
BLOCKED = Reply("Forbidden", status=403)
CAPPED = {
    "tavily": Reply({"error": {"code": "daily_cap_reached"}}, status=429, headers={"Retry-After": 40000}),
    "anysearch": Reply({"code": 402, "message": "daily_free_quota_exhausted"}, status=402),
}
SCRAPED = dict.fromkeys(("bing", "duckduckgo", "brave"), BLOCKED)


def crossref(items):
    works = [{"DOI": f"10.5556/{at}", "title": [each["title"]]} for at, each in enumerate(items)]
    return {"message": {"total-results": len(works), "items": works}}


def semantic_scholar(items):
    papers = [{"paperId": f"p{at}", "title": each["title"]} for at, each in enumerate(items)]
    return {"total": len(papers), "data": papers}


def europepmc(items):
    records = [{"id": str(at), "source": "MED", "title": each["title"]} for at, each in enumerate(items)]
    return {"hitCount": len(records), "resultList": {"result": records}}


ANSWERS = FORMS | {"crossref": crossref, "semantic_scholar": semantic_scholar, "europepmc": europepmc}


class PacedServices:
    """`delays` are the least and the most seconds for an answer. `replies` take the place of good ones."""

    def __init__(self, server, delays=(0.2, 0.8), **replies):
        self.requests = Counter()
        self.violations = []
        self._server = server
        self._delays = delays
        self._replies = replies
        self._last = {}
        self._lock = threading.Lock()
        server.route("*", self._answer)

    def config(self, tables=None, **settings):
        """Every source on loopback, with its own pacing and retries."""
        config = loopback_config(self._server.url, **settings)
        endpoints = {name: {"endpoint": config["sources"][name]["endpoint"]} for name in config["sources"]}
        names = [name for name in adapters.names() if name in endpoints or name in (tables or {})]
        return config | {
            "sources": {name: endpoints.get(name, {}) | (tables or {}).get(name, {}) for name in names}
        }

    def _answer(self, seen):
        name = seen.path.split("/")[1]
        with self._lock:
            self.requests[name] += 1
            gap, self._last[name] = abs(seen.at - self._last.get(name, -1e9)), seen.at
            if gap < INTERVALS.get(name, 0) - JITTER:
                self.violations.append((name, round(gap, 3)))
                return Reply("Too many requests", status=429)
        if name in self._replies:
            return self._replies[name]
        least, most = self._delays
        delay = least + (most - least) * (crc32(seen.target.encode() + seen.body) % 100) / 100
        return Reply(ANSWERS[name](pages(name, 10)), delay=delay)
