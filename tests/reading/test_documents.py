"""What each kind of body gives."""

import gzip
import runpy

import pytest

from sourcefold.model import SourceError, UsageError
from support.reading import SENTENCE, article, client, markup, pdf, redirect, typed
from support.server import Reply, closed_port_url
from support.shared import ROOT

CHINESE = "河水整夜上涨，到了早晨，朱镕基路上的居民已经搬到了山上。"
FRENCH = "La rivière a monté toute la nuit ; au matin, le cœur de la ville était désert."
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.fixture(scope="module")
def reader():
    with client(cache=False, state="memory", timeout=60) as shared:
        yield shared


@pytest.fixture
def read(reader, server):
    return lambda reply: reader.read(server.route("/document", reply))


def test_a_page_gives_its_main_text_and_its_last_address(reader, server):
    final = server.route("/final", article(SENTENCE * 4))
    page = reader.read(f"  {server.route('/first', redirect('/final'))}#part\n")
    assert (page.url, page.title, page.text, page.truncated) == (final, "The flood", SENTENCE * 4, False)


@pytest.mark.parametrize(
    ("text", "encoding", "content_type", "head"),
    [
        (CHINESE, "gbk", "text/html", "<meta charset=gbk>"),
        (CHINESE, "gbk", "text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">'),
        (CHINESE, "gbk", 'text/html; charset="GBK"', "<meta charset=utf-8>"),
        (CHINESE, "gbk", "text/html", ""),
        (CHINESE, "utf-16", "text/html", ""),
        (CHINESE, "utf-8-sig", "text/html; charset=iso-8859-1", ""),
        (CHINESE, "utf-8", "text/html; charset=nonsense", ""),
        (FRENCH, "cp1252", "text/html; charset=ISO-8859-1", ""),
    ],
)
def test_charsets(read, text, encoding, content_type, head):
    page = read(typed(markup(text, text[:4], head).encode(encoding), content_type))
    assert (page.title, page.text) == (text[:4], text)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(markup()),
        typed(markup(), "application/pdf"),
        typed(f"<p>{SENTENCE}</p>"),
        typed(SENTENCE),
        typed(f"<?xml version='1.0' encoding='utf-8'?>{markup()}", "application/xhtml+xml"),
        Reply(gzip.compress(markup().encode()), headers={"Content-Encoding": "gzip"}),
        typed(SENTENCE.encode("utf-16"), "text/plain"),
        typed(pdf([SENTENCE]), "text/html"),
        typed(b"\n" + pdf([SENTENCE]), "application/octet-stream"),
    ],
)
def test_the_body_is_read_however_it_is_labelled(read, reply):
    assert read(reply).text.removeprefix("<!-- page 1 -->\n") == SENTENCE


def test_plain_text_keeps_its_layout_and_loses_controls(read):
    page = read(typed("  if a <b>:\r\n\tgo\x1b[2J\x07\u202e\rover\x9b\n", "text/plain"))
    assert page.text == "  if a <b>:\n\tgo[2J\nover"


def test_unclosed_tags_lose_no_text_unannounced(read):
    def nested(depth):
        return read(typed("".join(f"<div><p>{SENTENCE} No. {at}.</p>" for at in range(depth))))

    assert nested(400).text.endswith("No. 399.")
    deepest = nested(2100)
    assert deepest.text.endswith("No. 2099.") != deepest.truncated


