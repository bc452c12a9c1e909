"""From every source's lists to one order: merge first, then fuse, so that a work gets all its votes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.matching.merging import merge
from sourcefold.model import Found, Kind, Score, Terms, Work
from sourcefold.query.matcher import matcher
from sourcefold.ranking.fusion import Place, fuse, places
from sourcefold.text.dates import freshness
from sourcefold.text.urls import host

AUTHORITY: dict[Kind, float] = {
    "paper": 0.90,
    "blog": 0.85,
    "news": 0.80,
    "code": 0.65,
    "forum": 0.60,
    "web": 0.55,
    "video": 0.45,
}


class Ballot(NamedTuple):
    """One response, best hit first."""

    lane: str
    upstream: str
    weight: float
    found: list[Found]


class Candidate(NamedTuple):
    work: Work
    """With its relevance and authority, but not yet the rest of its score."""
    host: str
    upstreams: frozenset[str]
    lanes: frozenset[str]


class Pool(NamedTuple):
    ballots: Sequence[Ballot]
    candidates: list[Candidate]
    choices: list[list[int]]
    """For each ballot, the candidate that each of its hits became."""


def pool(ballots: Sequence[Ballot], terms: Terms, similarity: float) -> Pool:
    found = [each for ballot in ballots for each in ballot.found]
    cast_by = [ballot for ballot in ballots for _ in ballot.found]
    candidates: list[Candidate] = []
    became = [0] * len(found)
    relevance = matcher(terms).relevance
    for work, members in merge(found, threshold=similarity):
        hits = [found[at].hit for at in members]
        for at in members:
            became[at] = len(candidates)
        stated = [hit.authority for hit in hits if hit.authority is not None]
        score = Score(
            authority=max(stated, default=AUTHORITY[work.kind]),
            relevance=round(relevance(work.title, work.snippet), 4),
        )
        home = min((hit.publisher_url for hit in hits if hit.publisher_url), default=work.url)
        upstreams = frozenset(cast_by[at].upstream for at in members)
        lanes = frozenset(cast_by[at].lane for at in members)
        candidates.append(Candidate(replace(work, score=score), host(home), upstreams, lanes))
    remaining = iter(became)
    return Pool(ballots, candidates, [[next(remaining) for _ in ballot.found] for ballot in ballots])


class Ranking:
    """The candidates in order. Fused within each lane and then across, so none crowds out another."""

    def __init__(
        self,
        pooled: Pool,
        now: datetime,
        *,
        k: float,
        score_weight: float,
        lane_weights: Mapping[str, float],
        newest_first: bool = False,
    ) -> None:
        self.candidates = candidates = pooled.candidates
        self._freshness = [freshness(each.work.published, now) for each in candidates]
        self._k, self._score_weight = k, score_weight
        self._tie_breaks = [
            (-work.score.relevance, -fresh, -work.score.authority, work.id)
            for (work, *_), fresh in zip(candidates, self._freshness, strict=True)
        ]
        lanes: defaultdict[str, defaultdict[str, list[dict[int, Place]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for ballot, choices in zip(pooled.ballots, pooled.choices, strict=True):
            if choices:
                scores = [found.hit.score for found in ballot.found]
                lanes[ballot.lane][ballot.upstream].append(places(choices, scores, ballot.weight))
        fused = {lane: self._fuse(list(map(self._one_vote, lists.values()))) for lane, lists in lanes.items()}
        if len(fused) > 1:
            by_lane = [
                places(self._sorted(scores), weight=lane_weights[lane]) for lane, scores in fused.items()
            ]
            self._fused = self._fuse(by_lane)
        else:
            self._fused = next(iter(fused.values()), {})
        self.order = self._sorted(self._fused)
        if newest_first:
            self.order.sort(key=lambda at: candidates[at].work.published or "", reverse=True)

    def work(self, at: int) -> Work:
        work = self.candidates[at].work
        score = replace(work.score, fused=round(self._fused[at], 9), freshness=self._freshness[at])
        return replace(work, score=score)

    def _fuse(self, ballots: list[dict[int, Place]]) -> dict[int, float]:
        return fuse(ballots, self._k, self._score_weight)

    def _sorted(self, scores: dict[int, float]) -> list[int]:
        return sorted(scores, key=lambda at: (-scores[at], self._tie_breaks[at]))

    def _one_vote(self, lists: list[dict[int, Place]]) -> dict[int, Place]:
        """An index votes once, however many transports or expansions reached it."""
        if len(lists) == 1:
            return lists[0]
        vote: dict[int, Place] = {}
        for rank, at in enumerate(self._sorted(self._fuse(lists)), 1):
            given = [each[at] for each in lists if at in each]
            vote[at] = Place(rank, min(given).percentile, max(place.weight for place in given))
        return vote
