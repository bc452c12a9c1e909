"""The search page in a real Chromium."""

import csv
import html
import re
import shutil
import socket
import threading
from datetime import UTC, datetime
from hashlib import sha256

import httpx
import pytest
import pytest_asyncio
import rispy
from playwright.async_api import async_playwright, expect

from support.command import require
from support.samples import page, pages, paper, papers, plan
from support.server import HANG, Reply
from support.upstreams import loopback_config, rss

# Only our name resolves. Like a LAN's, it is no secure context, so Chromium marks no requests to it.
LOOPBACK_ONLY = "--host-resolver-rules=MAP search.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Else each window also loads two pages for its address bar, which doubles its cost.
LEAN = [
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PaintHolding,RenderDocument",
]
TITLE = "Tidal power in narrow straits"
PAPERS = papers(paper("2403.00001", TITLE, doi="10.5555/tides.1"))
PAGES = pages(
    page("Today's tides", "https://a.example/", published=datetime.now(UTC).isoformat()),
    page("Old tide tables", "https://b.example/", published="2001-01-01"),
)
RETRACTED = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.5555/tides.1",
    "title": TITLE,
    "publication_date": "2025-02-01",
    "type": "article",
    "is_retracted": True,
}
PLAN = {
    "lanes": {"paper": {"tiers": [["arxiv", "openalex"], ["crossref"]]}, "web": {"tiers": [["tavily"]]}},
    "cascade": {"hedge_after": 0.2, "grace": 0.3},
    "timeout": 60,
}

expect.set_options(timeout=20_000)
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    program = require(shutil.which("chromium"), "chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(
            executable_path=program, args=[LOOPBACK_ONLY, "--no-proxy-server", *LEAN]
        )


@pytest_asyncio.fixture(loop_scope="module")
async def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        await context.close()


@pytest.fixture(scope="module")
def site(serve_module, stand_ins):
    """One server with the usual lanes, which the tests share."""
    feeds = {"feeds": {"urls": [f"{stand_ins.url}/feed"]}}
    # With no answer cached, a list can stay the same only because the page keeps it.
    config = loopback_config(stand_ins.url, feeds, **PLAN, cache_ttl=0)
    return serve_module(config, "--behind-proxy", "--allow-host", "search.test")


@pytest.fixture
def upstream(stand_ins):
    stand_ins.requests.clear()
    for name, reply in {"arxiv": papers(), "openalex": openalex([]), "crossref": crossref([])}.items():
        stand_ins.route(f"/{name}", reply)
    stand_ins.route("/tavily", pages())
    for name in ("google_news", "feed"):
        stand_ins.route(f"/{name}", rss([]))
    return stand_ins


@pytest.fixture(scope="module")
def private_sites(serve_module, stand_ins):
    config = {**plan(stand_ins, arxiv=PAPERS), "cache": False, "timeout": 60}
    options = ("--allow-host", "search.test", "--max-requests", 1)
    return [serve_module(config, "--token", f"token-{n}", *options) for n in range(2)]


async def search(tab, url, query="tidal"):
    await tab.goto(url)
    await tab.get_by_role("searchbox").fill(query)
    await tab.get_by_role("searchbox").press("Enter", no_wait_after=True)


def titles(tab):
    return tab.get_by_role("heading", level=2)


def titled(topic, count, start=0):
    """Titles so unlike that no two could be one paper's."""
    words = (
        sha256(bytes([n])).hexdigest().translate(str.maketrans("0123456789", "ghiklmnopu"))
        for n in range(start, start + count)
    )
    return [f"{topic} {word[:7]} {word[7:13]} {word[13:21]}" for word in words]


def doi(title):
    return f"10.5555/{sha256(title.encode()).hexdigest()[:8]}"


def arxiv(names):
    return papers(*(paper(f"2403.{n:05}", title) for n, title in enumerate(names, 1)))


