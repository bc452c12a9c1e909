import random
import string

import pytest

from sourcefold.text.private_urls import conceal, hide, public_url, redactions, reveal

ALPHABETS = [
    string.ascii_letters + string.digits + "-_",
    string.ascii_letters,
    string.ascii_lowercase,
    string.ascii_uppercase + "234567",
    string.ascii_lowercase + "-_",
    string.digits,
    "0123456789abcdef",
    "0123456789abcdef-",
    "абвгдежзиклмнопрстуфхцчшщэюя",
]
PLACES = [
    "https://pod.example/private/{}/feed.xml",
    "https://pod.example/rss/{}.xml",
    "https://pod.example/{}",
    "https://pod.example/feed?u={}&format=rss",
    "https://pod.example/feed?{}",
    "https://reader:{}@pod.example/feed",
]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("place", PLACES)
def test_a_token_of_any_alphabet_is_in_no_name_and_no_link(alphabet, place):
    chance = random.Random(alphabet + place)
    for _ in range(100):
        token = "".join(chance.choices(alphabet, k=chance.randint(32, 64)))
        url = place.format(token)
        body = f"<link>https://cdn.example/{token}/1.mp3</link><p>{url}</p>".encode()
        assert token not in public_url(url)
        assert token.encode() not in hide(body, redactions(url)) + conceal(body, url)
        assert reveal(conceal(body, url), url) == body


@pytest.mark.parametrize(
    "token", ["q_w-e_r-t_y-u_i-o_p-a_s", "3f2504e0-4f89-11d3-9a0c-0305e82c3301", "Zx8Qm2Lp"]
)
def test_so_is_one_that_is_short_or_full_of_separators(token):
    assert token.encode() not in hide(f"/{token}/1".encode(), redactions(f"https://pod.example/{token}/rss"))


@pytest.mark.parametrize(
    "url",
    [
        "https://blog.example/feed.xml",
        "https://blog.example/category/science/feed/?format=rss2",
        "https://www.youtube.com/feeds/videos.xml?channel_id=UCaB3dE5fG7hI9jK1lM3nO5p",
    ],
)
def test_an_ordinary_address_is_shown_whole(url):
    assert public_url(url) == url


def test_a_long_name_is_hidden_where_the_feed_is_named_and_leaves_its_links_working():
    url, link = (
        "https://blog.example/artificial-intelligence/feed",
        b"https://blog.example/artificial-intelligence/1",
    )
    assert "artificial" not in public_url(url)
    assert hide(link, redactions(url)) == link
    assert public_url(url) != public_url(url.replace("artificial", "collective"))


TOKEN = "Xk3-9fQ2mZp7Lw1vB8nR4tY6uJ0aS5dG"


@pytest.mark.parametrize(
    ("path", "repeated"),
    [
        *(
            (path.format(TOKEN), TOKEN)
            for path in ("feed-{}.xml", "r/alice_{}/rss", "feed;s={}", "?auth=alice:{}")
        ),
        ("3F2504E04F8911D39A0C0305E82C3301/rss", "3f2504e04f8911d39a0c0305e82c3301"),
        ("rss?key=Zm9v%2BYmFyYmF6cXV4%3D", "Zm9v%252BYmFyYmF6cXV4%253D"),
        ("private/hetoprasin/feed.xml", "hetoprasin"),
    ],
)
def test_a_link_may_repeat_a_token_alone_or_in_another_spelling(path, repeated):
    url, link = f"https://pod.example/{path}", f"https://cdn.example/{repeated}/1.mp3".encode()
    assert repeated not in public_url(url)
    assert repeated.encode() not in hide(link, redactions(url)) + conceal(link, url)


@pytest.mark.parametrize("start", ["", "/home/ann/", "/home/ann/htps:/", "podcast://"])
def test_a_mistyped_address_hides_its_token_too(start):
    assert TOKEN not in public_url(f"{start}pod.example/{TOKEN}/feed.xml")


@pytest.mark.parametrize(
    "name",
    [
        "1365-2656",
        "14679868",
        "ChatGLM2-6B",
        "Qwen2.5-Coder-32B-Instruct",
        "@jsmith198342",
        "vscode/vscode-eslint",
    ],
)
def test_a_public_feeds_codes_stay_in_its_links(name):
    link = f"https://site.example/{name}/1".encode()
    assert hide(link, redactions(f"https://site.example/{name}/feed.atom")) == link
