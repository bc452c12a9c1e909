import itertools
import json
import threading
import time
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold import Client
from sourcefold.adapters.feeds import Feeds
from sourcefold.adapters.feeds.reading import read
from sourcefold.index.search import with_best_entries
from sourcefold.runner.collector import Collector
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.server import HANG, Reply
from support.upstreams import pages, rss

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB"><title>Notes</title>
<entry><title>Using &lt;div&gt; &amp; otters</title><id>tag:1</id>
<link rel="self" href="/self"/><link href="/post"/>
<source><title>Not the title</title></source><author><name>A. Author</name></author><category term="web"/>
<updated>2026-03-02T10:00:00+01:00</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>t<b>w</b>o</p></div></content>
</entry></feed>"""
DAMAGE = [
    b"",
    b"<",
    b"&",
    b"&#0;",
    b"&#xd800;",
    b"\xff",
    b"\0",
    b'"',
    b"[",
    b"<![CDATA[",
    b"<!--",
    b"</item>",
    b"9" * 30,
]


def hits(body, query="", **fields):
    source = Feeds(Feeds.Options(urls=("https://feed.example/rss",)))
    run = replay(source, make_query(query, **fields), [body])
    assert not run.delivery.failed_parts
    return run.hits


def titles(items, query, **fields):
    entries = [{"url": f"https://a.example/{n}", **item} for n, item in enumerate(items)]
    return [hit.title for hit in hits(rss(entries), query, **fields)]


def search(urls, query="otters", config=None, **options):
    with Client({"sources": {"feeds": {"urls": urls}}, **(config or {})}) as client:
        return client.search(query, sources="feeds", limit=100, **options)


def opml(*urls):
    return f"<opml><body>{''.join(f'<outline xmlUrl={json.dumps(url)}/>' for url in urls)}</body></opml>"


def test_reads_atom():
    [hit] = hits(ATOM)
    assert (hit.title, hit.url, hit.snippet) == (
        "Using <div> & otters",
        "https://feed.example/post",
        "One two",
    )
    assert (hit.published, hit.venue, hit.language) == ("2026-03-02T09:00:00Z", "Notes", "en-gb")
    assert ([author.name for author in hit.authors], hit.tags, hit.kind) == (["A. Author"], ("web",), "blog")


def test_reads_json_feed():
    item = {"id": 1, "url": "https://a.example/1", "title": "<b> & co", "content_text": "a <p> b"}
    [hit] = hits(b"\xef\xbb\xbf" + json.dumps({"title": "J", "items": [item]}).encode())
    assert (hit.title, hit.snippet, hit.venue) == ("<b> & co", "a <p> b", "J")


def test_a_bare_ampersand_loses_no_word_and_no_link():
    body = rss(
        [
            {
                "title": "AT&T buys",
                "url": "https://a.example/?a=1&copy=2&b=3",
                "snippet": "p < 0.05 in all groups",
            }
        ]
    )
    for feed in (body, body.replace("&amp;", "&"), body.replace("&amp;", "&").replace("&lt;", "<")):
        [hit] = hits(feed, "AT&T")
        assert (hit.title, hit.url) == ("AT&T buys", "https://a.example/?a=1&copy=2&b=3")
        assert hit.snippet == "p < 0.05 in all groups"


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "utf-8-sig", "windows-1252"])
def test_encodings(encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    body = (declaration + rss([{"title": "Café crème", "url": "https://a.example/"}])).encode(encoding)
    assert [hit.title for hit in hits(body, "CAFÉ")] == ["Café crème"]


def test_an_encoding_that_only_the_header_names():
    body = rss([{"title": "Выдры", "url": "https://a.example/"}]).encode("koi8-r")
    assert hits(Response(body=body, headers={"content-type": "text/xml; charset=koi8-r"}))[0].title == "Выдры"


def test_entities_are_never_fetched_or_expanded(tmp_path):
    (tmp_path / "secret").write_text("CANARY")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    body = doctype + rss([{"title": "a", "url": "https://a.example/"}]).replace(">a<", ">a &x; b<")
    assert "CANARY" not in hits(body)[0].title


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("RAG", "cloud storage", False),
        ("RAG", "a ragù recipe", False),
        ("RAG", "“RAG’s” limits", True),
        ("RAG", "使用RAG技术", True),
        ("python", '<a href="https://python.org/">a link</a>', False),
        ("model", "two models", True),
        ("libraries", "one library", True),
        ("compute", "a computer", False),
        ("GPUs", "one GPU", True),
        ("GPT-4", "about GPT4", True),
        ("GPT4", "about GPT-4", True),
        ("GPT-4", "about GPT-40", False),
        ("non-invasive", "a noninvasive test", True),
        ("Godel", "Gödel", True),
        ("Gödel", "Godel", True),
        ("strasse", "Straße", True),
        ("Straße", "Straße", True),
        ("hyphen", "hy\xadphen", True),
        ("C++", "modern C", False),
        ("C++", "modern C++20", True),
        ("non-invasive", "a non invasive test", True),
        ('"sea otter"', "the <b>sea</b> otter", True),
        ('"sea otter"', "an otter at sea", False),
        ("otter -sea", "an otter at sea", False),
        ("otter -sea", '<a href="/sea">otter</a>', True),
        ("otter OR stoat diet", "a stoat's diet", True),
        ("otter diet", "an otter", False),
        ("café", "caf&eacute; au lait", True),
        ("检索", "信息检索系统", True),
        ("检索", "检查索引", False),
        ("什么是检索增强生成？", "一种检索增强的生成方法", True),
        ("검색", "정보 검색을 위한", True),
        ("how do sea otters keep warm during long arctic winters?", "otters", True),
    ],
)
def test_words_match_as_words(query, text, matches):
    assert bool(titles([{"title": "Entry", "snippet": text}], query)) == matches


def test_relevance_decides_and_position_does_not():
    items = [{"title": f"Aside {n}", "snippet": "otters " + "and more " * 30} for n in range(50)]
    found = titles([*items, {"title": "Otters", "snippet": "otters"}], "otters", limit=2)
    assert (found[0], len(found)) == ("Otters", 5)


def test_filters_apply_before_the_best_are_chosen():
    old = [{"title": "Otters otters", "date": "2001-01-01"} for _ in range(50)]
    new = {"title": "A long title that mentions otters once", "date": "2026-11-30"}
    assert titles([*old, new], "otters", since="7d", page_size=2, limit=1) == [new["title"]]


def test_empty_text_lists_the_newest_first():
    items = [{"title": day, "date": day} for day in ("2026-01-02", "2026-01-03", "2026-01-01")]
    assert titles(items, "") == ["2026-01-03", "2026-01-02", "2026-01-01"]


def test_untitled_entries_that_share_a_link_and_an_id_keep_their_own_text():
    shared = {"url": "https://a.example/day", "id": "https://a.example/day"}
    items = [{**shared, "snippet": text} for text in ("Otters swim", "Otters sleep", "Otters swim")]
    assert sorted(hit.snippet for hit in hits(rss(items), "otters")) == ["Otters sleep", "Otters swim"]


def test_expansions_are_matched_too():
    assert titles(
        [{"title": "Otter"}, {"title": "Lutra"}, {"title": "Stoat"}], "otter", expansions=["lutra"]
    ) == [
        "Otter",
        "Lutra",
    ]


def test_each_bad_feed_fails_alone_and_by_name(server):
    urls = [server.route(f"/good{n}", rss(pages(f"good{n}x"))) for n in range(3)]
    urls += [
        server.route("/hangs", HANG),
        server.route("/page", "<html>Hello</html>"),
        f"{server.url}/missing",
    ]
    report = search(urls, timeout=1.5)
    [outcome] = report.outcomes
    assert (report.status, outcome.status, len(report.results)) == ("partial", "partial", 18)
    kinds = ["timeout", "invalid_response", "invalid_request"]
    assert [(part.name, part.error.kind) for part in outcome.failed_parts] == list(
        zip(urls[3:], kinds, strict=True)
    )
    assert all(url in outcome.error.message for url in urls[3:])


@pytest.mark.parametrize("body", ["", "<rss><channel><title>Cut", '{"error": 1}', "<root/>", "/etc/hostname"])
def test_what_is_not_a_feed_is_not_an_empty_one(server, body):
    report = search([server.route("/feed", body)])
    assert (report.status, report.outcomes[0].error.kind) == ("failed", "invalid_response")


def test_opml_lists_local_files_and_reliability(server, tmp_path):
    (tmp_path / "mine.xml").write_text(rss(pages("mine", 1)))
    listed = server.route("/listed", rss(pages("listed", 1)))
    (tmp_path / "list.opml").write_text(opml("mine.xml", listed, listed.replace("http:", "feed:")))
    own = server.route("/own", rss(pages("own", 1)))
    report = search([{"url": str(tmp_path / "list.opml"), "reliability": 0.95}, own])
    assert {work.title: work.score.authority for work in report.results} == {
        "Otters mine 0": 0.95,
        "Otters listed 0": 0.95,
        "Otters own 0": 0.85,
    }
    assert len(server.seen("/listed")) == 1


def test_a_list_from_the_network_cannot_name_local_files(server, tmp_path):
    local = tmp_path / "private.xml"
    local.write_text(rss(pages("private")))
    assert not search([server.route("/list", opml(str(local), local.as_uri()))]).results


def test_a_second_process_revalidates_and_gets_a_304(server):
    def conditional(seen):
        if seen.headers.get("if-none-match") == '"v1"':
            return Reply(status=304)
        return Reply(
            rss(pages("feed")), headers={"ETag": '"v1"', "Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"}
        )

    urls = [server.route("/feed", conditional)]
    assert [len(search(urls, config={"cache_ttl": 0}).results) for _ in range(3)] == [6, 6, 6]
    assert ["if-modified-since" in seen.headers for seen in server.requests] == [False, True, True]


def test_a_new_query_is_answered_from_fresh_feeds(server):
    urls = [server.route("/feed", rss(pages("a") + pages("b", 2, topic="stoats")))]
    search(urls)
    report = search(urls, "stoats")
    assert (len(report.results), report.outcomes[0].cached, len(server.requests)) == (2, True, 1)


def test_a_feed_that_is_down_is_served_stale_and_its_retry_after_is_kept(server):
    urls = [server.route("/feed", rss(pages("a")), Reply(status=429, headers={"Retry-After": "900"}))]
    reports = [search(urls, config={"cache_ttl": 0}) for _ in range(3)]
    assert [(each.status, each.outcomes[0].stale, len(each.results)) for each in reports[1:]] == [
        ("partial", True, 6)
    ] * 2
    assert len(server.requests) == 2


@pytest.mark.parametrize("hanging", [["/a"], ["/a", "/b"]])
def test_an_old_copy_stands_in_for_a_feed_that_hangs(server, hanging):
    bodies = {"/a": rss(pages("a", 2)), "/b": rss(pages("b", 2)), "/list": opml("/a", "/b")}
    for path, body in bodies.items():
        server.route(path, body, HANG if path in hanging else body)
    feeds = [{"url": f"{server.url}/list", "reliability": 0.3}]
    before = search(feeds, config={"cache_ttl": 0})
    report = search(feeds, config={"cache_ttl": 0}, timeout=0.5)
    [outcome] = report.outcomes
    assert (len(report.results), report.status, outcome.stale) == (4, "partial", True)
    assert [(work.id, work.score) for work in report.results] == [(w.id, w.score) for w in before.results]
    assert {part.name: part.error.kind for part in outcome.failed_parts} == {
        server.url + path: "timeout" for path in hanging
    }
    fresh = search(feeds, timeout=0.5, fresh=True)
    assert (len(fresh.results), fresh.outcomes[0].stale) == (0 if "/b" in hanging else 2, False)


def test_a_repeated_search_follows_every_change_to_a_feed_or_the_query(server):
    def versions(*bodies):
        return [
            Reply(body, headers={"ETag": f'"{hash(body)}"'}) if body else Reply(status=304) for body in bodies
        ]

    first, changed = pages("a", 2), pages("a", 3)
    urls = [
        server.route("/a", *versions(rss(first), None, rss(changed), None)),
        server.route("/b", *versions(rss(pages("b", 1)), None)),
    ]
    with Client({"plan": ["feeds"], "cache_ttl": 0, "sources": {"feeds": {"urls": urls}}}) as client:
        assert [len(client.search("otters").results) for _ in range(4)] == [3, 3, 4, 4]
        assert len(client.search("otters", limit=1).results) == 1
        assert client.search("otters", sites="nowhere.example").status == "empty"
        assert client.search("otters -otters").status == "empty"


def test_connections_to_one_host_are_limited(server):
    inside, peaks = set(), []

    def reply(_):
        inside.add(threading.get_ident())
        peaks.append(len(inside))
        time.sleep(0.1)
        inside.discard(threading.get_ident())
        return rss([])

    server.route("*", reply)
    assert search([f"{server.url}/{n}" for n in range(20)]).status == "empty"
    assert 1 < max(peaks) <= 6


def test_entries_that_share_a_link_keep_their_own_ids_when_found_alone(server):
    episodes = [
        {"title": title, "url": "https://a.example/episodes", "id": title} for title in ("Otters", "Stoats")
    ]
    urls = [server.route("/feed", rss(episodes))]
    together = {work.title: work.id for work in search(urls, "").results}
    assert together == {title: search(urls, title).results[0].id for title in ("Otters", "Stoats")}
    assert len(set(together.values())) == 2


def test_a_question_that_nothing_matches_in_full_settles_for_most_of_its_words():
    partial = [{"title": "Sea otter ranges"}, {"title": "The sea"}]
    question = "what is the diet of sea otters?"
    assert titles(partial, question) == ["Sea otter ranges"]
    assert titles([*partial, {"title": "Sea otter diet"}], question) == ["Sea otter diet"]
    assert titles(partial, "diet sea otters") == []


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("0000-00-00 00:00:00", None),
        ("9999-12-31T23:59:59-05:00", None),
        ("05-03-2024", None),
        ("1709632800", "2024-03-05T10:00:00Z"),
        ("2024-13-01", None),
        ("2024.03.05", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"),
        ("March 5, 2024", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:00:00 IST", "2024-03-05"),
    ],
)
def test_no_date_is_invented_and_none_costs_its_entry(written, published):
    assert hits(rss([{"title": "x", "url": "https://a.example/", "date": written}]))[0].published == published


def test_a_mistyped_field_or_half_an_emoji_in_a_json_feed_costs_only_itself():
    item = {
        "id": 1,
        "title": 2024,
        "authors": ["A. Author"],
        "tags": "x",
        "url": [],
        "summary": "🦦 cut \ud83d",
    }
    [hit] = hits(json.dumps({"items": [item]}))
    assert (hit.title, hit.authors[0].name, hit.snippet) == ("2024", "A. Author", "🦦 cut")


def test_windows_text_that_claims_to_be_latin_1():
    body = '<?xml version="1.0" encoding="ISO-8859-1"?>' + rss(
        [{"title": "10–20 €5", "url": "https://a.example/"}]
    )
    assert hits(body.encode("cp1252"))[0].title == "10–20 €5"


def test_a_language_that_is_no_code_is_unknown():
    body = rss(pages("a", 1)).replace("</title>", "</title><language>English</language>", 1)
    assert len(hits(body, language="en")) == 1


def test_a_feed_that_is_cut_short_is_searched_and_reported(server):
    report = search([server.route("/feed", rss(pages("a", 50))[:600])])
    assert (report.status, len(report.results) < 10) == ("partial", True)
    assert "cut short" in report.outcomes[0].error.message


def test_a_list_is_not_blamed_for_its_feeds(server):
    urls = [server.route("/good", rss(pages("a"))), server.route("/slow", HANG), "http://[bad/feed"]
    report = search([server.route("/list", opml(*urls))], timeout=1.5)
    assert (len(report.results), [part.name for part in report.outcomes[0].failed_parts]) == (6, urls[1:])


def test_retry_after_binds_even_with_the_cache_off(server):
    urls = [server.route("/feed", Reply(status=429, headers={"Retry-After": "54000"}))]
    waits = [search(urls, config={"cache": False}).outcomes[0].error.retry_after for _ in range(2)]
    assert (min(waits) > 53900, len(server.requests)) == (True, 1)


def test_a_password_follows_a_redirect_on_its_host_and_is_in_no_link(server):
    server.route("/old", Reply(status=301, headers={"Location": f"{server.url}/new"}))
    server.route("/new", rss([{"title": "Otters", "url": "/post"}]))
    [work] = search([server.url.replace("//", "//me:CANARY@") + "/old"]).results
    assert (work.url, "authorization" in server.seen("/new")[0].headers) == (f"{server.url}/post", True)


@pytest.mark.parametrize("namespace", [' xmlns="http://www.w3.org/2005/Atom"', ""])
@pytest.mark.parametrize("link", ["<link>https://a.example/p</link>", '<link href="https://a.example/p"/>'])
def test_a_link_that_atom_entries_share_is_noticed_in_either_form(namespace, link):
    entries = "".join(f"<entry><title>Episode {n}</title><id>tag:{n}</id>{link}</entry>" for n in (1, 2))
    assert [hit.link_is_shared for hit in hits(f"<feed{namespace}>{entries}</feed>")] == [True, True]


def collected(query, entries):
    """A function that ranks a feed which has just come."""
    collector = Collector(Feeds(), query)
    collector.add(read(Response(body=rss(pages("a", entries)).encode())))
    return partial(with_best_entries, collector.delivery(), collector.shelves(), query, "blog")


@pytest.mark.parametrize("query", ["otters", "水獭"])
def test_a_new_feed_leaves_no_text_to_prepare_at_the_deadline(query, monkeypatch):
    rank = collected(make_query(query, expansions=["über", "otters"]), 3)
    monkeypatch.delattr("sourcefold.index.shelf.Texts")
    assert len(rank(lambda: False).hits) == 3


def test_ranking_stops_when_time_runs_out_and_says_so():
    checks = itertools.count()
    delivery = collected(make_query("otters"), 10)(lambda: next(checks) >= 3)
    assert (len(delivery.hits), delivery.truncated) == (3, True)


@settings(max_examples=300)
@given(
    st.sampled_from(
        [ATOM, rss(pages("a", 2, date="Mon, 02 Mar 2026 10:00:00 GMT")), opml("/a", "feed://[b")]
    ),
    st.lists(st.tuples(st.integers(0, 500), st.integers(0, 12), st.sampled_from(DAMAGE)), max_size=4),
)
def test_a_damaged_document_gives_hits_or_a_typed_failure(document, edits):
    body = document.encode()
    for at, length, replacement in edits:
        body = body[:at] + replacement + body[at + length :]
    run = replay(Feeds(Feeds.Options(urls=("https://feed.example/rss",))), "", [body, *[rss([])] * 5])
    assert run.failure is None
    assert "internal" not in [part.error.kind for part in run.delivery.failed_parts]
    assert "unreadable" not in run.delivery.dropped


def test_entries_are_ruled_out_while_a_slow_feed_is_waited_for(server, monkeypatch):
    monkeypatch.setattr("sourcefold.runner.adapter_run._OVERTIME", 0.01)
    near_misses = [{**page, "snippet": "Otters and the sea life. " * 40} for page in pages("a", 1000)]
    match = {"title": "Last", "url": "https://b.example/", "snippet": "Sea otters. " + "Other words. " * 50}
    feeds = [server.route("/a", rss([*near_misses, match])), server.route("/b", HANG)]
    report = search(feeds, '"sea otters"', timeout=3)
    assert ([work.title for work in report.results], report.outcomes[0].truncated) == (["Last"], False)
