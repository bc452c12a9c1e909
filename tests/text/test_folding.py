import sys
import unicodedata
from html import escape

import pytest

from sourcefold import Client
from sourcefold.adapters.feeds import Feeds
from sourcefold.adapters.feeds.reading import read_selectively
from sourcefold.evidence.document import Document
from sourcefold.evidence.passages import Passages
from sourcefold.index.entry_words import _MAY_FOLD_TO_ASCII
from sourcefold.query.matcher import Record, matcher
from sourcefold.query.parser import parse
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from sourcefold.text.cleaning import fold, plain
from support.upstreams import rss

ALIKE = [
    ("Erdogan", "Erdoğan"),
    ("istanbul", "İstanbul"),
    ("DIYARBAKIR", "Diyarbakır"),
    ("Αθήνα", "ΑΘΗΝΑ"),
    ("ΟΔΟΣ", "οδός"),
    ("Lodz", "Łódź"),
    ('"Da Nang"', '"Đà Nẵng"'),
    ("Tromso", "TROMSØ"),
    ("Aero", "Ærø"),
    ("STRASSE", "Straße"),
    ("Thorsmork", "Þórsmörk"),
    ("елка", "Ёлка"),
    ("Андрей", unicodedata.normalize("NFD", "АНДРЕЙ")),
    ("محمد", "مُحَمَّد"),
    ("احمد", "أحمد"),
    ("שלום", "שָׁלוֹם"),
    ("Dvořák", unicodedata.normalize("NFD", "Dvořák")),
    ("서울", unicodedata.normalize("NFD", "서울")),
    ("ガス", "ｶﾞｽ"),
    ("gpt4", "ＧＰＴ４"),
    ("finance", "ﬁnance"),
    ("CO2", "CO₂"),
    ("H2O", "H₂O"),
    ("m2", "m²"),
    ("m6A", "m⁶A"),
    ("13C", "¹³C"),
    ("Ca2+", "Ca²⁺"),
    ("10^6", "10⁶"),
    ("10^-8", "10⁻⁸"),
    ("1/2", "½"),
    ("Treg", "T_(reg)"),
]
APART = [
    ("कम", "कमी"),
    ("कल", "काल"),
    ("ป่า", "ปา"),
    ("กา", "กำ"),
    ("かき", "かぎ"),
    ("ハン", unicodedata.normalize("NFD", "パン")),
    ("мой", "мои"),
    ("106", "10⁶"),
    ("10⁻⁶", "10⁶"),
    ("21", "2½"),
    ("12", "½"),
    ("CO", "CO₂"),
]


def in_a_feed(query, markup):
    item = {"title": "Notes", "url": "https://a.example/1", "snippet": f"<p>About “{markup}” today</p>"}
    source = Feeds(Feeds.Options(urls=("https://feed.example/rss",)))
    return bool(replay(source, make_query(query), [rss([item])]).hits)


def in_a_feed_read_in_part(query, markup):
    """The answers for each way of writing the markup in XML."""
    markup = f"<p>About “{markup}” today</p>"
    in_ascii = escape(markup).encode("ascii", "xmlcharrefreplace").decode()
    for written in (escape(markup), in_ascii, f"<![CDATA[{markup}]]>"):
        entries = (
            f"<item><title>Notes</title><description>{written}</description></item>" + "<item></item>" * 9
        )
        body = f"<rss><channel>{entries}</channel></rss>".encode()
        shelf = read_selectively(make_query(query), Response(body=body))
        texts = [fold(plain(entry.body)) for entry in shelf.entries]
        yield matcher(parse(query).terms).matches(Record(texts))


def found(query, markup):
    """The same answer must come from a feed, a hit, an exclusion and the choice of passages."""
    text, terms = plain(markup), parse(query).terms
    sentences = f"This opening sentence is about something else entirely. The next is on {text} and more."
    # Before a number, a minus is its sign.
    excluded = f'"{query}"' if query[0].isdigit() else query
    [answer] = {
        in_a_feed(query, markup),
        *in_a_feed_read_in_part(query, markup),
        not in_a_feed(f"notes -{excluded}", markup),
        matcher(terms).matches(Record([fold(text)])),
        next(Passages([Document(sentences)], [terms], 1000).by_worth()).start > 0,
    }
    return answer


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_spellings_of_one_word_find_each_other(one, other):
    assert found(one, other)
    assert found(other, one)
    assert found(one, other.encode("ascii", "xmlcharrefreplace").decode())