def openalex(names, **fields):
    records = [
        {**RETRACTED, "id": f"https://openalex.org/W{int(doi(title)[8:], 16)}", "title": title}
        | {"doi": f"https://doi.org/{doi(title)}", "is_retracted": False, **fields}
        for title in names
    ]
    return {"meta": {"count": len(records)}, "results": records}


def crossref(names, total=None, **fields):
    items = [{"DOI": doi(title), "title": [title], **fields} for title in names]
    return {"status": "ok", "message": {"total-results": total or len(items), "items": items}}


class Held:
    """An upstream that answers once it is released."""

    def __init__(self, reply):
        self.reply, self.released = reply, threading.Event()

    def __call__(self, _):
        self.released.wait(60)
        return self.reply


async def opened(browser, site, query, **options):
    tab = await browser.new_page(**options)
    await tab.goto(f"{site.url}/search?{query}", wait_until="commit")
    return tab


async def listed(tab, count):
    await expect(tab.locator(".final h2:visible")).to_have_count(count)
    return await tab.locator(".final h2").all_inner_texts()


async def top_of(locator):
    return pytest.approx((await locator.bounding_box())["y"], abs=1)


def slow_first_tier(upstream, topic):
    """arXiv is too slow for the first search, and in time for every later one."""
    late = arxiv(titled(topic, 40, 100))
    upstream.route("/arxiv", HANG, late)
    upstream.route("/openalex", openalex(titled(topic, 20)))
    upstream.route("/crossref", crossref(titled(topic, 20, 50)))


@pytest.mark.parametrize("javascript", [True, False])
async def test_search_filter_and_see_a_failed_source(site, upstream, browser, javascript):
    upstream.route("/arxiv", PAPERS)
    upstream.route("/tavily", PAGES)
    upstream.route("/google_news", Reply(status=500))
    tab = await browser.new_page(java_script_enabled=javascript)
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    await search(tab, site.url)
    await listed(tab, 3)
    strip = tab.get_by_role("list", name="Sources").get_by_role("listitem")
    await expect(strip).to_contain_text(["arxiv 1 hit", "google_news failed", "tavily 2 hits"])
    await tab.locator(".final").get_by_text("1 source could not be searched in full").click()
    await expect(tab.get_by_text("google_news: HTTP 500")).to_be_visible()

    await tab.get_by_role("link", name="Papers").click()
    await expect(titles(tab)).to_have_text([TITLE])
    await tab.get_by_role("link", name="Web", exact=True).click()
    await tab.get_by_role("link", name="Week").click()
    await expect(titles(tab)).to_have_text(["Today's tides"])
    await tab.get_by_role("link", name="News").click()
    await expect(tab.get_by_role("status")).to_contain_text("The search failed")
    await expect(tab.get_by_text("google_news: HTTP 500")).to_be_visible()
    assert all(url.startswith(site.url) for url in requested)


async def test_results_appear_as_sources_answer_and_the_keyboard_keeps_its_place(site, upstream, browser):
    upstream.route("/arxiv", PAPERS)
    upstream.route("/openalex", held := Held({"meta": {"count": 1}, "results": [RETRACTED]}))
    clipboard = ["clipboard-read", "clipboard-write"]
    tab = await opened(browser, site, "q=tidal&engines=arxiv,openalex", permissions=clipboard)
    await expect(titles(tab)).to_have_text([TITLE])
    await expect(tab.locator(".waiting")).to_contain_text("openalex")
    await tab.get_by_text("Cite", exact=True).press("Enter")

    held.released.set()
    await expect(titles(tab)).to_have_text([f"Retracted {TITLE}"])
    await expect(tab.get_by_text("Cite", exact=True)).to_be_focused()
    await expect(tab.locator(".more")).to_contain_text("via arxiv, openalex Preprint 2024 Published 2025")
    for key in ("Tab", "Enter"):
        await tab.keyboard.press(key)
    await expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert "doi = {10.5555/tides.1}" in await tab.evaluate("navigator.clipboard.readText()")
    await tab.keyboard.press("/")
    await expect(tab.get_by_role("searchbox")).to_be_focused()


