"""Texts cut into sentences, and the order in which those deserve a place in a prompt."""

import re
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import compress, repeat
from math import sqrt
from operator import contains
from typing import NamedTuple

from sourcefold.model import Terms
from sourcefold.query.matcher import WordSequence, matcher
from sourcefold.ranking.bm25 import rarity, saturation
from sourcefold.text.cleaning import fold
from sourcefold.text.exponents import has_joints

_SHORTEST, _LONGEST = 40, 400
_NOT_AN_ABBREVIATION = r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.)(?<!\b(?:Mrs|Fig|e\.g|i\.e)\.)"
# A lower-case letter after a stop or a line break continues the sentence, as in a PDF's wrapped lines.
_STOP = (
    rf"""[.!?]{_NOT_AN_ABBREVIATION}["'”’»)\]]*+(?=\s++[^a-z])"""
    r"|[。！？।۔؟።။][」』”’）]*+|\n(?![a-z])|\Z"
)
_SENTENCE = re.compile(
    rf"\S(?:.{{{_SHORTEST},{_LONGEST}}}?(?:{_STOP})|.{{0,{_LONGEST}}}(?!\S)|.{{{_LONGEST}}})", re.S
)
_WORD_START = re.compile(r"(?<!\S)\S|(?<=[，、；：。]).")

# The answer often stands beside the sentence that names the subject.
_NEIGHBOUR_SHARE = 0.2
# Sentences that match nothing fill any room that is left: each text's first ones, one text after another.
_UNMATCHED_WORTH = 0.05
_RANK_OF_HALF_WORTH = 20


class Passage(NamedTuple):
    """`texts[text][start:end]`."""

    text: int
    start: int
    end: int


class Passages:
    """The sentences of several texts, ranked by BM25 as one collection. The texts come best first."""

    def __init__(self, texts: Sequence[str], queries: Sequence[Terms]) -> None:
        self._texts = texts
        self._spans = [[found.span() for found in _SENTENCE.finditer(text)] or [(0, 0)] for text in texts]
        folded = [
            [fold(text[start:end]) for start, end in spans]
            for text, spans in zip(texts, self._spans, strict=True)
        ]
        runs = {
            (*run.words[:-1], min(run.endings)): run
            for terms in queries
            for pattern in matcher(terms).wanted
            for run in pattern.runs
        }
        distinct = list(dict.fromkeys(sentence for sentences in folded for sentence in sentences))
        mean_length = sum(map(len, distinct)) / (len(distinct) or 1)
        self._rarities: dict[WordSequence, float] = {}
        scores: dict[str, float] = {}
        jointed = set(filter(has_joints, distinct))
        for run in runs.values():
            counts = _counts(run, distinct, jointed)
            weight = self._rarities[run] = rarity(len(distinct), len(counts))
            for sentence, count in counts.items():
                share = weight * saturation(count, len(sentence) / mean_length)
                scores[sentence] = scores.get(sentence, 0.0) + share
        self._scores = [_with_neighbours(sentences, scores) for sentences in folded]
        self._best = max(map(max, self._scores), default=0.0) or 1.0

    def by_worth(self) -> Iterator[Passage]:
        """Every sentence once. A text's best comes early, and each further one counts for less."""
        return (passage for _, passage in merge(*map(self._ranked, range(len(self._texts)))))

    def _ranked(self, text: int) -> Iterator[tuple[float, Passage]]:
        scores = self._scores[text]
        standing = 1 / (1 + text / _RANK_OF_HALF_WORTH)
        for taken, at in enumerate(sorted(range(len(scores)), key=scores.__getitem__, reverse=True)):
            match = scores[at] / self._best
            if taken:
                worth = standing * (match + _UNMATCHED_WORTH) / sqrt(1 + taken)
            else:
                worth = standing + (match if text else 1.0)
            yield -worth, Passage(text, *self._spans[text][at])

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
