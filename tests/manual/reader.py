"""A reader's machine: the files that the manual mentions, and every service on loopback."""

import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from support import samples, upstreams
from support.command import SOURCEFOLD, to_toml
from support.reading import article
from support.reference_lists import KELP, URCHINS, Crossref, styled
from support.server import Reply
from support.shared import ROOT

# Every answer holds the words of every query in the manual, or it would be refused as off topic.
TOPIC = (
    "Speculative decoding, CRISPR off-target effects, how heat pumps work in cold weather, sea otters in the "
    "kelp forest, harbour pier repair, tide tables, and how many people live in Berlin."
)
TITLES = ["A survey", "Early results", "Lessons learned", "Open problems", "Field notes", "The costs"]
EXPORTS = {"scopus.csv": "scopus.csv", "pubmed.nbib": "pubmed.nbib", "library.bib": "mendeley.bib"}


class Reader:
    def __init__(self, folder, server):
        self.folder = folder
        self.server = server
        self.config = upstreams.loopback_config(server.url, read={"allow_private": True})
        self._serve()
        for name, export in EXPORTS.items():
            shutil.copy(ROOT / "tests/bibliography/exports" / export, folder / name)
        (folder / "references.md").write_text(
            "".join(f"- {styled(each, 'apa')}\n" for each in (KELP, URCHINS))
        )
        (folder / "references.bib").write_text(
            "".join(
                f"@article{{key{each['pages']}, title = {{{each['title']}}}}}\n" for each in (KELP, URCHINS)
            )
        )
        (folder / "subscriptions.opml").write_text(
            f'<opml version="2.0"><body><outline xmlUrl="{server.url}/feed.xml"/></body></opml>'
        )

    def _serve(self):
        now = datetime.now(UTC)

        def found(name, host=None, **fields):
            return [
                {
                    "title": f"{title} from {name}",
                    "url": f"{host or f'https://{name}{number}.example'}/pages/{number}",
                    "snippet": f"{title}: {TOPIC}",
                    **fields,
                }
                for number, title in enumerate(TITLES)
            ]

        papers = (
            samples.paper(f"2601.0000{number}", f"{title} from arxiv", TOPIC, now.date())
            for number, title in enumerate(TITLES)
        )
        rendered = "".join(
            '<li class="b_algo"><h2><a href="{url}">{title}</a></h2><p>{snippet}</p></li>'.format(**each)
            for each in found("bing")
        )
        feed = upstreams.rss(found("feeds", date=format_datetime(now)))
        replies = {
            "/arxiv": samples.papers(*papers),
            "/openalex": upstreams.openalex([]),
            "/crossref": {"status": "ok", "message": {"total-results": 0, "items": []}},
            "/semantic_scholar": {"total": 0, "data": []},
            "/europepmc": {"hitCount": 0, "resultList": {"result": []}},
            "/pubmed/esearch.fcgi": {"esearchresult": {"count": "0", "idlist": []}},
            "/google_news": upstreams.rss(found("news", date=format_datetime(now))),
            "/anysearch": upstreams.anysearch(found("anysearch")),
            "/tavily": upstreams.tavily(found("tavily")),
            "/wikipedia": upstreams.wikipedia(found("wikipedia")),
            "/searxng": upstreams.searxng(found("searxng", self.server.url)),
            "/bing_browser": Reply(
                f'<ol id="b_results">{rendered}</ol>', headers={"Content-Type": "text/html"}
            ),
            "/api": [
                {"title": each["title"], "link": each["url"], "html": each["snippet"]}
                for each in found("notes")
            ],
            "/feed.xml": feed,
            "/rss": feed,
            "/robots.txt": "",
        }
        for path in ("/post", "/paper", *(f"/pages/{number}" for number in range(len(TITLES)))):
            replies[path] = article(f"The whole text. {TOPIC}")
        replies["/guide"] = article(f"{TOPIC}</p><h2>Methods</h2><p>The whole text. We counted the otters.")
        for path, reply in replies.items():
            self.server.route(path, reply)

    def on_loopback(self, code):
        code = re.sub(r"https://arxiv\.org/[\w./]+", f"{self.server.url}/paper", code)
        return re.sub(r"https://example\.(org|com)", self.server.url, code)

    def run(self, *command):
        """Its output, once it has ended well."""
        if "audit" in command[-1]:
            self.server.route("/crossref", Crossref([KELP, URCHINS]))
        if re.search(r"full.text", command[-1]):
            # The other sources' results link to the real web.
            self.config["plan"] = ["searxng"]
        (self.folder / "config.toml").write_text(to_toml(self.config), encoding="utf-8")
        env = {
            "HOME": str(self.folder),
            "PATH": f"{Path(SOURCEFOLD).parent}{os.pathsep}{os.environ['PATH']}",
            "SOURCEFOLD_CONFIG": str(self.folder / "config.toml"),
        }
        done = subprocess.run(
            [*command[:-1], self.on_loopback(command[-1])],
            cwd=self.folder,
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def shell(self, line):
        return self.run("bash", "-e", "-o", "pipefail", "-c", line)

    def python(self, code):
        return self.run(sys.executable, "-c", code)