async def test_hostile_results_and_queries_stay_text(site, upstream, browser):
    title = f"<script>alert(1)</script></template><img src={upstream.url}/sentinel onerror=alert(2)>"
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "items": [
            {"id": "1", "title": f"{title} tidal", "url": "javascript:alert(3)", "content_text": title}
        ],
    }
    hit = page(title[:25], 'https://a.example/"onfocus="alert(4)', "w" * 500)
    upstream.route("/tavily", pages(hit, delay=0.2))
    upstream.route("/feed", feed)
    # With the policy bypassed, only the escaping protects.
    tab = await browser.new_page(bypass_csp=True, viewport={"width": 360, "height": 700})
    dialogs = []
    tab.on("dialog", lambda dialog: dialogs.append(dialog.message) or dialog.dismiss())
    await search(tab, f"{site.url}/?engines=tavily,feeds", query := 'tidal OR "><script>alert(5)</script>')
    await expect(tab.locator(".final h2")).to_have_count(2)
    await titles(tab).filter(has_text=f"{title} tidal").click()
    await expect(tab.get_by_role("searchbox")).to_have_value(query)
    assert await tab.locator("main script, main img, [onfocus], [href^='javascript' i]").count() == 0
    assert await tab.evaluate("document.documentElement.scrollWidth") == 360
    assert not dialogs
    assert not upstream.seen("/sentinel")
    assert "default-src 'none'; script-src 'self'" in site.get("/").headers["content-security-policy"]


async def test_a_person_signs_in_with_the_token(private_sites, upstream, browser):
    upstream.route("/arxiv", PAPERS)
    tab = await browser.new_page()
    await tab.goto(private_sites[0].url.replace("127.0.0.1", "search.test") + "/search?q=tidal")
    for token in ("wrong", "token-0"):
        await tab.get_by_label("Token").fill(token)
        await tab.get_by_role("button", name="Sign in").click()
        await expect(tab.get_by_role("alert") if token == "wrong" else titles(tab)).to_be_visible()
    assert len(upstream.requests) == 1
    assert await tab.evaluate("document.cookie") == ""


async def test_behind_a_proxy_with_a_name_and_a_path_of_its_own(site, upstream, browser, server):
    upstream.route("/arxiv", PAPERS)

    def forward(request):
        if not request.path.startswith("/find/"):
            return Reply(status=404)
        answer = httpx.get(site.url + request.target.removeprefix("/find"), headers=request.headers)
        answer.headers.pop("transfer-encoding", None)
        answer.headers.pop("content-length", None)
        return Reply(answer.content, answer.status_code, dict(answer.headers))

    tab = await browser.new_page()
    failed = []
    tab.on("response", lambda response: response.status < 400 or failed.append(response.url))
    await search(tab, server.route("*", forward).replace("127.0.0.1", "search.test") + "/find/")
    await tab.get_by_role("link", name="Papers").click()
    await expect(titles(tab)).to_have_text([TITLE])
    assert not failed


@pytest.mark.parametrize("name", ["127.0.0.1", "search.test"])
async def test_a_page_elsewhere_cannot_search_but_its_visitor_can(site, upstream, browser, name):
    upstream.route("/arxiv", PAPERS)
    url = site.url.replace("127.0.0.1", name)
    elsewhere = Reply(
        f'<img src="{url}/v1/search?q=a"><iframe src="{url}/?q=b"></iframe><a href="{url}/?q=tidal">link</a>',
        headers={"Content-Type": "text/html"},
    )
    tab = await browser.new_page()
    await tab.goto(url)
    await tab.goto(upstream.route("/elsewhere", elsewhere))
    await tab.evaluate(
        "url => fetch(url, {mode: 'no-cors', credentials: 'include'}).catch(() => {})", f"{url}/v1/search?q=c"
    )
    await tab.get_by_role("link").click()
    await expect(tab.get_by_role("alert")).to_contain_text("has not run")
    assert not upstream.seen("/arxiv")
    await tab.get_by_role("button", name="Search").click()
    await expect(titles(tab)).to_have_text([TITLE])


