"""From every source's lists to one order: merge first, then fuse, so that a work gets all its votes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.matching.merging import Draft, drafts
from sourcefold.model import Found, Kind, Score, Terms, Work
from sourcefold.query.matcher import matcher
from sourcefold.ranking.belief import OFF_TOPIC, Beliefs
from sourcefold.ranking.blend import blended
from sourcefold.ranking.fusion import places
from sourcefold.ranking.known_works import Titled, looked_up
from sourcefold.ranking.lanes import LaneFusion, Votes
from sourcefold.ranking.signals import Signals, read_signals
from sourcefold.ranking.weights import FITTED, Weights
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

READ_BY_MODEL = 28
_READ_OF_EACH_LANE = 1


class Ballot(NamedTuple):
    """One response, best hit first."""

    lane: str
    upstream: str
    weight: float
    found: list[Found]


class Candidate(NamedTuple):
    draft: Draft
    host: str
    upstreams: frozenset[str]
    lanes: frozenset[str]
    authority: float
    relevance: float

    @property
    def work(self) -> Work:
        """With its relevance and authority, but not yet the rest of its score."""
        return replace(self.draft.work, score=Score(authority=self.authority, relevance=self.relevance))


class Pool(NamedTuple):
    ballots: Sequence[Ballot]
    candidates: list[Candidate]
    choices: list[list[int]]
    """For each ballot, the candidate that each of its hits became."""


def pool(ballots: Sequence[Ballot], terms: Terms, similarity: float) -> Pool:
    found = [each for ballot in ballots for each in ballot.found]
    voters = [(frozenset([ballot.upstream]), frozenset([ballot.lane])) for ballot in ballots]
    cast_by = [voter for voter, ballot in zip(voters, ballots, strict=True) for _ in ballot.found]
    candidates: list[Candidate] = []
    became = [0] * len(found)
    relevance_of = matcher(terms).relevance
    for draft, members in drafts(found, similarity):
        described, (upstreams, lanes) = draft.described, cast_by[members[0]]
        stated, homes = [], []
        for at in members:
            became[at], hit = len(candidates), found[at].hit
            if at != members[0]:
                upstreams, lanes = upstreams | cast_by[at][0], lanes | cast_by[at][1]
            if hit.authority is not None:
                stated.append(hit.authority)
            if hit.publisher_url:
                homes.append(hit.publisher_url)
        home = host(min(homes) if homes else described.url)
        authority = max(stated) if stated else AUTHORITY[described.kind]
        relevance = round(relevance_of(described.title, described.snippet), 4)
        candidates.append(Candidate(draft, home, upstreams, lanes, authority, relevance))
    remaining = iter(became)
    return Pool(ballots, candidates, [[next(remaining) for _ in ballot.found] for ballot in ballots])


class Ranking:
    """The candidates in order, and the score of each.

    `phrasings` are the query and its expansions. With them and a `text_weight`, each vote counts as far as
    the titles and snippets bear it out.
    """

    def __init__(
        self,
        pooled: Pool,
        now: datetime,
        *,
        k: float,
        score_weight: float,
        lane_weights: Mapping[str, float],
        newest_first: bool = False,
        phrasings: Sequence[Terms] = (),
        text_weight: float = 0.0,
        weights: Weights = FITTED,
    ) -> None:
        self.candidates = pooled.candidates
        self.newest_first = newest_first
        works = [each.draft.described for each in self.candidates]
        relevances = [each.relevance for each in self.candidates]
        self._freshness = [freshness(work.published, now) for work in works]
        tie_breaks = [
            (-each.relevance, -fresh, -each.authority, each.draft.id)
            for each, fresh in zip(self.candidates, self._freshness, strict=True)
        ]
        self._weights = weights
        self._fusion = fusion = LaneFusion(k, score_weight, lane_weights, tie_breaks, _responses(pooled))
        self._scores = self._votes = fusion.by_votes()
        self._signals: list[Signals] | None = None
        self._titled: Titled | None = None
        self._believed: dict[int, float] = {}
        self._model_scores: Mapping[int, float] = {}
        if text_weight and phrasings and phrasings[0].ids:
            best = max(self._votes.values(), default=0.0)
            named = looked_up([each.draft.work for each in self.candidates], phrasings[0])
            self._scores = self._votes | {at: best + self._votes[at] for at in named}
        elif text_weight and phrasings:
            self._titled = Titled(works, relevances, phrasings[0])
            self._signals = read_signals(works, relevances, phrasings, fusion.lists, fusion.shares)
            if self._signals and len(fusion.lists) == 1:
                # A lone source's own order stands, since it has read more of each work than we have.
                self._believed = dict.fromkeys(self._votes, 1.0)
            elif self._signals:
                beliefs = Beliefs(self._signals, fusion.lists, text_weight, weights)
                self._scores, self._believed = fusion.by_belief(beliefs)
        self._put_in_order()

    def work(self, at: int) -> Work:
        candidate, signals = self.candidates[at], self._signals and self._signals[at]
        score = Score(
            authority=candidate.authority,
            relevance=candidate.relevance,
            fused=round(self._fused[at], 9),
            freshness=self._freshness[at],
            votes=round(self._votes[at], 9),
            match=round(signals.match, 4) if signals else None,
            topic=round(signals.topic, 4) if signals else None,
            belief=round(self._believed[at], 4) if signals else None,
            exact_title=self._titled is not None and at in self._titled.places,
            model=self._model_scores.get(at),
        )
        return replace(candidate.draft.work, score=score)

    def is_off_topic(self, at: int) -> bool:
        return self._believed.get(at, 1.0) < OFF_TOPIC

    def shortlist(self) -> list[int]:
        """What a model should read: the best, and each lane's first, which words may have misjudged."""
        firsts = [at for order in self._fusion.lane_orders for at in order[:_READ_OF_EACH_LANE]]
        return list(dict.fromkeys(firsts + self.order))[:READ_BY_MODEL]

    def blend(self, model_scores: Mapping[int, float]) -> None:
        """Order again, with a model's scores for the shortlist."""
        self._model_scores = model_scores
        self._scores = blended(
            self._scores, model_scores, self._fusion.standings(), self._signals, self._weights
        )
        self._put_in_order()

    def _put_in_order(self) -> None:
        self._fused = dict(self._scores)
        self.order = self._fusion.sorted(self._scores)
        for at in reversed(self._titled.leaders(self.order) if self._titled else []):
            self._fused[at] += self._fused[self.order[0]]
            self.order.remove(at)
            self.order.insert(0, at)
        if self.newest_first:
            self.order.sort(key=lambda at: self.candidates[at].draft.described.published or "", reverse=True)


def _responses(pooled: Pool) -> Iterator[tuple[str, str, Votes]]:
    for ballot, choices in zip(pooled.ballots, pooled.choices, strict=True):
        if choices:
            scores = [found.hit.score for found in ballot.found]
            yield ballot.lane, ballot.upstream, places(choices, scores, ballot.weight)
