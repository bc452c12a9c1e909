"""Real browsers load only pages written here, which refer to nothing beyond loopback."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

import pytest

from sourcefold.model import ConfigError, SourceError
from sourcefold.net.browser import Browser, Renderer, find_browser, finding
from support.command import require
from support.moli import stand_in_moli
from support.server import HANG, Reply, Server, closed_port_url

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="processes are listed through /proc")
real = pytest.mark.parametrize("browser", ["lightpanda", "chrome"], indirect=True)


def html(body, status=200, **headers):
    return Reply(body, status, {"Content-Type": "text/html", **headers})


def drawn_later(markup):
    return html(f"<body><script>setTimeout(() => document.body.innerHTML = `{markup}`, 100)</script>")


DONE = html('<p id="done">Ready</p>')


def executable(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture(params=["lightpanda", "chrome", "moli"])
def browser(request, tmp_path):
    if request.param == "moli":
        return find_browser(str(stand_in_moli(tmp_path)))
    with suppress(ConfigError):
        return find_browser(request.param)
    return require(None, request.param)


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Where profiles go. Its path is long, as it is on macOS."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


async def render(browser, url, **options):
    renderer = browser if isinstance(browser, Renderer) else Renderer(browser)
    options = {"timeout": 60, "proxy": None, "user_agent": None, "max_bytes": 10**6, **options}
    return await renderer.render(url, "#done, #other", **options)


async def failure(browser, url, **options):
    with pytest.raises(SourceError) as raised:
        await render(browser, url, **options)
    return raised.value.failure


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


def processes_in(folder):
    """The ids of those that work in `folder`, as a browser and its children do."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().is_relative_to(folder):
                found.append(int(link.parent.name))
    return found


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("MOLI_EXECUTABLE", "LIGHTPANDA_BIN"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(finding, "find_spec", lambda name: None)
    monkeypatch.setattr(finding, "_FOLDERS", ("~/.local/bin",))
    monkeypatch.setattr(finding, "_MAC_APPLICATIONS", {})
    return tmp_path


def test_auto_prefers_the_lighter_browsers_and_starts_none(bare_machine):
    assert find_browser("auto") is None
    started = bare_machine / "started"
    for name, place in [
        ("chrome", "bin/chromium"),
        ("lightpanda", "bin/lightpanda"),
        ("moli", ".local/bin/moli"),
    ]:
        path = executable(bare_machine / place, f": > {started}")
        assert find_browser("auto") == find_browser(name.title()) == Browser(name, path)
    assert find_browser("none") is None
    assert not started.exists()


def test_a_relative_path_is_fixed_and_tells_its_kind_by_name(bare_machine, monkeypatch):
    path = executable(bare_machine / "lightpanda-x86_64-linux")
    monkeypatch.chdir(bare_machine)
    assert find_browser("./lightpanda-x86_64-linux") == Browser("lightpanda", path)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("moli", "'moli' was not found"),
        ("lightpnada", "did you mean 'lightpanda'"),
        ("~/missing/chrome", "not an executable file"),
        ("~/firefox", "cannot tell which browser"),
    ],
)
def test_a_bad_choice_is_a_configuration_error(bare_machine, choice, message):
    executable(bare_machine / "firefox")
    with pytest.raises(ConfigError, match=message):
        find_browser(choice)


@real
async def test_waits_for_what_scripts_draw_after_they_redirect(browser, server, temporary):
    last = server.route("/last", drawn_later('<p id="done">${6 * 7}</p>'))
    response = await render(browser, server.route("/", html('<script>location = "/last"</script>')))
    assert (response.status, response.url, response.html().css_first("#done").text()) == (200, last, "42")
    assert not list(temporary.iterdir())