@pytest.mark.parametrize("javascript", [True, False])
async def test_more_results_follow_those_on_show(site, upstream, browser, javascript):
    slow_first_tier(upstream, topic := f"Kelp{javascript}")
    tab = await opened(browser, site, f"q={topic}&categories=paper", java_script_enabled=javascript)
    first = await listed(tab, 20)
    upstream.route("/arxiv", held := Held(arxiv(titled(topic, 40, 100))))
    more = tab.get_by_role("link", name="More results")
    await more.scroll_into_view_if_needed()
    was_at = await top_of(titles(tab).nth(19))
    threading.Timer(0.1, held.released.set).start()
    await more.click()
    both = await listed(tab, 40)
    assert (both[:20], len(set(both))) == (first, 40)
    await expect(titles(tab).nth(20)).to_be_in_viewport()
    assert not javascript or await top_of(titles(tab).nth(19)) == was_at
    await tab.reload()
    assert await listed(tab, 40) == both


async def test_searxng_pages_follow_one_another(site, upstream):
    slow_first_tier(upstream, "Wrack")

    def titles_on(pageno):
        reply = site.get("/search", q="wrack", categories="science", format="json", pageno=pageno).json()
        return [result["title"] for result in reply["results"]]

    first, second = titles_on(1), titles_on(2)
    assert (len(first), len({*first, *second})) == (20, 40)
    assert titles_on(2) == second


@pytest.mark.parametrize("javascript", [True, False])
async def test_reload_and_back_keep_the_list_and_the_place(site, upstream, browser, javascript):
    slow_first_tier(upstream, topic := f"Reef{javascript}")
    tab = await opened(browser, site, f"q={topic}&categories=paper", java_script_enabled=javascript)
    first = await listed(tab, 20)
    await tab.get_by_role("checkbox").nth(12).check()
    was_at = await top_of(titles(tab).nth(12))

    async def away_and_back():
        await tab.goto(upstream.route("/elsewhere", "A paper"))
        await tab.go_back()

    for move in (tab.reload, away_and_back, tab.reload):
        await move()
        assert await listed(tab, 20) == first
        await expect(titles(tab).nth(12)).to_be_in_viewport()
        assert await top_of(titles(tab).nth(12)) == was_at
        assert not javascript or await tab.get_by_role("checkbox").nth(12).is_checked()


@pytest.mark.parametrize("leaves", [False, True])
async def test_late_results_move_nothing_under_the_pointer(site, upstream, browser, leaves):
    topic = f"Eelgrass{leaves}"
    upstream.route("/arxiv", held := Held(arxiv(titled(topic, 5, 100))))
    upstream.route("/openalex", openalex(titled(topic, 20)))
    upstream.route("/crossref", failing := Held(Reply(status=500)))
    tab = await opened(browser, site, f"q={topic}&engines=arxiv,openalex,crossref")
    await expect(titles(tab)).to_have_count(20)
    early = await titles(tab).all_inner_texts()
    await titles(tab).nth(9).hover()
    was_at = await top_of(titles(tab).nth(9))
    if leaves:
        await tab.goto(upstream.route("/elsewhere", "A paper"))
        await tab.go_back(wait_until="commit")
        await expect(titles(tab).nth(9)).to_be_in_viewport()
    failing.released.set()
    held.released.set()
    whole = await listed(tab, 25)
    await expect(tab.get_by_text("could not be searched in full: crossref")).to_be_attached()
    assert (whole[:20], await top_of(titles(tab).nth(9))) == (early, was_at)
    await tab.get_by_role("link", name="See the final ranking" if leaves else "Rank them in").click()
    assert set((await listed(tab, 20))[:10]) & set(whole[20:])


