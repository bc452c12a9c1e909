"""Which hits are worth comparing. Only hits that share a key ever are."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import batched, combinations

from sourcefold.matching.profile import Profile
from sourcefold.matching.spelling import NO_VOWELS
from sourcefold.matching.stories import SIMILARITY
from sourcefold.model import Hit
from sourcefold.text.stopwords import STOP_WORDS

_END_CHARS = 16
_BANDS = 8
# Past this size a block is sorted, and members are compared only with neighbours. Time stays linear.
_SMALL_BLOCK = 12
_NEIGHBOURS = 3


def blocking_keys(hit: Hit, *, threshold: float = SIMILARITY) -> set[str]:
    """Keys for finding duplicates: two hits that match share at least one. They are safe to store."""
    return {str(key) for key in _keys(Profile(hit), threshold)}


def candidates(profiles: Sequence[Profile], threshold: float) -> set[tuple[int, int]]:
    """Pairs of indexes, the lower first."""
    first_with: dict[int, int] = {}
    blocks: dict[int, list[int]] = {}
    for index, profile in enumerate(profiles):
        # Keeping only hashes saves much memory, and a collision costs one needless comparison.
        for key in map(hash, _keys(profile, threshold)):
            if (first := first_with.setdefault(key, index)) != index:
                blocks.setdefault(key, [first]).append(index)
    pairs: set[tuple[int, int]] = set()
    for block in {tuple(dict.fromkeys(block)) for block in blocks.values()}:
        pairs.update(combinations(block, 2) if len(block) <= _SMALL_BLOCK else _neighbours(block, profiles))
    return pairs


def _neighbours(block: Sequence[int], profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    def by_title(index: int) -> tuple[object, ...]:
        each = profiles[index]
        return each.title.key, each.year or 0, each.names[:1], each.pages or (), each.hit.published or ""

    def by_author(index: int) -> tuple[object, ...]:
        each = profiles[index]
        return each.names[:1], each.title.key, each.pages or (), each.site

    for order in (by_title, by_author):
        line = sorted(block, key=order)
        for distance in range(1, _NEIGHBOURS + 1):
            yield from ((a, b) if a < b else (b, a) for a, b in zip(line, line[distance:], strict=False))


def _keys(profile: Profile, threshold: float) -> list[Hashable]:
    keys: list[Hashable] = [*filter(None, (profile.link, profile.copy_link, profile.revised))]
    if profile.hit.entry_id:
        keys.append(f"entry:{profile.hit.entry_id}")
    if profile.claims:
        keys += (*profile.claims.values(), *profile.dois)
    if profile.hit.related_dois:
        keys += profile.related
    if title := profile.title.key:
        keys += (f"start:{title[:_END_CHARS]}", f"end:{title[-_END_CHARS:]}", f"title:{title}")
    if profile.is_paper:
        keys += _paper_keys(profile)
    if profile.may_be_story if profile.is_paper else profile.hit.kind not in ("forum", "code"):
        keys += _bands(profile, threshold)
    return keys


def _paper_keys(profile: Profile) -> list[str]:
    keys = [f"words:{' '.join(sorted(sorted(profile.title.content), key=len)[-3:])}"]
    # Vowels are what transliteration and lossy exports change: Müller, Mueller, M?ller.
    if names := profile.names:
        # Databases shorten lists of authors, and some reorder them.
        first = [name.translate(NO_VOWELS) if len(name) > 4 else name for name in names[:2]]
        keys += f"authors:{' '.join(sorted(first))}", f"lead:{first[0]}:{profile.title.key[:4]}"
        keys.append(f"sorted authors:{' '.join(sorted(names)[:2])}")
    if profile.hit.pages and profile.pages:
        keys += (
            f"page:{profile.year}:{profile.volume}:{profile.pages[0]}",
            f"pages:{profile.pages}{names[:1]}",
        )
    return keys


def _bands(profile: Profile, threshold: float) -> Iterator[tuple[int, ...]]:
    """MinHash-LSH (Leskovec, Rajaraman and Ullman, Mining of Massive Datasets, section 3.4).

    A lower threshold takes shorter bands, which less similar texts are likely to share.
    """
    import rensa

    if not (
        tokens := [word for word in (*profile.title.content, *profile.opening) if word not in STOP_WORDS]
    ):
        return iter(())
    rows = 3 if threshold >= 0.6 else 2 if threshold >= 0.35 else 1
    sketch = rensa.RMinHash(_BANDS * rows, 0)
    sketch.update(tokens)
    return batched(sketch.digest(), rows, strict=True)
