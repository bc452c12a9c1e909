"""The two halves of BM25 (Robertson and Zaragoza, 2009)."""

from math import log

K1 = 1.2
B = 0.75


def rarity(documents: int, holding: int) -> float:
    return log(1 + (documents - holding + 0.5) / (holding + 0.5))


def saturation(count: int, relative_length: float) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_length))