async def test_a_source_that_hangs_or_fails_is_named_without_advice_for_the_owner(site, upstream, browser):
    slow_first_tier(upstream, "Limpet")
    upstream.route("/google_news", Reply(status=503))
    tab = await opened(browser, site, "q=limpet")
    await listed(tab, 20)
    await expect(tab.locator(".strip .weak")).to_contain_text("arxiv did not answer")
    await tab.get_by_text("2 sources could not be searched in full: arxiv, google_news").click()
    await expect(tab.locator(".notes li")).to_contain_text(
        ["arxiv: did not answer in time", "google_news: HTTP 503, did not answer"]
    )
    await tab.get_by_role("link", name="Try again").click()
    await expect(tab.locator(".strip .good").first).to_contain_text("arxiv")

    await tab.goto(f"{site.url}/search?q=limpet&engines=serper,searxng,youtube")
    await expect(tab.get_by_role("status")).to_contain_text("The search failed")
    assert not re.search(r"`|\bkey\b|_KEY|\[sources", await tab.locator(".account").inner_text())


async def test_a_lost_connection_says_so_and_can_be_retried(site, upstream, browser, server):
    upstream.route("/tavily", pages(page("Barnacle glue", "https://a.example/")))

    def forward(request):
        answer = site.http.get(request.target)
        headers = {"Content-Type": answer.headers["content-type"]}
        if request.path != "/search" or server.seen("/search")[1:]:
            return Reply(answer.content, headers=headers)

        def cut(connection):
            start = answer.content.partition(b"</section>")[0] + b"</section>"
            head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
            connection.sendall(b"%b%x\r\n%b\r\n" % (head, len(start), start))
            dropped.wait(60)
            connection.shutdown(socket.SHUT_RDWR)

        return Reply(raw=cut)

    dropped, tab = threading.Event(), await browser.new_page()
    await tab.clock.install()
    await tab.goto(server.route("*", forward) + "/search?q=barnacle&categories=web", wait_until="commit")
    await expect(tab.get_by_text("searching")).to_be_visible()
    dropped.set()
    await tab.clock.fast_forward(4000)
    await expect(tab.get_by_role("alert")).to_contain_text("The connection was lost")
    await expect(tab.get_by_text("searching")).to_be_hidden()
    await tab.get_by_role("link", name="Try again").click()
    assert await listed(tab, 1) == ["Barnacle glue"]
    await expect(tab.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("javascript", [True, False])
async def test_selected_results_are_exported_together(site, upstream, browser, javascript):
    upstream.route("/openalex", openalex(titled(topic := f"Krill{javascript}", 8)))
    options = {"java_script_enabled": javascript, "permissions": ["clipboard-read", "clipboard-write"]}
    tab = await opened(browser, site, f"q={topic}&engines=openalex", **options)
    chosen = (await listed(tab, 8))[1:6]
    upstream.route("/openalex", Reply(status=500))
    for title in chosen:
        await tab.get_by_label(f"Select {title}").check()
    files = {}
    for name in ("BibTeX", "RIS", "CSV"):
        async with tab.expect_download() as download:
            await tab.get_by_role("button", name=name, exact=True).click()
        files[name] = (await (await download.value).path()).read_text("utf-8-sig")
    assert re.findall(r"doi = {(.*)}", files["BibTeX"]) == list(map(doi, chosen))
    assert [record["title"] for record in rispy.loads(files["RIS"])] == chosen
    assert [row["title"] for row in csv.DictReader(files["CSV"].splitlines())] == chosen
    if javascript:
        for n in range(2):
            await tab.get_by_text("Cite", exact=True).nth(n).click()
            await tab.locator(".copy").nth(n).click()
            await expect(tab.locator(".copy").nth(n)).to_have_text("Copied")
        await expect(tab.get_by_role("button", name="Copied")).to_have_count(1)
        await tab.get_by_role("button", name="Copy as BibTeX").click()
        await expect(tab.locator(".copy-all")).to_have_text("Copied")
        assert await tab.evaluate("navigator.clipboard.readText()") == files["BibTeX"]
        await tab.get_by_role("button", name="Select all").click()
        await expect(tab.get_by_text("8 selected")).to_be_visible()
    await tab.get_by_role("button", name="Clear").click()
    await expect(tab.get_by_role("button", name="RIS")).to_be_hidden()
    if javascript:
        await tab.get_by_role("checkbox").first.press("Enter")
        await listed(tab, 8)


async def test_an_export_never_leaves_out_a_chosen_result(site, upstream):
    reply = site.get("/export", q="plankton", engines="openalex", list="gone", id="w0", **{"as": "ris"})
    assert (reply.status_code, "no longer kept" in reply.text) == (410, True)


@pytest.mark.parametrize("name", ["127.0.0.1", "search.test"])
async def test_a_visitor_stays_signed_in(private_sites, upstream, browser, name):
    upstream.route("/arxiv", PAPERS)
    first, second = (each.url.replace("127.0.0.1", name) for each in private_sites)
    tab = await browser.new_page()
    await tab.goto(first)
    await tab.get_by_label("Token").fill("token-0")
    await tab.get_by_label("Token").press("Enter")
    await expect(tab.get_by_role("searchbox")).to_be_visible()
    await tab.goto(f"{second}/key/token-1")
    await expect(tab.get_by_role("searchbox")).to_be_visible()
    assert "token" not in tab.url

    link = Reply(f'<a href="{first}/search?q=tidal">link</a>', headers={"Content-Type": "text/html"})
    other_name = "search.test" if name == "127.0.0.1" else "127.0.0.1"
    await tab.goto(upstream.route("/elsewhere", link).replace("127.0.0.1", other_name))
    await tab.get_by_role("link").click()
    await expect(tab.get_by_role("alert")).to_contain_text("has not run")
    assert not upstream.seen("/arxiv")
    await tab.get_by_role("button", name="Search").click()
    assert await listed(tab, 1) == [TITLE]


async def test_errors_are_pages(private_sites, upstream, browser):
    served, context = private_sites[0], await browser.new_context()
    tab, other = await context.new_page(), await context.new_page()
    await tab.goto(f"{served.url}/search?q=tidal")
    await tab.get_by_label("Token").fill("wrong")
    await tab.get_by_label("Token").press("Enter")
    await expect(tab.get_by_role("alert")).to_be_visible()
    await tab.goto(tab.url)
    upstream.route("/arxiv", held := Held(PAPERS))
    await tab.get_by_label("Token").fill("token-0")
    await tab.get_by_label("Token").press("Enter", no_wait_after=True)
    await expect(tab.get_by_text("searching")).to_be_visible()

    assert (await other.goto(f"{served.url}/search?q=straits")).status == 503
    await expect(other.get_by_role("alert")).to_contain_text("busy")
    await expect(other.get_by_role("searchbox")).to_have_value("straits")
    held.released.set()
    await listed(tab, 1)

    assert (await other.goto(f"{served.url}/no/such/page")).status == 404
    await expect(other.get_by_role("alert")).to_contain_text("no page at this address")
    assert await other.locator(".brand img").evaluate("image => image.naturalWidth")
    await other.get_by_role("searchbox").fill("tidal")
    await other.get_by_role("searchbox").press("Enter")
    assert await listed(other, 1) == [TITLE]


async def test_a_filter_that_cannot_work_is_not_carried_on(site, upstream, browser):
    upstream.route("/tavily", pages(page("Mussel beds", "https://a.example/")))
    tab = await opened(browser, site, "q=clams&categories=videos")
    await expect(tab.get_by_role("alert")).to_contain_text("no source for videos")
    await tab.get_by_role("searchbox").fill("mussel")
    await tab.get_by_role("searchbox").press("Enter")
    assert await listed(tab, 1) == ["Mussel beds"]


async def test_the_marked_tab_is_the_one_shown(site, upstream, browser):
    upstream.route("/arxiv", arxiv(["Otters in print"]))
    upstream.route("/google_news", rss([{"title": "Otters in the news", "url": "https://news.example/1"}]))
    shown = {"News": "Otters in the news", "Papers": "Otters in print", "arxiv": "Otters in print"}
    tab = await browser.new_page()
    for query, marked, then in (
        ("q=!news+otters", "News", "Papers"),
        ("q=otters&engines=arxiv", "arxiv", "News"),
        ("q=otters&categories=science", "Papers", "News"),
    ):
        await tab.goto(f"{site.url}/search?{query}")
        for label in (marked, then):
            if label == then:
                await tab.get_by_role("link", name=label, exact=True).click()
            await expect(tab.locator(".kinds [aria-current]")).to_have_text([label])
            assert await listed(tab, 1) == [shown[label]]


async def test_a_narrow_screen_shows_every_tab_and_arabic_runs_the_right_way(site, upstream, browser):
    authors = [
        {"author": {"display_name": name}} for name in ("ليلى حسن", "عمر خالد", "سارة علي", "نور أحمد")
    ]
    upstream.route(
        "/openalex", openalex(["طاقة المد والجزر في المضائق."], authorships=authors, is_retracted=True)
    )
    tab = await opened(browser, site, "q=طاقة&engines=openalex", viewport={"width": 360, "height": 700})
    await listed(tab, 1)
    tabs = await tab.locator(".kinds a").all()
    assert len(tabs) >= 7
    for each in tabs:
        await expect(each).to_be_in_viewport(ratio=1)
    assert await tab.evaluate("document.documentElement.scrollWidth") == 360
    await expect(titles(tab)).to_have_css("direction", "rtl")
    await expect(tab.locator(".byline")).to_contain_text("سارة علي et al.")
    await expect(tab.locator(".byline")).to_have_css("direction", "rtl")
    await expect(tab.locator(".byline").get_by_text("et al.")).to_have_css("direction", "ltr")


async def test_a_result_shows_its_publisher_and_plain_text(site, upstream, browser):
    item = '<title>Sponge farms - Coast Daily</title><source url="https://coast.example">Coast Daily</source>'
    link = "<link>https://news.google.com/rss/articles/CBMiabc</link>"
    upstream.route("/google_news", f'<rss version="2.0"><channel><item>{item}{link}</item></channel></rss>')
    upstream.route("/crossref", crossref(["Sponge cells"], total=1, publisher="Reef Press"))
    markdown = "## Care **Rinse** the [sponge](https://a.example/s) daily."
    upstream.route("/tavily", pages(page("Sponge care", "https://www.care.example/", markdown)))
    tab = await opened(browser, site, "q=sponge&engines=google_news,crossref,tavily")
    await listed(tab, 3)
    assert set(await tab.locator(".origin bdi").all_inner_texts()) == {
        "Coast Daily",
        "Reef Press",
        "care.example",
    }
    await expect(tab.locator(".snippet")).to_have_text(["Care Rinse the sponge daily."])


async def test_a_range_of_years_and_totals(site, upstream, browser):
    def reply(_):
        found = crossref(titled("Coral", 60), total=1834)
        for n, item in enumerate(found["message"]["items"]):
            item["issued"] = {"date-parts": [[2019 + n % 2]]}
        return found

    upstream.route("/crossref", reply)
    tab = await opened(browser, site, "q=coral&engines=crossref&time_range=day", java_script_enabled=False)
    await tab.get_by_label("From year").fill("2020")
    await tab.get_by_label("To year").fill("2022")
    await tab.get_by_role("button", name="Apply").click()
    await expect(tab.locator(".origin bdi")).to_have_text(["2020"] * 20)
    await expect(tab.get_by_text("crossref: 20 of 1,834 matches")).to_be_visible()
    await expect(tab.locator(".dates [aria-current]")).to_have_count(0)
    await tab.get_by_label("From year").fill("2024")
    await tab.get_by_role("button", name="Apply").click()
    await expect(tab.get_by_role("alert")).to_contain_text("2024, is after the last, 2022")


async def test_cited_by_and_references(site, upstream, browser):
    seed, citing, cited = "Urchin barrens", titled("Later", 25), titled("Earlier", 3, 50)

    def reply(seen):
        filters = seen.params.get("filter", "")
        names = citing if "cites:" in filters else cited if "cited_by:" in filters else [seed]
        return openalex(names, cited_by_count=25)

    upstream.route("/openalex", reply)
    upstream.route(f"/openalex/doi:{doi(seed)}", openalex([seed])["results"][0])
    tab = await opened(browser, site, "q=urchin&engines=openalex")
    await tab.get_by_role("link", name="Cited by 25").click()
    await expect(tab.get_by_text(f"Works that cite {seed}")).to_be_visible()
    await tab.get_by_role("link", name="More results").click()
    assert set(await listed(tab, 25)) == set(citing)
    await tab.go_back()
    await tab.get_by_role("link", name="References").click()
    assert set(await listed(tab, 3)) == set(cited)
    await tab.goto(f"{site.url}/search?references=nonsense")
    await expect(tab.get_by_text("'nonsense' is not a DOI")).to_be_visible()


async def test_related_works_are_of_one_paper_which_is_not_called_a_seed(site, upstream):
    assert "one paper at a time" in site.get("/search", citations="10.5555/a 10.5555/b").text
    assert not upstream.requests
    unknown = site.get("/search", citations="10.5555/a").text
    assert "no record of this paper" in unknown
    assert "seed" not in unknown


async def test_a_list_of_citations_that_never_ends_is_given_up(server, serve):
    def endless(_):
        found = openalex(titled("Later", 1, len(server.requests) % 256), publication_date="2001-01-01")
        return Reply(found | {"meta": {"count": 10**6, "next_cursor": f"c{len(server.requests)}"}}, delay=0.1)

    server.route(f"/openalex/doi:{doi(TITLE)}", openalex([TITLE])["results"][0])
    served = serve(plan(server, openalex=endless) | {"timeout": 0.3})
    assert "did not answer" in served.get("/search", citations=doi(TITLE), **{"from": 2020}).text


async def test_a_repeat_names_the_source_that_it_leaves_out_and_try_again_asks_it(serve_module, upstream):
    cached = serve_module(loopback_config(upstream.url, **PLAN))
    slow_first_tier(upstream, "Whelk")
    _, repeat = (cached.get("/search", q="whelk", categories="paper").text for _ in range(2))
    assert "could not be searched in full: arxiv" in repeat
    [link] = re.findall(r'href="([^"]+)" data-key="again"', repeat)
    assert "via arxiv" in cached.http.get(html.unescape(link)).text


async def test_the_count_names_the_sources_of_every_page(site, upstream):
    upstream.route("/openalex", openalex(titled("Cockle", 20)), Reply(status=500))
    for pageno in (1, 2):
        reply = site.get("/search", q="cockle", engines="openalex", pageno=pageno)
        assert "20 results from openalex." in reply.text


async def test_an_error_that_quotes_the_query_is_not_taken_for_advice(site):
    assert "the query is malformed" in site.get("/search", q="`grep` AND").text


async def test_a_slow_search_shows_that_the_connection_is_alive(site, upstream):
    upstream.route("/arxiv", held := Held(PAPERS))
    with site.http.stream("GET", "/search?q=tidal&engines=arxiv") as reply:
        parts = reply.iter_text()
        assert any(part == "<still-searching></still-searching>" for part in parts)
        held.released.set()
        assert TITLE in "".join(parts)
