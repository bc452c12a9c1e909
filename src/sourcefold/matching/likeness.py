"""How alike two titles are."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.spelling import as_symbol, is_respelling, is_slip, look_alike, swaps_a_consonant
from sourcefold.matching.titles import FILLER, FORM_WORDS, Title
from sourcefold.text.patterns import regex

_STOP = regex(r"[:;,.?!(\[/|–—：]| -|--")
_CLAUSE_END = regex(rf"{_STOP.pattern}|[)\]]")
# Text taken from a PDF often lacks these, which were printed as one glyph.
_LIGATURE = regex("ff[il]?|f[il]")


class Likeness(IntEnum):
    DIFFERENT = 0
    RELATED = 1
    """Many words in common, but each title has words of its own."""
    ALTERED = 2
    """A word is a few letters off, or is put in. Only equal pages or an identifier make that a match."""
    EXTENDED = 3
    """One title is the other with words before or after it."""
    LABELLED = 4
    """The titles differ only in words for the form of the piece, such as "abstract"."""
    SHORTENED = 5
    """One title is the other, cut off or without its subtitle."""
    RESPELLED = 6
    SAME = 7


# Several rules ask about one pair in turn.
@lru_cache(maxsize=16)
def likeness(a: Title, b: Title) -> Likeness:
    if a.key == b.key:
        return Likeness.SAME if a.key else Likeness.DIFFERENT
    if len(a.key) > len(b.key):
        a, b = b, a
    if not a.key:
        return Likeness.DIFFERENT
    if a.key not in b.key and 3 * len(a.content & b.content) < len(a.content) - 3:
        return Likeness.DIFFERENT
    only_a, only_b = own_words(a, b), own_words(b, a)
    if _lost_characters(a, b):
        return Likeness.RESPELLED
    if (only_b or a.cut) and _is_start(a, b):
        return Likeness.SHORTENED
    # Order matters ("the effect of X on Y"), and so does a letter: the A of "hepatitis A" is no article.
    if _in_like_order(a, b) and not _differ_in_a_letter(a, b) and not _differ_in_direction(a, b):
        if not only_a and not only_b:
            return Likeness.RESPELLED
        if only_a | only_b <= FORM_WORDS:
            altered = _qualifies(a, only_a, only_b) or _qualifies(b, only_b, only_a)
            return Likeness.ALTERED if altered else Likeness.LABELLED
        if (only_a <= FORM_WORDS or only_b <= FORM_WORDS) and not a.content.isdisjoint(b.content):
            altered = _qualifies(a, only_a, only_b) or _qualifies(b, only_b, only_a) or exchange_a_word(a, b)
            return Likeness.ALTERED if altered else Likeness.EXTENDED
    if _mistyped(a, b, only_a, only_b):
        return Likeness.ALTERED
    return Likeness.RELATED if overlap(a, b) >= 0.4 else Likeness.DIFFERENT


def exchange_a_word(a: Title, b: Title) -> bool:
    """Whether the titles are alike but for one word that stands in the place of another, or a "non-"."""
    only_a, only_b = own_words(a, b), own_words(b, a)
    if len(only_a) + len(only_b) > 3 or _lost_characters(*sorted((a, b), key=lambda each: len(each.key))):
        return False
    if "non" in only_a | only_b or (len(only_a | only_b) == 1 and _differ_in_a_letter(a, b)):
        return True
    return not _settings(a, only_a).isdisjoint(_settings(b, only_b))


def confusable(a: Title, b: Title) -> bool:
    """Whether just one word differs, by a "non-" or a few letters, as no author would reword it."""
    only_a, only_b = own_words(a, b), own_words(b, a)
    if len(only_a) == len(only_b) == 1:
        return look_alike(*only_a, *only_b) and exchange_a_word(a, b)
    return only_a | only_b == {"non"}


def slipped(a: Title, b: Title) -> set[str]:
    """The two forms of a word, if the titles differ in nothing else and one looks like a typo."""
    only_a, only_b = own_words(a, b), own_words(b, a)
    return only_a | only_b if len(only_a) == len(only_b) == 1 and is_slip(*only_a, *only_b) else set()


def likely_typo(a: Title, b: Title) -> set[str]:
    """As `slipped`, unless a consonant is exchanged."""
    slip = slipped(a, b)
    return set() if slip and swaps_a_consonant(*slip) else slip


def lengthens_last_phrase(a: Title, b: Title) -> bool:
    """Whether one title is the other with a word or two more in its last phrase: "Guinea-Bissau"."""
    short, long = sorted((a, b), key=lambda each: len(each.key))
    added = long.content - short.content
    return long.key.startswith(short.key) and len(added) <= 2 and not added <= FORM_WORDS


def swap_a_word(a: Title, b: Title) -> bool:
    """Whether the titles are one pattern with a word or two exchanged: "in adults", "in children"."""
    return 0 < len(own_words(a, b)) <= 2 and 0 < len(own_words(b, a)) <= 2 and _in_like_order(a, b)


def contained(a: Title, b: Title) -> bool:
    return a.key in b.key or b.key in a.key


def overlap(a: Title, b: Title) -> float:
    """Dice's coefficient over the stems of the words that carry meaning."""
    stems_a, stems_b = _stems(a.content), _stems(b.content)
    return 2 * len(stems_a & stems_b) / (len(stems_a) + len(stems_b) or 1)


