"""Finds the hits that are in another language than the query, which its words cannot judge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import fsum

from sourcefold.model import Description
from sourcefold.ranking.stems import WorkStems, split
from sourcefold.text.languages import language_of, not_english

# A language is the query's if its best hits match nearly as well as those in any other.
_SAME_LANGUAGE = 0.8
_BEST_HITS = 3
_CHARS_READ, _WORDS_READ = 160, 24


def languages_of(
    works: Sequence[Description],
    texts: list[WorkStems],
    vocabulary: Collection[str],
    lists: Sequence[Sequence[int]],
) -> list[str]:
    """A title may be too short to show its language, and then has the usual one of its list."""
    stated = [(work.language or "")[:2] for work in works]
    signs = not_english(vocabulary)
    suspects = [at for at, text in enumerate(texts) if not signs.isdisjoint(text.counts)] if signs else []
    if {"", "en"}.issuperset(stated) and all(_guess(works[at]) == "en" for at in suspects):
        return ["en"] * len(works)
    guesses = [_guess(work) or tag for work, tag in zip(works, stated, strict=True)]
    languages = list(guesses)
    for places in lists:
        for usual, _ in Counter(filter(None, (guesses[at] for at in places))).most_common(1):
            for at in places:
                languages[at] = languages[at] or usual
    return [language or "en" for language in languages]


def are_foreign(languages: list[str], matches: list[float]) -> list[bool]:
    """A few keywords do not show their language, but the hits that match them do."""
    by_language: defaultdict[str, list[float]] = defaultdict(list)
    for language, match in zip(languages, matches, strict=True):
        by_language[language].append(match)
    best = {language: sorted(found)[-_BEST_HITS:] for language, found in by_language.items()}
    fit = {language: fsum(found) / len(found) for language, found in best.items()}
    least = _SAME_LANGUAGE * max(fit.values())
    return [fit[language] < least for language in languages]


def _guess(work: Description) -> str | None:
    return language_of(split(f"{work.title} {work.snippet}"[:_CHARS_READ])[:_WORDS_READ])
