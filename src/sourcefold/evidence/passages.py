"""The order in which the sentences of some documents deserve a place in a prompt."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import compress, repeat
from math import sqrt
from operator import contains
from typing import NamedTuple

from sourcefold.evidence.document import Document
from sourcefold.evidence.tokens import fits
from sourcefold.evidence.units import Unit, units
from sourcefold.model import Terms
from sourcefold.query.matcher import WordSequence, is_in_text, matcher
from sourcefold.ranking.bm25 import rarity, saturation
from sourcefold.text.cleaning import fold
from sourcefold.text.exponents import has_joints
from sourcefold.text.markdown import without_links

_WORD_START = re.compile(r"(?<!\S)\S|(?<=[，、；：。]).")

# The answer often stands beside the sentence that names the subject.
_NEIGHBOUR_SHARE = 0.2
# Sentences that match nothing fill any room that is left: each text's first ones, one text after another.
_UNMATCHED_WORTH = 0.05
_RANK_OF_HALF_WORTH = 20
# What stands under a heading or a table's header is about its words, and less so further down.
_HEADING_SHARE, _UNITS_TO_HALF_SHARE = 0.5, 10
# `installing` also finds `installation`, though that counts for less than the word itself.
_STEM = re.compile(r"([a-z]{4,}?)(?:(?<=([a-z]))\2)?(?:ations?|ions?|ments?|ing|ed|ly|es?|s)?")
_STEM_SHARE = 0.5
# The titles that a paper cites are short and full of its own terms, but they answer nothing.
_REFERENCES = re.compile(r"[\d. ]*(?:references|bibliography|citations|(?:works|literature) cited)", re.I)
_REFERENCE_SHARE = 0.3


class Passage(NamedTuple):
    """`texts[text][start:end]`."""

    text: int
    start: int
    end: int
    whole: bool = False
    """It is code, a formula or a row, of which a part would mislead."""


class Passages:
    """The sentences of several texts, ranked by BM25 as one collection. The texts come best first."""

    def __init__(
        self, documents: Sequence[Document], queries: Sequence[Terms], largest: int, *, by_stems: bool = False
    ) -> None:
        """A code block of more than `largest` tokens is taken a few lines at a time."""
        self._texts = [document.text for document in documents]
        self._units = [list(units(document, largest)) or [Unit(0, 0)] for document in documents]
        folded = [
            [fold(without_links(text[start:end])) for start, end, _ in own]
            for text, own in zip(self._texts, self._units, strict=True)
        ]
        distinct = list(dict.fromkeys(sentence for sentences in folded for sentence in sentences))
        mean_length = sum(map(len, distinct)) / (len(distinct) or 1)
        self._rarities: dict[WordSequence, float] = {}
        scores: dict[str, float] = {}
        jointed = set(filter(has_joints, distinct))
        found: dict[str, bool] = {}
        for run, share, words in _runs(queries, by_stems):
            counts = _counts(run, distinct, jointed)
            weight = self._rarities[run] = share * rarity(len(distinct), len(counts))
            for sentence, count in counts.items():
                worth = weight * saturation(count, len(sentence) / mean_length)
                scores[sentence] = scores.get(sentence, 0.0) + worth
            found |= {word: bool(counts) or found.get(word, False) for word in words}
        self.has_matches = bool(scores)
        self.missing = [word for word, is_there in found.items() if not is_there]
        """The queries' terms that no sentence has."""
        self._scores = [
            _with_headings(own, _with_neighbours(sentences, scores), sentences, scores)
            for own, sentences in zip(self._units, folded, strict=True)
        ]
        for document, own, totals in zip(documents, self._units, self._scores, strict=True):
            _demote_references(document, own, totals)
        self._best = max(map(max, self._scores), default=0.0) or 1.0

    def by_worth(self) -> Iterator[Passage]:
        """Every sentence once. A text's best comes early, and each further one counts for less."""
        return (passage for _, passage in merge(*map(self._ranked, range(len(self._texts)))))

    def _ranked(self, text: int) -> Iterator[tuple[float, Passage]]:
        scores = self._scores[text]
        standing = 1 / (1 + text / _RANK_OF_HALF_WORTH)
        own = self._units[text]
        shown = (at for at, unit in enumerate(own) if unit.kind not in ("heading", "header"))
        for taken, at in enumerate(sorted(shown, key=scores.__getitem__, reverse=True)):
            match = scores[at] / self._best
            if taken:
                worth = standing * (match + _UNMATCHED_WORTH) / sqrt(1 + taken)
            else:
                worth = standing + (match if text else 1.0)
            yield -worth, Passage(text, own[at].start, own[at].end, own[at].kind != "part")

    def fits(self, passage: Passage, tokens: int) -> bool:
        return fits(self._texts[passage.text][passage.start : passage.end], tokens)

    def narrowed(self, passage: Passage, length: int) -> Passage:
        """The whole words of `passage`, at most `length` characters of them, that match best."""
        text = self._texts[passage.text]
        starts = [word.start() for word in _WORD_START.finditer(text, passage.start + 1, passage.end)]
        windows = []
        for start in (passage.start, *starts):
            limit = min(start + length, passage.end)
            ends = (end for end in (*starts, passage.end) if start + length // 2 < end <= limit)
            windows.append(Passage(passage.text, start, max(ends, default=limit)))
            if limit == passage.end:
                break

        def score(window: Passage) -> float:
            folded = fold(text[window.start : window.end])
            return sum(weight for run, weight in self._rarities.items() if run.count(folded))

        return max(windows, key=score)


def stem(word: str) -> str | None:
    """What a folded English word shares with its other forms."""
    return found[1] if (found := _STEM.fullmatch(word)) else None


def _runs(queries: Sequence[Terms], by_stems: bool) -> Iterable[tuple[WordSequence, float, list[str]]]:
    """What to look for, each once: its share of the full weight, and the terms that it stands for."""
    runs: dict[tuple[str, ...], tuple[WordSequence, float, list[str]]] = {}
    for terms in queries:
        for term in filter(is_in_text, terms.wanted):
            own = [(run, 1.0) for run in matcher(terms).patterns[term].runs]
            if by_stems and not term.phrase and (start := stem(fold(term.text))):
                own.append((WordSequence([start], inflect=False, prefix=True), _STEM_SHARE))
            for run, share in own:
                key = (*run.words[:-1], min(run.endings), "*" * run.prefix)
                runs.setdefault(key, (run, share, []))[2].append(term.text)
    return runs.values()


def _counts(run: WordSequence, sentences: list[str], jointed: set[str]) -> dict[str, int]:
    """`jointed` are the sentences in which an exponent may hide one of the run's words."""
    likely = jointed | {
        sentence
        for ending in run.endings
        if not any(ending != other and ending.startswith(other) for other in run.endings)
        for sentence in compress(sentences, map(contains, sentences, repeat(ending)))
    }
    return {sentence: count for sentence in likely if (count := run.count(sentence))}


def _with_neighbours(sentences: list[str], scores: dict[str, float]) -> list[float]:
    """The scores of one text's sentences. A sentence that the text repeats scores the first time only."""
    first = {sentence: at for at, sentence in reversed(list(enumerate(sentences))) if sentence in scores}
    totals = [0.0] * (len(sentences) + 2)
    for sentence, at in first.items():
        totals[at] += _NEIGHBOUR_SHARE * scores[sentence]
        totals[at + 1] += scores[sentence]
        totals[at + 2] += _NEIGHBOUR_SHARE * scores[sentence]
    return totals[1:-1]


def _with_headings(
    own: list[Unit], totals: list[float], sentences: list[str], scores: dict[str, float]
) -> list[float]:
    """`totals`, with the score of each heading and table header passed on to what it introduces."""
    heading = header = 0.0
    distance = 0
    for at, unit in enumerate(own):
        if unit.kind == "heading":
            heading, distance = scores.get(sentences[at], 0.0) + (0.0 if distance else heading), 0
        elif unit.kind == "header":
            header = scores.get(sentences[at], 0.0)
        else:
            share = _HEADING_SHARE / (1 + distance / _UNITS_TO_HALF_SHARE) if distance else 1.0
            totals[at] += share * heading + _HEADING_SHARE * header * (unit.kind == "row")
            distance += 1
    return totals


def _demote_references(document: Document, own: list[Unit], totals: list[float]) -> None:
    for heading in document.headings:
        if _REFERENCES.fullmatch(heading.title):
            first, last = (bisect_left(own, (at,)) for at in (heading.start, heading.end))
            totals[first:last] = [_REFERENCE_SHARE * each for each in totals[first:last]]
