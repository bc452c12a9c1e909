"""The guard, on loopback sentinels and a stub resolver. 127.0.0.2 plays the part of the public internet."""

import socket
import subprocess
import sys
from ipaddress import ip_address

import pytest

from sourcefold.model import ConfigError, SourceError
from sourcefold.net import addresses
from support.reading import SENTENCE, Proxy, article, client, fill, redirect, work
from support.server import Server, secure

pytestmark = pytest.mark.two_hosts

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"
PROXY_KINDS = ["http", "socks5", "socks5h"]
TRUSTING = {"trust_proxy": True}


class Names(dict):
    """Each name has its answers in turn, and then the last one again."""

    def answer(self, host):
        if host.startswith("127."):
            return host
        if host not in self:
            raise socket.gaierror(socket.EAI_NONAME, "not in the stub")
        return self[host].pop(0) if len(self[host]) > 1 else self[host][0]

    def getaddrinfo(self, host, port, *_, **__):
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in self.answer(host).split()
        ]


@pytest.fixture(autouse=True)
def names(monkeypatch):
    stub = Names({"site.test": [PUBLIC], "inside.test": [PRIVATE]})
    is_public = addresses.is_public
    monkeypatch.setattr(addresses, "is_public", lambda each: each == ip_address(PUBLIC) or is_public(each))
    monkeypatch.setattr(socket, "getaddrinfo", stub.getaddrinfo)
    return stub


@pytest.fixture
def sentinel(server):
    server.route("*", article("A secret."))
    return server


@pytest.fixture
def site(sentinel):
    """On the sentinel's port, so that only the address decides which of the two a name reaches."""

    class SamePort(Server):
        def server_bind(self):
            self.server_address = (PUBLIC, sentinel.server_address[1])
            super().server_bind()

    with SamePort(PUBLIC) as running:
        running.route("/page", article())
        yield running


@pytest.fixture
def proxy(names):
    with Proxy(names.answer) as running:
        yield running


@pytest.fixture(params=["direct", *PROXY_KINDS])
def strict(request, proxy, monkeypatch):
    if request.param != "direct":
        monkeypatch.setenv("ALL_PROXY", f"{request.param}://{proxy.address}")
    with client(private=False) as reader:
        yield reader


def at(host, server, path="/page"):
    return f"http://{host}:{server.server_address[1]}{path}"


def refused(reader, url):
    with pytest.raises(SourceError, match=r"not a public address.*allow_private"):
        reader.read(url)


def test_a_public_page_is_read_under_its_own_name(strict, site):
    page = strict.read(at("site.test", site))
    assert (page.text, page.url) == (SENTENCE, at("site.test", site))
    assert site.requests[0].headers["host"] == f"site.test:{site.server_address[1]}"


def test_no_spelling_of_loopback_is_reached_directly_or_by_redirect(strict, site, sentinel, names):
    names["both.test"] = [f"{PUBLIC} {PRIVATE}"]
    spellings = (
        "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 127.0.0.1. １２７。０。０。１ [::1] localhost"
    )
    for host in [*spellings.split(), "[::ffff:127.0.0.1]", "site.test@127.0.0.1", "inside.test", "both.test"]:
        refused(strict, at(host, sentinel))
        if host.isascii():
            refused(strict, site.route("/hop", redirect(at(host, sentinel))))
    assert sentinel.requests == []


def test_links_in_a_page_and_in_robots_txt_are_guarded_too(strict, site, sentinel):
    refresh = f"<meta http-equiv=refresh content='0; url={sentinel.url}'>"
    refused(strict, site.route("/refresh", article("", head=refresh)))
    paper = site.route("/paper", article(head=f"<meta name=citation_pdf_url content='{sentinel.url}'>"))
    assert "not a public address" in strict.read(paper).text
    site.route("/robots.txt", redirect(sentinel.url))
    assert "not a public address" in fill(strict, [work(site.url + "/page")])[0].text_error
    assert sentinel.requests == []


def test_a_name_that_rebinds_is_reached_only_where_it_was_checked(strict, site, sentinel, names):
    names["turncoat.test"] = [PUBLIC, PRIVATE]
    assert strict.read(at("turncoat.test", site)).text == SENTENCE
    assert sentinel.requests == []


def test_a_connection_that_a_trusted_source_opened_is_not_reused(strict, sentinel):
    link = at("inside.test", sentinel, "/private")
    sentinel.route(
        "/feed", f"<rss><channel><item><title>flood</title><link>{link}</link></item></channel></rss>"
    )
    with client(private=False, sources={"feeds": {"urls": [at("inside.test", sentinel, "/feed")]}}) as reader:
        [result] = reader.search("flood", sources=["feeds"], full_text=True).results
    assert result.text is None
    assert "not a public address" in result.text_error
    assert [request.path for request in sentinel.requests] == ["/feed"]


def test_what_a_lenient_client_cached_does_not_reach_a_strict_one(sentinel, site):
    urls = [at("inside.test", sentinel), site.route("/hop", redirect(sentinel.url))]
    with client() as lenient:
        assert [lenient.read(url).text for url in urls] == ["A secret."] * 2
    with client(private=False) as reader:
        for url in urls:
            refused(reader, url)


def test_a_proxy_that_opens_no_tunnel_is_asked_by_name_only_if_it_is_trusted(site, names, monkeypatch):
    with Proxy(names.answer, tunnels=False) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        with client(private=False) as reader, pytest.raises(SourceError, match=r"\[read\] trust_proxy"):
            reader.read(at("site.test", site))
        with client(private=False, read=TRUSTING) as reader:
            assert reader.read(at("site.test", site)).text == SENTENCE
    assert proxy.asked == [("GET", "site.test")]


