import base64
import gettext
import inspect
import random
import string
import textwrap
import uuid
from importlib.resources import files
from pathlib import Path

import feedparser
import pytest

from sourcefold.evidence.tokens import estimate_tokens
from support.evidence import PROSE, cl100k, pages
from support.shared import CORPORA, RECORDED

SAMPLES = {
    "english": PROSE,
    "german": "Die Grundstücksverkehrsgenehmigung ließ außergewöhnlich lange auf sich warten.",
    "finnish": "Lentokenttähenkilökunta ilmoitti viivästyksestä matkustajille myöhään illalla.",
    "swahili": "Wanafunzi walisoma vitabu vingi maktabani kabla ya mtihani wa mwisho kuanza.",
    "vietnamese": "Những người nghiên cứu đã công bố kết quả thử nghiệm vào tuần trước.",
    "russian": "Исследователи опубликовали результаты ИСПЫТАНИЙ на прошлой неделе.",
    "chinese": "研究人员上周公布了试验结果，龜鑑饕餮之類的罕見字也在其中。",
    "japanese": "研究者たちは先週、プロトタイプの試験結果を発表しました。",
    "korean": "연구원들은 지난주에 시험 결과를 발표했습니다.",
    "arabic": "نشر الباحثون نتائج التجربة في الأسبوع الماضي.",
    "hindi": "शोधकर्ताओं ने पिछले सप्ताह परीक्षण के परिणाम प्रकाशित किए।",
    "emoji": "👩‍👩‍👧‍👦 🏳️‍🌈 🇳🇿🇯🇵 👍🏽🫠 ❤️ 1️⃣",
    "mathematics": "∀ε>0 ∃δ: |x−x₀|<δ ⇒ ‖f(x)‖≤ε, 𝔼[𝑋]=∑ᵢpᵢxᵢ",
    "latex": "$\\frac{\\partial\\mathcal{L}}{\\partial\\theta}$",
    "chemistry": "2-(4-isobutylphenyl)propanoic acid, CC(C)Cc1ccc(cc1)C(C)C(=O)O, tetrahydrofuran-2-yl",
    "drugs": "ixekizumab secukinumab tofacitinib upadacitinib bimekizumab deucravacitinib",
    "places": "Llanfairpwllgwyngyll Ittoqqortoormiit Ouagadougou Szczebrzeszyn Tlaxcoapan Whakarewarewa",
    "url": "https://xn--bcher-kva.example/a/%E4%B8%AD?utm_id=Zx9_qQ&sig=AbCdEf0123#frag",
    "numbers": "1 22 333 4444 3.14159265358979 1,000,000 2024-05-01T12:00:00Z -0.5e-10 ١٢٣ ½",
    "code": inspect.getsource(textwrap.TextWrapper._wrap_chunks),
    "spaces": "a" + " " * 500 + "b\t\t\t\n \n\r\n\u00a0\u3000 \u2003\x1c c",
}
ALPHABETS = {
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "mixed": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "dna": "ACGT",
    "printable": string.printable,
    "syllables": [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"],
} | {
    f"U+{first:04X}": [chr(code) for code in range(first, last)]
    for first, last in [
        (0x80, 0x800),
        (0x430, 0x450),
        (0x800, 0x3000),
        (0x3041, 0x3100),
        (0x4E00, 0xA000),
        (0xAC00, 0xD7A4),
        (0x1F300, 0x1FB00),
        (0x20000, 0x2A000),
    ]
}


def undercounted(texts):
    texts = list(texts)
    assert texts
    return [text for text in texts if estimate_tokens(text) < cl100k(text)]


def slices(text, most=10):
    starts = range(0, len(text), 300)
    return [text[at : at + 300] for at in starts[:: len(starts) // most + 1]]


@pytest.mark.parametrize("name", SAMPLES)
def test_no_kind_of_text_is_undercounted(name):
    assert not undercounted([SAMPLES[name], SAMPLES[name] * 20])


@pytest.mark.parametrize("name", ALPHABETS)
@pytest.mark.parametrize("word_length", [2, 5, 200])
def test_random_strings_are_not_undercounted(name, word_length):
    chance = random.Random(name)

    def word():
        return "".join(chance.choices(ALPHABETS[name], k=word_length))

    assert not undercounted(" ".join(word() for _ in range(400 // word_length)) for _ in range(5))


def test_keys_and_identifiers_are_not_undercounted():
    chance = random.Random(0)
    assert not undercounted(base64.b64encode(chance.randbytes(90)).decode() for _ in range(100))
    assert not undercounted(str(uuid.UUID(bytes=chance.randbytes(16))) for _ in range(100))


def test_the_listed_words_and_characters_are_single_tokens():
    folder = files("sourcefold.evidence.tokens")
    words = (folder / "words.txt").read_text("utf-8").split()
    characters = (folder / "characters.txt").read_text("utf-8").replace("\n", "")
    assert [each for each in (*(f" {word}" for word in words), *characters) if cl100k(each) != 1] == []


def test_no_character_is_undercounted_alone_or_after_a_space():
    codes = [*range(0xD800), *range(0xE000, 0x10000), *range(0x1F000, 0x1FB00)]
    assert not undercounted(space + chr(code) for code in codes for space in ("", " "))


def test_english_is_counted_closely():
    assert estimate_tokens(PROSE) <= 1.25 * cl100k(PROSE)
    assert estimate_tokens("") == 0


def test_the_translations_on_this_machine_are_not_undercounted():
    catalogues = sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES/iso_3166-1.mo"))
    if not catalogues:
        pytest.skip("the iso-codes translations are not installed")
    for path in catalogues:
        with path.open("rb") as file:
            names = ", ".join(gettext.GNUTranslations(file)._catalog.values())
        assert not undercounted(slices(names, 4)), path


@pytest.mark.shared
def test_real_feeds_pages_and_responses_are_not_undercounted():
    feeds = [feedparser.parse(path.read_bytes()) for path in (CORPORA / "feeds" / "files").iterdir()]
    texts = [" ".join(entry.get("summary", "") for entry in feed.entries) for feed in feeds]
    texts += [path.read_text("utf-8", "replace") for path in RECORDED.glob("*/*") if path.suffix != ".gz"]
    texts += [page.text for page in pages()]
    assert not undercounted(part for text in texts for part in slices(text))
    assert not undercounted(page.url for page in pages())
