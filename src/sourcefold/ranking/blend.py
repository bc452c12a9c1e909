"""A reranking model's scores, blended with what the sources and the words say."""

from collections.abc import Mapping, Sequence
from math import exp, fsum

from sourcefold.ranking.signals import Signals
from sourcefold.ranking.weights import Weights

_TOPIC = 1.0
# This share of the best score is added to each, so that the model can raise a hit that words ruled out.
_SECOND_CHANCE = 0.1
_USUAL_HITS = 10


def blended(
    scores: Mapping[int, float],
    model_scores: Mapping[int, float],
    votes: Sequence[float],
    signals: Sequence[Signals] | None,
    weights: Weights,
) -> dict[int, float]:
    """`model_scores` are at most 1. A candidate that has none is scaled like the worst that has."""
    best = max(model_scores.values(), default=0.0)
    if best <= 0:
        return dict(scores)
    merits = {
        at: weights.model * (score / best - 1) + (_TOPIC * (signals[at].topic - 1) if signals else 0.0)
        for at, score in model_scores.items()
    }
    # The model may know only the query's language, so a hit in another counts as a usual good one.
    foreign = {at for at in merits if signals and signals[at].foreign}
    if judged := sorted(merit for at, merit in merits.items() if at not in foreign):
        usual = judged[-_USUAL_HITS:]
        merits |= {at: max(merits[at], fsum(usual) / len(usual)) for at in foreign}
    factors = {at: exp(merit) * votes[at] for at, merit in merits.items()}
    least, added = min(factors.values()), _SECOND_CHANCE * max(scores.values())
    return {at: (score + added) * factors.get(at, least) for at, score in scores.items()}