async def test_a_page_in_another_charset_is_not_decoded_twice(browser, server):
    url = server.route("/", html('<meta charset="gbk"><p id="done">潮汐</p>'.encode("gbk")))
    response = await render(browser, url, user_agent="Agent/1")
    assert response.html().css_first("#done").text() == "潮汐"
    assert server.requests[0].headers["user-agent"] == "Agent/1"


@pytest.mark.parametrize("browser", ["lightpanda"], indirect=True)
async def test_lightpanda_keeps_its_own_name_rather_than_fail(browser, server):
    await render(browser, server.route("/", DONE), user_agent="Mozilla/5.0")
    assert server.requests[0].headers["user-agent"].startswith("Lightpanda")


async def test_an_error_status_is_passed_on(browser, server):
    response = await render(browser, server.route("/", html(DONE.body, 429, **{"Retry-After": 7})))
    assert (response.status, response.retry_after) == (429, None if browser.name == "moli" else 7)


@real
async def test_a_page_that_never_matches_is_handed_over_as_it_is(browser, server):
    response = await render(browser, server.route("/", html("<p>Back soon</p>")), timeout=5)
    assert response.html().css_first("p").text() == "Back soon"


@pytest.mark.parametrize("browser", ["moli"], indirect=True)
async def test_moli_gives_no_page_that_never_matches(browser, server):
    assert (await failure(browser, server.route("/", html("<p>Back soon</p>")))).kind == "invalid_response"


async def test_a_page_that_does_not_load_is_a_network_failure(browser):
    started = time.monotonic()
    assert (await failure(browser, closed_port_url())).kind == "network"
    assert time.monotonic() - started < 30


@real
async def test_a_page_that_breaks_off_is_a_network_failure(browser, server):
    half = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<p>The first"
    url = server.route("/", Reply(raw=lambda connection: connection.sendall(half)))
    assert (await failure(browser, url)).kind == "network"


@pytest.mark.parametrize("size", [2000, 2_000_000])
async def test_a_page_over_the_cap_is_refused(browser, server, size):
    url = server.route("/", html(f"<body><!--{'x' * size}-->{DONE.body}"))
    assert (await failure(browser, url, max_bytes=1000)).kind == "too_large"


async def test_moli_gets_a_proxy_only_if_that_has_no_password(tmp_path, server):
    moli = find_browser(str(stand_in_moli(tmp_path)))
    with Server() as proxy:
        proxy.route("*", DONE)
        problem = await failure(moli, server.url, proxy=proxy.url.replace("//", "//me:CANARY@"))
        assert ("password" in problem.message, proxy.requests) == (True, [])
        assert (await render(moli, server.url, proxy=proxy.url)).html().css_first("#done")
    assert not server.requests


@pytest.mark.parametrize("browser", ["lightpanda", "chrome"], indirect=True)
async def test_the_proxy_gets_its_credentials_and_the_page_and_nothing_else(browser, server):
    def answer(request):
        if request.headers.get("proxy-authorization") == "Basic " + b64encode(b"me:p@ss").decode():
            return DONE
        return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="proxy"'})

    with Server() as proxy:
        proxy.route("*", answer)
        response = await render(browser, f"{server.url}/page", proxy=proxy.url.replace("//", "//me:p%40ss@"))
    assert response.html().css_first("#done")
    assert all(request.target.startswith(server.url) for request in proxy.requests)
    assert not server.requests


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_dead_proxy_is_not_bypassed_and_its_password_is_not_told(browser, server, scheme):
    proxy = closed_port_url().replace("http://", f"{scheme}://me:CANARY@")
    problem = await failure(browser, server.route("/", DONE), proxy=proxy)
    assert (problem.kind, "CANARY" in problem.message, server.requests) == ("network", False, [])


@needs_proc
async def test_cancelling_kills_every_process_and_removes_the_profile(browser, server, temporary):
    task = asyncio.create_task(render(browser, server.route("/", HANG)))
    await until(lambda: server.requests)
    assert processes_in(temporary)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: not processes_in(temporary))
    assert not list(temporary.iterdir())