def own_words(title: Title, other: Title) -> set[str]:
    """The words of `title` that `other` lacks in any spelling."""
    own = title.content - other.content
    if not own:
        return own
    theirs = other.content - title.content
    own.difference_update(map("".join, pairwise(other.words)))
    for first, second in pairwise(title.words):
        if first + second in theirs:
            own -= {first, second}
    symbols = set(map(as_symbol, theirs))
    if "alpha" in own and other.words.count("a") > title.words.count("a"):
        symbols.add("a")
    return {
        word
        for word in own
        if as_symbol(word) not in symbols
        and not any(
            is_respelling(word, their) for their in theirs if their[0] in word[:2] or word[0] in their[:2]
        )
    }


def _settings(title: Title, chosen: set[str]) -> set[tuple[str, str]]:
    """The starts of the words before and after each of the `chosen`."""
    line = ["", *(word for word in title.words if word in title.content), ""]
    return {(line[at - 1][:3], line[at + 1][:3]) for at, word in enumerate(line) if word in chosen}


def _qualifies(title: Title, own: set[str], replaced: set[str]) -> bool:
    """Whether a word that only `title` has qualifies a shared one, as "older" does in "older adults"."""
    added = own if replaced else own - FORM_WORDS
    if not added:
        return False
    awaited = title.content - own - FORM_WORDS
    for clause in _CLAUSE_END.split(title.text):
        after_added = False
        for word in plain_words(clause):
            if after_added and word in awaited:
                return True
            after_added |= word in added
            awaited.discard(word)
    return False


def _stems(content: Iterable[str]) -> set[str]:
    return {word[:6].removesuffix("s") for word in content}


def _in_like_order(a: Title, b: Title) -> bool:
    """Whether the shared words come in one order, or with title and subtitle changing places."""
    from rapidfuzz.distance import LCSseq

    shared = (a.content & b.content) - FORM_WORDS
    first, second = (list(filter(shared.__contains__, each.words)) for each in (a, b))
    if _STOP.search(a.text[:-1]) or _STOP.search(b.text[:-1]):
        second += second
    return LCSseq.similarity(first, second) >= len(shared)


def _differ_in_a_letter(a: Title, b: Title) -> bool:
    if a.words.count("a") == b.words.count("a"):
        return False
    first, second = (
        Counter(word for word in each.words if len(word) == 1 and word != "s") for each in (a, b)
    )
    return bool(first - second and second - first)


def _differ_in_direction(a: Title, b: Title) -> bool:
    surplus = [a.words.count(word) - b.words.count(word) for word in ("from", "to", "by", "for")]
    return min(surplus) < 0 < max(surplus)


def _mistyped(short: Title, long: Title, only_short: set[str], only_long: set[str]) -> bool:
    """Whether each word of the shorter title is in the other, or looks like one that is."""
    if len(short.key) < 12 or not 0 < len(only_short) <= 2 or not only_long:
        return False
    from rapidfuzz.distance import OSA

    # As a word of its own, a letter is meant: "B-cell" and "T cell", "vitamin D".
    if any(len(word) == 1 or word.isdigit() for word in only_short):
        return False
    return OSA.distance(short.key, long.key, score_cutoff=2) <= 2 or all(
        any(look_alike(word, other) for other in only_long) for word in only_short
    )


def _lost_characters(short: Title, long: Title) -> bool:
    """Whether all that `short` lacks is ligatures, or letters that its export could not encode."""
    if not 1 <= len(long.key) - len(short.key) <= 9 or len(short.key) < 20:
        return False
    if short.damaged and len(long.key) - len(short.key) <= 3:
        letters = iter(long.key)
        return all(letter in letters for letter in short.key)
    first, second = (_LIGATURE.sub("", " ".join(each.words)).replace(" ", "") for each in (short, long))
    return first == second


def _is_start(short: Title, long: Title) -> bool:
    """Whether `short` is `long` up to a subtitle, or up to where it was cut off."""
    count = len(short.words)
    if not long.key.startswith(short.key):
        if not 4 <= count <= len(long.words) or not long.words[count - 1].startswith(short.words[-1][:4]):
            return False
        slips = [(x, y) for x, y in zip(short.words[:-1], long.words, strict=False) if x != y]
        damaged = short.damaged or long.damaged
        if len(slips) > 2 or not all(is_respelling(x, y) or (damaged and look_alike(x, y)) for x, y in slips):
            return False
        last = short.words[-1], long.words[count - 1]
        if not (last[1].startswith(last[0]) or is_respelling(*last)):
            return False
    if short.cut or short.words[-1] in FILLER:
        return True
    if short.words[-1] not in long.content:
        # Cut inside a word, and not just "C" beside "C++" or "insulin" beside "insulinoma".
        return len(short.key) >= 20 and (
            len(long.words) > count or len(short.words[-1]) < 3 < len(long.words[-1])
        )
    before_stops = (plain_words(long.text[: stop.start()]) for stop in _STOP.finditer(long.text))
    # Sources split a formula into words differently: H2O, H(2)O.
    return any(len(words) == count or "".join(words) == short.key for words in before_stops)
