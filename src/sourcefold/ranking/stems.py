"""A result's text as stems, in any script."""

from msgspec import Struct

from sourcefold.model import Description
from sourcefold.text.cleaning import ASCII_WORDS, UNSPACED, fold, words
from sourcefold.text.patterns import regex

# Cutting words at one length stands in for a stemmer, and needs no rules for each language.
STEM_LENGTH = 6
# About what a web engine shows. If more were read, an abstract would match more by its length alone.
SNIPPET_CHARS = 240
MOST_WORDS = 60
_FEWEST_SNIPPET_WORDS = 3
_AUTHORS = 4

# Dashes, quotes and ellipses are all that most English text has beyond ASCII, and they only part words.
_NEEDS_FOLDING = regex("[^\x00-\x7f«·»\u2010-\u2027]")
_OTHER_LETTER = regex(r"[^\W\x00-\x7f]")
_SITE = regex(r"https?://(?:www\.)?([^./]+)")
_UNSPACED_RUN = regex(f"([{UNSPACED}]+)")


class WorkStems(Struct, frozen=True, gc=False):
    title: list[str]
    counts: dict[str, int]
    """Of the title, counted twice, and the start of the snippet."""
    names: list[str]
    """Of the site, the venue and the first authors. A query may name those, and sources match them."""
    has_snippet: bool


def split(text: str) -> list[str]:
    """The folded words. In a script without spaces, overlapping pairs of characters stand in for them."""
    is_plain = text.isascii() or not _NEEDS_FOLDING.search(text)
    if is_plain or (text := fold(text)).isascii() or not _OTHER_LETTER.search(text):
        # Four times as quick as a regex.
        return text.encode("ascii", "replace").translate(ASCII_WORDS).decode().split()
    found: list[str] = []
    for place, part in enumerate(_UNSPACED_RUN.split(text)):
        found += [part[at : at + 2] for at in range(max(1, len(part) - 1))] if place % 2 else words(part)
    return found


def work_stems(work: Description, ignored: frozenset[str]) -> WorkStems:
    """This is half of what ranking costs, so it counts with plain loops, which beat `Counter` here."""
    counts: dict[str, int] = {}
    for word in split(work.title[:SNIPPET_CHARS])[:MOST_WORDS]:
        if word not in ignored:
            stem = word[:STEM_LENGTH]
            counts[stem] = counts[stem] + 2 if stem in counts else 2
    title = list(counts)
    for word in split(work.snippet[:SNIPPET_CHARS])[:MOST_WORDS]:
        if word not in ignored:
            stem = word[:STEM_LENGTH]
            counts[stem] = counts[stem] + 1 if stem in counts else 1
    site = _SITE.match(work.url)
    names = [site[1][:STEM_LENGTH]] if site else []
    if work.venue or work.authors:
        named = " ".join([work.venue or "", *[author.name for author in work.authors[:_AUTHORS]]])
        names += [word[:STEM_LENGTH] for word in split(named)]
    # Some sources repeat the title as the snippet, with at most the publisher's name.
    return WorkStems(title, counts, names, len(counts) - len(title) >= _FEWEST_SNIPPET_WORDS)
