"""Matching on text: wire copies and reposts."""

from datetime import date
from itertools import pairwise

from sourcefold.matching.alphabet import plain_words, unaccented
from sourcefold.matching.likeness import confusable, exchange_a_word, overlap, own_words
from sourcefold.matching.marks import signs_conflict
from sourcefold.matching.numerals import numbers_in
from sourcefold.matching.profile import Link, Profile
from sourcefold.matching.title_cleanup import SITE_SUFFIX
from sourcefold.matching.titles import Title
from sourcefold.text.cleaning import is_unspaced
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import STOP_WORDS

SIMILARITY = 0.7
"""The default share of word pairs that two texts must have in common to be copies."""

# Equal headlines that are more days apart than this are instalments of a series, not copies.
_DAYS_FOR_A_HEADLINE = 3
_DAYS_ON_ONE_SITE = 1
# Fewer words than this are a caption or a tagline.
_BODY_WORDS = 12
_STORY_WORDS = 25
# What a headline says is in the first paragraphs.
_LEAD_CHARS = 1500
_HIRAGANA = regex("[ぁ-ゖ]")


def copy_link(a: Profile, b: Profile, threshold: float) -> Link | None:
    """The evidence that two hits, neither of them a paper, are one story or page."""
    kinds = {a.hit.kind, b.hit.kind}
    # A thread or a video that takes an article's headline is not the article.
    if kinds & {"forum", "code"} or ("video" in kinds and len(kinds) > 1):
        return None
    if a.recurring or b.recurring:
        return None
    if _via_aggregator(a, b) and _one_headline(a, b) and _within(a, b, _DAYS_ON_ONE_SITE):
        return Link(90, "same headline and publisher")
    link = _text_link(a, b, threshold)
    return None if link is None or stories_conflict(a, b) else link


def same_story(a: Profile, b: Profile, threshold: float) -> Link | None:
    """The evidence that two records, taken for papers because of a byline, are one story on two sites."""
    if not (a.may_be_story and b.may_be_story) or a.site == b.site or a.recurring or b.recurring:
        return None
    link = _body_link(a, b, (a.opening, b.opening), threshold)
    return None if link is None or stories_conflict(a, b) else link


def _text_link(a: Profile, b: Profile, threshold: float) -> Link | None:
    """Most pairs are unrelated, so the cheap counts come before the checks that could veto them."""
    bodies = a.opening, b.opening
    has_bodies = min(map(len, bodies)) >= _BODY_WORDS
    if a.title.key == b.title.key and _headline_suffices(a, b, bodies if has_bodies else None):
        return Link(80, "same headline")
    if link := _body_link(a, b, bodies, threshold):
        return link
    if a.title.key != b.title.key:
        similarity = _headline_similarity(a, b, threshold)
        if similarity >= threshold and _headline_suffices(a, b, bodies if has_bodies else None):
            return _near_duplicate("headline", similarity)
    return None


def _body_link(a: Profile, b: Profile, bodies: tuple[list[str], list[str]], threshold: float) -> Link | None:
    # Engines cut the same text at different lengths.
    size = min(map(len, bodies))
    if size < _BODY_WORDS:
        return None
    first, second = bodies[0][:size], bodies[1][:size]
    # Each word that only one text has, bar its last, starts a pair that the other lacks.
    if len(set(first).difference(second, b.title.words)) - 1 > (1 - threshold) * (len(a.title.words) + size):
        return None
    similarity = _jaccard(a.title.words + first, b.title.words + second)
    if size >= _STORY_WORDS and similarity > 0:
        similarity = max(similarity, _jaccard(first, second))
    fitting = similarity >= threshold and min(a.title.length, b.title.length) >= 2
    return _near_duplicate("text", similarity) if fitting and _headlines_fit(a, b, first) else None


def stories_conflict(a: Profile, b: Profile) -> bool:
    """Whether two headlines differ in a number, a negation, one word or their subject, or in their years."""
    if a.year and b.year and a.year != b.year and not _within(a, b, 31):
        return True
    if a.title.text == b.title.text or not (a.title.key and b.title.key):
        return False
    if signs_conflict(a.title.text, b.title.text):
        return True
    if _is_cut_from(a, b) or _is_cut_from(b, a) or (_via_aggregator(a, b) and _one_headline(a, b)):
        return False
    first, second = a.title.marks, b.title.marks
    if first.parts != second.parts or _numbers_differ(a, b):
        return True
    # Editors reword a wire story's headline, and then its text shows whether the subject is the same.
    if (confusable if _has_story(a, b) else exchange_a_word)(a.title, b.title):
        return True
    # A headline in other words may well put the same thing in the negative.
    if first.negations != second.negations and (overlap(a.title, b.title) >= 0.5 or not _has_story(a, b)):
        return True
    return _has_own_subject(a, b) and _has_own_subject(b, a)