@real
@needs_proc
async def test_a_script_that_never_ends_is_killed_at_the_deadline(browser, server, temporary):
    url = server.route("/", html("<script>while (true) {}</script>"))
    assert (await failure(browser, url, timeout=1.5)).kind == "timeout"
    await until(lambda: not processes_in(temporary))
    assert not list(temporary.iterdir())


@needs_proc
async def test_children_die_with_the_browser(tmp_path, temporary):
    browser = find_browser(executable(tmp_path / "moli", f"sleep 600 & : > {tmp_path}/forked; wait"))
    assert (await failure(browser, closed_port_url(), timeout=1)).kind == "timeout"
    assert (tmp_path / "forked").exists()
    await until(lambda: not processes_in(temporary))


@needs_proc
@pytest.mark.parametrize("browser", ["chrome"], indirect=True)
async def test_chrome_quits_when_we_are_killed(browser, server, temporary):
    program = f"""if True:
        import asyncio
        from sourcefold.net.browser import Browser, Renderer
        options = dict(timeout=600, proxy=None, user_agent=None, max_bytes=1000)
        asyncio.run(Renderer({browser!r}).render({server.route("/", HANG)!r}, "p", **options))"""
    with subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(temporary)}) as us:
        try:
            await until(lambda: server.requests)
            assert processes_in(temporary)
        finally:
            us.kill()
    await until(lambda: not processes_in(temporary))


@pytest.mark.parametrize("browser", ["moli"], indirect=True)
async def test_no_more_than_the_limit_run_at_once(browser, server):
    renderer, url = Renderer(browser, max_running=2), server.route("/", HANG, HANG, DONE)
    hanging = [asyncio.create_task(render(renderer, url)) for _ in range(2)]
    await until(lambda: len(server.requests) == 2)
    assert (await failure(renderer, url, timeout=1)).kind == "timeout"
    assert len(server.requests) == 2
    for task in hanging:
        task.cancel()
    assert (await render(renderer, url)).status == 200
    await asyncio.wait(hanging)


@pytest.mark.parametrize("name", ["moli", "lightpanda", "chrome"])
async def test_a_browser_gets_no_key_and_one_that_dies_is_unavailable(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TAVILY_API_KEY", "CANARY")
    browser = find_browser(executable(tmp_path / name, f"env > {tmp_path}/environment; exit 1"))
    assert (await failure(browser, closed_port_url())).kind == "unavailable"
    environment = (tmp_path / "environment").read_text()
    assert "CANARY" not in environment
    assert ("LIGHTPANDA_DISABLE_TELEMETRY=true" in environment) == (name == "lightpanda")


@pytest.mark.parametrize("user", [0, 1000])
async def test_the_sandbox_is_off_for_root_alone(tmp_path, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    await failure(
        find_browser(executable(tmp_path / "chrome", f'echo "$@" > {tmp_path}/flags')), closed_port_url()
    )
    assert ("--no-sandbox" in (tmp_path / "flags").read_text()) == (user == 0)


@real
@pytest.mark.parametrize(
    ("source", "markup"),
    [
        ("bing_browser", '<ol id="b_results"><li class="b_algo"><h2>{}</h2></li></ol>'),
        ("brave_browser", '<div class="snippet" data-type="web">{}</div>'),
    ],
    ids=["bing", "brave"],
)
def test_the_browser_sources_read_results_that_need_javascript(cli, server, browser, source, markup):
    link = '<a href="https://a.example/"><span class="search-snippet-title">Tide tables</span></a>'
    endpoint = server.route("/search", drawn_later(markup.format(link)))
    results, _ = cli.ask(source, endpoint, "tide & time", "--browser", browser.path, "--timeout", 60)
    assert [(work["title"], work["url"]) for work in results] == [("Tide tables", "https://a.example/")]
    assert server.requests[0].params["q"] == "tide & time"
