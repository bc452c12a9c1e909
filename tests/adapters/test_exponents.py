"""An exponent survives from every web source that can deliver one as markup."""

import re
from html import escape
from pathlib import Path

import pytest

from sourcefold import adapters
from sourcefold.testing import make_query, replay
from support.upstreams import pages, tavily
from support.vendors import configured

MARKUP = "10<sup>6</sup> cells "
# For each source, what precedes the title or the snippet in its sample.
JSON_TEXT = r'\\?"(?:title|name|snippet|content|description|story_text|body|summary|passage)\\?": ?\\?"'
PLACES = {
    **dict.fromkeys(("aliyun_iqs", "anysearch", "bocha", "brave_api", "firecrawl", "searxng"), JSON_TEXT),
    **dict.fromkeys(("keenable", "serper", "tavily", "tencent_wsa", "tinyfish", "youcom"), JSON_TEXT),
    "exa": r'"title": "|"highlights": \[\s*"',
    "hackernews": '"story_text": "',
    "stackexchange": '"body": "',
    "wikipedia": '"snippet": "',
    **dict.fromkeys(("bing", "bing_cn", "google_news"), "<title>|<description>"),
    "bing_browser": r'<a href="[^"]*">|</span>',
    **dict.fromkeys(("brave", "brave_browser"), 'snippet-title">|</span>'),
    "duckduckgo": r'<a class="result__[^>]*>',
    "mojeek": r'<a class="title"[^>]*>|<p class="s">',
}


@pytest.mark.parametrize("name", PLACES)
def test_an_exponent_survives(name):
    [sample] = (Path(__file__).parent / "samples").glob(f"{name}.*")
    markup = escape(MARKUP) if sample.suffix == ".xml" else MARKUP
    body = re.sub(PLACES[name], lambda found: found[0] + markup, sample.read_text("utf-8"))
    source = configured(adapters.load(name), endpoint="https://api.example/search")
    hit = replay(source, make_query("cells", limit=1), [body]).hits[0]
    assert set(re.findall(r"\S+ cells", f"{hit.title} {hit.snippet}")) == {"10⁶ cells"}


def test_plain_text_about_tags_keeps_them(cli, server):
    about = "Put <sup>notes</sup> in a <div>"
    found = [*pages("a", 1, snippet=about), *pages("b", 1, snippet=MARKUP)]
    results, _ = cli.ask("tavily", server.route("/", tavily(found)), "otters")
    assert {work["snippet"] for work in results} == {about, "10⁶ cells"}