def _numbers_differ(a: Profile, b: Profile) -> bool:
    """A number that just one headline has is no difference if the other's text states it."""
    first, second = a.title.marks.numbers, b.title.marks.numbers
    if first == second:
        return False
    if first - second and second - first:
        return True
    lead = _lead(a if first < second else b)
    return not first ^ second <= numbers_in(unaccented(lead), plain_words(lead))


def _has_own_subject(story: Profile, other: Profile) -> bool:
    """Whether a word of `story`'s headline and text is nowhere in `other`, as in reports from a template."""
    if not _has_story(story, other):
        return False
    size = min(len(_lead(story)), len(_lead(other)))
    own = own_words(story.title, other.title).intersection(plain_words(_lead(story)[:size]))
    return bool(own.difference(plain_words(_lead(other))) - STOP_WORDS)


def _has_story(*profiles: Profile) -> bool:
    return all(len(each.opening) >= _STORY_WORDS for each in profiles)


def _lead(profile: Profile) -> str:
    return (profile.hit.snippet or profile.hit.text or "")[:_LEAD_CHARS]


def _near_duplicate(what: str, similarity: float) -> Link:
    return Link(round(70 * similarity), f"near-duplicate {what} ({similarity:.2f})")


def _via_aggregator(a: Profile, b: Profile) -> bool:
    return bool(a.hit.publisher_url or b.hit.publisher_url) and a.same_site(b)


def _one_headline(a: Profile, b: Profile) -> bool:
    """Whether the titles agree, though a search engine has cut one or added the publisher's name to it."""
    for listed, page in ((a, b), (b, a)):
        parts = SITE_SUFFIX.fullmatch(page.hit.title)
        if parts and parts[2] == listed.hit.venue and Title(parts[1]).key == listed.title.key:
            return True
        if page.title.length >= 4 and _is_cut_from(page, listed):
            return True
    return a.title.key == b.title.key


def _headline_suffices(a: Profile, b: Profile, bodies: tuple[list[str], list[str]] | None) -> bool:
    """Whether two unrelated pages are unlikely to have chosen this headline."""
    length = min(a.title.length, b.title.length)
    if "video" in (a.hit.kind, b.hit.kind) or not _within(a, b, _DAYS_FOR_A_HEADLINE):
        return False
    if a.site and a.site == b.site and not _via_aggregator(a, b):
        # One site's pages differ by path: manuals for two releases, or a daily column.
        return length >= 6 and a.hit.kind == b.hit.kind == "news" and _within(a, b, 0) and bodies is None
    if not (a.hit.url and b.hit.url) and not (a.hit.entry_id or b.hit.entry_id):
        return length >= 3 or len(a.title.words) >= 5
    if bodies is not None:
        first, second = (set(body) - STOP_WORDS - a.title.content for body in bodies)
        if len(first & second) < 0.2 * min(len(first), len(second)):
            return length >= 6 and "news" in (a.hit.kind, b.hit.kind)
    return length >= (4 if "news" in (a.hit.kind, b.hit.kind) else 8)


def _headlines_fit(a: Profile, b: Profile, body: list[str]) -> bool:
    """Whether shared text is the story itself, and not a site's description or a cookie notice."""
    if a.site == b.site and a.site:
        return a.title.key == b.title.key and a.title.length >= 4 and _within(a, b, _DAYS_ON_ONE_SITE)
    first, second = a.title.content, b.title.content
    if own_words(a.title, b.title) and own_words(b.title, a.title):
        return all(3 * len(content.intersection(body)) >= len(content) for content in (first, second))
    return True


def _headline_similarity(a: Profile, b: Profile, threshold: float) -> float:
    if _is_cut_from(a, b) or _is_cut_from(b, a):
        return 0.9
    if not (a.link or b.link or a.hit.entry_id or b.hit.entry_id):
        return 0  # These may be references, which the stricter rules for papers judge.
    similarity = _jaccard(a.title.words, b.title.words)
    # A swapped word ("rise" for "fall") changes a story far more than an added one.
    return 0.7 * similarity if similarity >= threshold and _swapped(a.title, b.title) else similarity


def _swapped(a: Title, b: Title) -> bool:
    if is_unspaced(a.text):
        # One character more inside a word makes another word, unless it is a Japanese particle.
        first, second = _HIRAGANA.sub("", a.key), _HIRAGANA.sub("", b.key)
        return first not in second and second not in first
    return bool(own_words(a, b) and own_words(b, a))


def _is_cut_from(short: Profile, long: Profile) -> bool:
    return short.title.cut and long.title.key.startswith(short.title.key)


def _jaccard(a: list[str], b: list[str]) -> float:
    first, second = set(pairwise(a)), set(pairwise(b))
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)


def _within(a: Profile, b: Profile, days: int) -> bool:
    first, second = a.hit.published or "", b.hit.published or ""
    if len(first) < 10 or len(second) < 10:
        return first.startswith(second) or second.startswith(first)
    return abs((date.fromisoformat(first[:10]) - date.fromisoformat(second[:10])).days) <= days