@pytest.mark.parametrize("kind", PROXY_KINDS)
def test_a_name_that_only_the_proxy_finds_is_read_only_if_it_is_trusted(kind, site):
    with Proxy(lambda _: PUBLIC) as proxy:
        address = f"{kind}://{proxy.address}"
        with client(private=False, read=TRUSTING, proxy=address) as reader:
            assert reader.read(at("far.test", site)).text == SENTENCE
            refused(reader, at("wiki", site))
        with client(private=False, proxy=address) as reader, pytest.raises(SourceError, match="trust_proxy"):
            reader.read(at("far.test", site))
    assert len(site.requests) == 1


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_command_refuses_a_name_that_it_cannot_check(cli, sentinel, scheme):
    without_names = (
        "import runpy, socket, sys; find = socket.getaddrinfo\n"
        "def only_addresses(host, *more, **options):\n"
        "    if host != '127.0.0.1': raise socket.gaierror(socket.EAI_NONAME, 'unknown')\n"
        "    return find(host, *more, **options)\n"
        "socket.getaddrinfo = only_addresses\n"
        "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    with Proxy(lambda _: PRIVATE) as proxy:
        url = at("intranet.corp.test", sentinel).replace("http", scheme)
        command = cli.arguments("read", url, "--proxy", f"http://{proxy.address}")
        done = subprocess.run([sys.executable, "-c", without_names, *command], capture_output=True, text=True)
    assert (done.returncode, "[read] trust_proxy" in done.stderr) == (1, True)
    assert (proxy.asked, sentinel.requests) == ([], [])


@pytest.mark.parametrize("private", [False, True])
def test_search_feeds_and_reading_share_one_proxy_policy(private, site, proxy, names, monkeypatch):
    names["near.test"] = names["feeds.test"] = names["api.test"] = [PUBLIC]
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", "near.test")
    site.route("/api", {"results": [{"title": "flood one", "url": at("site.test", site)}]})
    item = f"<item><title>flood two</title><link>{at('near.test', site)}</link></item>"
    site.route("/feed", f"<rss><channel>{item}</channel></rss>")
    sources = {
        "searxng": {"endpoint": at("api.test", site, "/api")},
        "feeds": {"urls": [at("feeds.test", site, "/feed"), at("near.test", site, "/feed")]},
    }
    with client(private, sources=sources) as reader:
        report = reader.search("flood", sources=list(sources), full_text=True, timeout=30)
    assert [result.text for result in report.results] == [SENTENCE] * 2
    page_host = "site.test" if private else PUBLIC
    assert {host for _, host in proxy.asked} == {"api.test", "feeds.test", page_host}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere SSL_CERT_FILE adds no authority")
@pytest.mark.parametrize("kind", PROXY_KINDS)
def test_https_is_tunnelled_to_the_checked_address_and_needs_the_names_certificate(
    kind, proxy, names, authority
):
    names["turncoat.test"] = [PUBLIC, PRIVATE]
    with (
        secure(authority.issue_cert("turncoat.test", PUBLIC), PUBLIC) as site,
        client(private=False, proxy=f"{kind}://{proxy.address}") as reader,
    ):
        site.route("/page", article())
        assert reader.read(at("turncoat.test", site).replace("http", "https")).text == SENTENCE
        refused(reader, at("inside.test", site).replace("http", "https"))
        with pytest.raises(SourceError, match="certificate"):
            reader.read(at("site.test", site).replace("http", "https"))
    assert ({host for _, host in proxy.asked}, len(site.requests)) == ({PUBLIC}, 1)


@pytest.mark.parametrize(
    "entry", ["inside.test", " Inside.TEST. ", "http://inside.test/", "*.test", "inside.test:{}"]
)
def test_an_allowed_host_is_read_and_its_address_by_another_name_is_not(sentinel, names, entry):
    names["inside.test.example"] = [PRIVATE]
    with client(False, {"allow_hosts": [entry.format(sentinel.server_address[1])]}) as reader:
        assert reader.read(at("inside.test", sentinel)).text == "A secret."
        for host in (PRIVATE, "inside.test.example", "inside.test@127.0.0.1"):
            refused(reader, at(host, sentinel))


def test_each_hop_of_a_redirect_is_allowed_or_not_by_itself(sentinel, site, names):
    names["other.test"] = [PRIVATE]
    site.route("/in", redirect(at("inside.test", sentinel)))
    sentinel.route("/on", redirect(at("other.test", sentinel, "/beyond")))
    with client(False, {"allow_hosts": ["inside.test", "other.test:1"]}) as reader:
        assert fill(reader, [work(at("site.test", site, "/in"))])[0].text == "A secret."
        refused(reader, at("inside.test", sentinel, "/on"))
    assert not sentinel.seen("/beyond")
    with client(False) as stricter:
        refused(stricter, at("site.test", site, "/in"))


@pytest.mark.parametrize(
    "entry", ["", "*", "wiki.corp/team", "10.0.0.0/8", "a, b", "wiki:x", "me:secret@wiki"]
)
def test_what_is_not_one_host_cannot_be_allowed(entry):
    with pytest.raises(ConfigError, match=r"read\.allow_hosts") as caught:
        client(False, {"allow_hosts": [entry]})
    assert "secret" not in str(caught.value)