def test_a_pdf_gives_its_title_and_whole_words(read):
    first = [
        "Preprint",
        (18, "Floods of the"),
        (18, "lower town"),
        "A well-known in-",
        "undation, well-",
        "known.",
    ]
    page = read(typed(pdf(first, ["Second page."]), "application/pdf"))
    assert page.title == "Floods of the lower town"
    assert page.text.endswith("A well-known inundation, well-known.\n\n<!-- page 2 -->\nSecond page.")


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        (Reply(pdf([], [])), "invalid_response", "scan"),
        (Reply(pdf(["Text"], trailer=LOCK)), "invalid_response", "password"),
        (Reply(pdf(["Text"])[:60]), "invalid_response", "broken"),
        (typed(b"\x89PNG\r\n", "image/png"), "invalid_response", r"binary file \(image/png\)"),
        (typed(b"PK\3\4" + bytes(range(256)) * 20, "text/plain"), "invalid_response", "binary"),
        (typed(""), "invalid_response", "no text"),
        (Reply(status=204), "invalid_response", "no text"),
        (typed(CHINESE.encode("gbk"), "text/plain; charset=utf-8"), "invalid_response", "encoding"),
        (
            typed("<noscript>You need to enable JavaScript.</noscript><div></div>"),
            "invalid_response",
            "JavaScript",
        ),
        (article("One moment.", "Just a moment..."), "challenge", "bot check"),
        (article("Please verify you are a human.", status=403), "challenge", "bot check"),
        (Reply(status=403, headers={"cf-mitigated": "challenge"}), "challenge", "bot check"),
        (article(status=403), "auth", "HTTP 403"),
        (article(status=404), "invalid_request", "HTTP 404"),
        (article(status=500), "unavailable", "HTTP 500"),
        (redirect("/document"), "invalid_response", "redirects"),
        (redirect("file:///document"), "invalid_response", "not http"),
        (
            article("", head="<meta http-equiv=refresh content='0;url=/document'>"),
            "invalid_response",
            "elsewhere",
        ),
    ],
)
def test_what_cannot_be_read_says_why(read, reply, kind, reason):
    with pytest.raises(SourceError, match=reason) as caught:
        read(reply)
    assert caught.value.kind == kind


def test_an_article_about_bot_checks_is_read(read):
    text = "Sites ask you to verify you are a human. " + SENTENCE * 10
    assert read(article(text, "CAPTCHA")).text == text


def test_a_closed_port(reader):
    with pytest.raises(SourceError, match="cannot connect"):
        reader.read(closed_port_url())


@pytest.mark.parametrize(
    "target",
    [
        "",
        "page.html",
        "file:///page",
        "ftp://127.0.0.1/",
        "http://",
        "http://127.0.0.1:x/",
        "http://[",
        None,
        7,
    ],
)
def test_what_is_no_web_address_is_a_usage_error(reader, target):
    with pytest.raises(UsageError, match="expected a URL"):
        reader.read(target)


def test_an_abstract_page_gives_its_paper_or_says_why_not(reader, server):
    head = "<meta name=citation_title content='On floods'><meta name=citation_pdf_url content=paper.pdf>"
    url = server.route("/abstract", article("The abstract.", head=head))
    paper = server.route("/paper.pdf", pdf([SENTENCE]), article("Log in."))
    page = reader.read(url)
    assert (page.url, page.title, page.text) == (paper, "On floods", f"<!-- page 1 -->\n{SENTENCE}")
    page = reader.read(url)
    assert page.truncated
    assert page.text.startswith("The abstract.\n\n[Incomplete: ")
    assert "paywall" in page.text


def test_a_refresh_is_followed_unless_it_is_for_browsers_without_scripts(read, server):
    server.route("/real", article())
    refresh = "<meta http-equiv=Refresh content=\"0; URL='/real'\">"
    assert read(article("Redirecting", head=refresh)).text == SENTENCE
    assert read(article("Short.", head=f"<noscript>{refresh}</noscript>")).text == "Short."


def test_caps_say_what_they_cut(server):
    bomb = Reply(gzip.compress(b" " * 10**7), headers={"Content-Encoding": "gzip"})
    with client(read={"max_pdf_pages": 2, "max_chars": 500, "max_bytes": 100_000}) as reader:
        page = reader.read(server.route("/pdf", pdf(["One"], ["Two"], ["Three"])))
        assert page.truncated
        assert page.text.startswith(
            "<!-- page 1 -->\nOne\n\n<!-- page 2 -->\nTwo\n\n[Incomplete: cut after page 2 of 3;"
        )
        page = reader.read(
            server.route("/long", article("</p><p>".join(f"{n} {SENTENCE}" for n in range(99))))
        )
        text, note = page.text.rsplit("\n\n", 1)
        assert 400 < len(text) <= 500
        assert "cut at 500 characters" in note
        for reply in (b"a" * 100_001, bomb):
            with pytest.raises(SourceError, match=r"read\.max_bytes"):
                reader.read(server.route("/big", reply))


@pytest.mark.shared
def test_extraction_f1():
    result = runpy.run_path(str(ROOT / "benchmarks" / "extraction.py"))["measure"]()
    assert len(result.seconds) == 60
    assert result.f1 >= 0.96
