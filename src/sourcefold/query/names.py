"""A person's name as it is typed after `author:`."""

from typing import NamedTuple

from sourcefold.text.cleaning import words
from sourcefold.text.patterns import regex

_INITIALS = regex(r"(?:[A-Z]\.?-?){1,3}|[a-z]\.?")

_PARTICLES = ("van", "von", "de", "der", "den", "del", "della", "di", "da", "dos", "du", "la", "le", "ter")


class Name(NamedTuple):
    family: str
    given: tuple[str, ...]
    """Folded words, or single letters."""

    def is_in(self, folded: str) -> bool:
        """Whether it may be this author's name, in either order. An initial stands for a given name."""
        written, family = words(folded), words(self.family)
        if not set(family) <= set(written):
            return False
        others = [word for word in written if word not in family]
        return not self.given or any(_may_be(self.given[0], word) for word in others)


def _may_be(given: str, written: str) -> bool:
    return given == written or (given[0] == written[0] and 1 in (len(given), len(written)))


def read_name(text: str) -> Name:
    """`Doudna`, `Jennifer Doudna`, `J. A. Doudna`, `Doudna JA` or `Doudna, Jennifer`."""
    family, comma, rest = text.partition(",")
    given = rest.split()
    if not comma or not words(family):
        parts = text.split()
        while len(parts) > 1 and _INITIALS.fullmatch(parts[-1]):
            given.insert(0, parts.pop())
        # The family name is the last word, with any particles before it.
        start = (
            0
            if given
            else next(
                at for at, part in enumerate(parts) if part.lower() in _PARTICLES or at == len(parts) - 1
            )
        )
        family, given = " ".join(parts[start:]), given or parts[:start]
    spaced = (" ".join(part) if _INITIALS.fullmatch(part) else part for part in given)
    return Name(family.strip(), tuple(words(" ".join(spaced)))) if words(family) else Name(text, ())
