import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcefold.adapters import load
from sourcefold.model import Hit
from sourcefold.query.off_topic import is_off_topic
from sourcefold.query.parser import parse
from sourcefold.testing import replay
from support.shared import RECORDED

CRAFT_SHOPS = [
    "Craft shops near you: yarn, beads and paper",
    "The best craft stores of 2026",
    "Hobby supplies at low prices",
    "Knitting patterns and wool, delivered free",
    "Scrapbooking for the whole family",
    "Paints, brushes and canvas",
    "Handmade gifts from local makers",
    "Sewing machines and fabric by the metre",
    "Weekly offers on stickers and glue",
    "Opening hours and directions to our shop",
]
ONE_WORD = [
    "INSTALL definition and meaning",
    "Install: synonyms and antonyms",
    "How to pronounce install",
    "Install apps on your phone",
    "Installation, in the dictionary",
    "Install or instal?",
]


def off_topic(query, titles, url="https://site.example/"):
    return is_off_topic([Hit(title=title, url=url) for title in titles], parse(query).terms)


@pytest.mark.parametrize(
    "query",
    [
        "install docker debian",
        "kubernetes",
        "RAG",
        '"speculative decoding"',
        "安装 nginx debian 12",
        "python.org",
        "best laptop 2026",
        "free vpn",
        "local llm inference",
        "what is the best way to keep a sourdough starter alive while I am travelling abroad?",
    ],
)
def test_an_unrelated_batch_is_caught_though_a_common_word_may_match(query):
    assert off_topic(query, CRAFT_SHOPS)


def test_unrelated_chinese_is_caught():
    assert off_topic("人工智能发展现状", ["人的意思和读音", "今日天气预报", "家常菜做法大全", "发现好物"])


def test_an_answer_to_the_first_word_alone_is_caught():
    assert off_topic("install docker debian", ONE_WORD)


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("install docker debian", [*ONE_WORD, "Install Docker Engine"]),
        ("install docker debian", ONE_WORD[:3]),
        ("install meaningfulness", ONE_WORD),
        ("install OR setup OR deploy", ONE_WORD),
        ("install, could somebody kindly clarify usage conventions regarding spelling", ONE_WORD),
        ("what is install really good for?", ONE_WORD),
    ],
)
def test_the_first_word_is_enough_where_the_rest_may_not_matter(query, titles):
    assert not off_topic(query, titles)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("kuberentes", "Kubernetes documentation"),
        ("pyhton tutorail", "The Python Tutorial"),
        ("resturant", "Restaurants near the station"),
        ("nietzche", "Nietzsche: a life"),
        ("fotosynthesis", "Photosynthesis explained"),
        ("rsut", "The Rust book"),
        ("running", "Learn to run"),
        ("baking", "Bake a loaf"),
        ("studies", "A study of sleep"),
        ("optimisation", "Optimizing compilers"),
        ("Häuser", "Haus kaufen"),
        ("москва погода", "Прогноз погоды в Москве"),
        ("cafe", "Café du coin"),
        ("stackoverflow", "Stack Overflow"),
        ("data base", "What is a database?"),
        ("Krankenhausreform", "Die Reform kommt"),
        ("e-mail", "Email for everyone"),
        ("RAG", "Retrieval-augmented generation"),
        ("fbi", "Federal Bureau of Investigation"),
        ("large language models", "An introduction to LLMs"),
        ("C++", "Learn C++ today"),
        ("C/C++", "Learn C/C++ today"),
        ("car repair", "Auto repair shop"),
        ("人工智能发展现状", "我国人工智能产业报告"),
        ("机器学习", "機器學習入門"),
        ("東京の天気", "東京都の週間予報"),
        ("서울 날씨", "서울의 날씨는"),
        ("人工智能", "Artificial intelligence"),
        ("погода", "Weather forecast"),
        ("machine learning", "机器学习入门教程"),
        ("Wetter München", "Weather in the capital of Bavaria"),
        ("quelle est la capitale du Japon", "Tokyo"),
        ("2+2", "A calculator"),
        ("could somebody kindly tell me why my sourdough bread never rises properly?", "Sourdough help"),
    ],
)
def test_good_results_are_kept(query, title):
    assert not off_topic(query, [title] * 10)


@pytest.mark.parametrize("query", ["python.org", "https://docs.python.org/3/", "python"])
def test_a_word_may_be_in_the_link_alone(query):
    assert not off_topic(query, ["Welcome", "Downloads", "About us"], "https://docs.python.org/")


def test_one_real_answer_amid_padding_is_enough():
    assert not off_topic("install docker debian", [*CRAFT_SHOPS[:9], "Docker on Debian"])


@pytest.mark.parametrize(
    ("query", "titles"), [("docker", []), ("docker", CRAFT_SHOPS[:2]), ("", CRAFT_SHOPS)]
)
def test_too_little_to_judge(query, titles):
    assert not off_topic(query, titles)


@given(st.text(max_size=40), st.lists(st.text(max_size=30), min_size=3, max_size=6))
def test_a_batch_that_holds_the_query_itself_is_kept(query, others):
    terms = parse(query).terms
    assert not is_off_topic([Hit(title=title, url="") for title in [terms.text, *others]], terms)


RECORDINGS = [
    ("duckduckgo", "duckduckgo/results_direct_links.html", "trending on Twitter"),
    ("mojeek", "mojeek/results.html", "javascript tutorial"),
    ("brave", "brave/results.html", "javascript tutorial"),
    ("bing_browser", "bing/results.html", "javascript tutorial"),
    ("google_news", "google_news/search_en_2026.xml", '"Bears Ears" monument'),
]


@pytest.mark.shared
@pytest.mark.parametrize(("source", "file", "own"), RECORDINGS)
def test_a_recorded_batch_suits_its_own_query_and_no_other(source, file, own):
    hits = replay(load(source)(), own, [RECORDED / file]).hits
    queries = {query for *_, query in RECORDINGS} | {
        "comfyui",
        "安装 nginx debian 12",
        "Who won the World Cup?",
    }
    assert {query for query in queries if not is_off_topic(hits, parse(query).terms)} == {own}