@pytest.mark.parametrize(("one", "other"), APART)
def test_different_words_stay_apart(one, other):
    assert not found(one, other)
    assert not found(other, one)


@pytest.mark.parametrize(
    ("query", "markup"),
    [
        ("Munchen", "M&uuml;nchen"),
        ("Skoda", "\x8akoda"),
        ("Donaudampfer", "Donau&shy;dampfer"),
        ("CO2", "CO<sub>2</sub>"),
        ('"CO2 emissions"', "CO<sub>2</sub> emissions"),
        ('"CO₂ emissions"', "CO2 emissions"),
        ('"GPT-4 and BRCA1 tests"', "GPT4 and BRCA-1 tests"),
        ("PM2.5", "PM<sub>2.5</sub>"),
        ("SARS-CoV2", "SARS-CoV2"),
        ("H2O", 'in <i class="a b">H</i><span class="c"><sub>2</sub></span><i class="a b">O</i> too'),
        ("Fe2O3", "Fe<sub>2</sub>O<sub>3</sub>"),
        ("Müller2", "M&uuml;ller<sub>2</sub>"),
        ("Treg", "T_(reg) cells"),
        ("H₂O", "H<SUB>2</SUB>O"),
        ("α1", "α<jats:sub>1</jats:sub>"),
        ("Vmax", "<i>V</i><sub>max</sub>"),
        ("m2", "5 m<sup>2</sup>"),
        ("10⁶", "10<sup>6</sup>"),
        ("BRAF", "BRAF<sup>V600E</sup>"),
        ("BRAFV600E", "BRAF<sup>V600E</sup>"),
        ("treatment", "treatment<sup>4</sup>"),
        ("treatment", 'treatment<sup><a href="#n">4</a></sup>'),
        ("Acme", "Acme™"),
        ("MoS2", "<math><msub><mi>MoS</mi><mn>2</mn></msub></math>"),
    ],
)
def test_a_word_is_found_through_its_markup(query, markup):
    assert found(query, markup)


def test_the_quick_scan_passes_over_no_character_that_folds_to_a_latin_letter():
    passed_over = _MAY_FOLD_TO_ASCII.sub("", "".join(map(chr, range(128, sys.maxunicode + 1))))
    assert not [each for each in passed_over if fold(each).encode("ascii", "ignore").isalnum()]


@pytest.mark.parametrize(
    ("quotation", "holds"),
    [
        *((f"took {number} cells per m²", True) for number in ("10⁶", "10^6", "10^{6}")),
        *((f"took {number} cells per m²", False) for number in ("106", "10 6", "10⁻⁶", "10₆", "10")),
        ("cells per m2 at 10^-8 M of CO2", True),
        ("cells per m2 at 10-8 M of CO2", False),
        ("cells per m3 at 10⁻⁸ M", False),
        ("in 1952 with 2ⁿ more", True),
        ("in 1952 with 2n more", False),
    ],
)
def test_a_quotation_must_keep_its_exponents(quotation, holds, server):
    snippet = (
        "We took 10<sup>6</sup> cells per m<sup>2</sup> at 10<sup>-8</sup> M of CO<sub>2</sub> "
        'in 1952<sup><a href="#n">7</a></sup> with 2<sup>n</sup> more.'
    )
    url = server.route("/feed", rss([{"title": "Otters", "url": "https://a.example/1", "snippet": snippet}]))
    with Client({"sources": {"feeds": {"urls": [url]}}}) as client:
        report = client.search("otters", sources="feeds")
    assert (not report.check(f'They "{quotation}" [{report.results[0].id}].')) == holds


@pytest.mark.parametrize(("query", "title"), [("Erdogan", "Erdoğan speaks"), ("Αθήνα", "ΑΘΗΝΑ ΣΗΜΕΡΑ")])
def test_the_command_ignores_case_and_diacritics(query, title, cli, server):
    items = [{"title": each, "url": f"https://a.example/{n}"} for n, each in enumerate([title, "Other"])]
    config = {"sources": {"feeds": {"urls": [server.route("/feed", rss(items))]}}}
    for asked, expected in [
        (query, title),
        (f'"{query}"', title),
        (f"other OR {title.split()[1]} -{query}", "Other"),
    ]:
        results = cli.report(asked, "--sources", "feeds", config=config)["results"]
        assert [work["title"] for work in results] == [expected]
