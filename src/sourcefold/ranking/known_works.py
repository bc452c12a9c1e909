"""Finds the works that the query names, by identifier or by title. They come first."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sourcefold.model import Description, Kind, Terms, Work
from sourcefold.text.cleaning import fold, words
from sourcefold.text.hits import has_own_title
from sourcefold.text.patterns import regex

# `C++` and `C#` are not `C`.
_MARKED_NAME = regex(r"(?<=\w)[+#]+(?!\w)")
_BEFORE_SUBTITLE = regex(r"[:?] |[：？]| [-–—|] ")
# Fewer words than this are as likely a subject as the name of one work.
_WORDS_IN_A_NAME = 3


def looked_up(works: Sequence[Work], terms: Terms) -> list[int]:
    """The places of the works that have one of the query's identifiers."""
    asked = {pair for ids in terms.ids for pair in ids}
    return [
        at
        for at, work in enumerate(works)
        if asked & work.ids.items() or any(asked & version.ids.items() for version in work.versions)
    ]


class Titled:
    """The works whose title is the query, apart from case, accents and punctuation."""

    def __init__(self, works: Sequence[Description], relevances: Sequence[float], terms: Terms) -> None:
        typed = [] if terms.excluded else [terms.text]
        typed += [term.text for term in terms.wanted if term.phrase and len(terms.wanted) == 1]
        asked = [_spelling(text) for text in typed if words(text)]
        length = min((len(spelled) for spelled, _ in asked), default=0)
        # Most titles lack some of the query's words, which is quicker to see.
        likely = [at for at, relevance in enumerate(relevances) if relevance == 1]
        self._works, self._is_name = works, length >= _WORDS_IN_A_NAME
        self._whole = {at for at in likely if _spelling(works[at].title) in asked}
        in_part = [
            at for at in likely if length > 1 and any(_spelling(part) in asked for part in _parts(works[at]))
        ]
        # What heads several titles of one kind is their subject, as in `Climate change: …`.
        kinds = Counter(works[at].kind for at in (*self._whole, *in_part))
        self.places = self._whole | {at for at in in_part if kinds[works[at].kind] == 1}

    def leaders(self, order: Iterable[int]) -> list[int]:
        """Only the best of each kind, or ten chapters called `Machine learning` would fill the list."""
        best: dict[Kind, int] = {}
        for at in filter(self.places.__contains__, order):
            best.setdefault(self._works[at].kind, at)

        def precedence(at: int) -> tuple[bool, bool]:
            # A page with a paper's name is usually about that paper.
            return at not in self._whole, self._is_name and self._works[at].kind != "paper"

        return sorted(best.values(), key=precedence)


def _parts(work: Description) -> list[str]:
    """The main title and the subtitle, if it has one."""
    parts = _BEFORE_SUBTITLE.split(work.title, maxsplit=1)
    return parts if len(parts) > 1 and has_own_title(work) else []


def _spelling(text: str) -> tuple[list[str], list[str]]:
    return words(text), _MARKED_NAME.findall(fold(text)) if "+" in text or "#" in text else []
