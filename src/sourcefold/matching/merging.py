"""Hits to works: the best value of each field, every hit with its reason, and a paper's versions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from operator import attrgetter
from typing import Any, Literal
from urllib.parse import quote

from msgspec.structs import asdict

from sourcefold.matching.authors_and_venues import number
from sourcefold.matching.blocking import blocking_keys
from sourcefold.matching.forest import Join
from sourcefold.matching.grouping import Group, group
from sourcefold.matching.profile import Profile
from sourcefold.matching.stories import SIMILARITY
from sourcefold.matching.work_ids import short_id, work_keys
from sourcefold.model import Author, Description, Found, Hit, Sighting, Version, Work
from sourcefold.text.names import completed, fullest
from sourcefold.text.retractions import says_retracted

__all__ = ["SIMILARITY", "Draft", "blocking_keys", "drafts", "latest_revision", "merge"]

_KIND_ORDER = {kind: n for n, kind in enumerate(("paper", "video", "code", "forum", "news", "blog", "web"))}
_HITS_ONLY = set(Hit.__struct_fields__) - set(Description.__struct_fields__)
_citation = attrgetter("authors", "published", "venue", "volume", "issue", "pages")


class Draft:
    """The hits of one work. A search shows few of its works, so each is built only when it is asked for."""

    def __init__(self, found: Sequence[Found], group: Group, keys: list[str]) -> None:
        self._found, self._group, self._keys = found, group, keys
        self.id = short_id(keys[0])
        self.indexes = list(group[0])
        """Those of its hits, in the order of `Work.hits`."""
        self.described: Description = self.work if group[1] else found[self.indexes[0]].hit
        """As the work has it, but for `ids` and `retracted`."""

    @cached_property
    def work(self) -> Work:
        return _work(self._found, *self._group, [self.id, *map(short_id, self._keys[1:])])


def merge(found: Sequence[Found], *, threshold: float = SIMILARITY) -> list[tuple[Work, list[int]]]:
    """Each work with the indexes of its hits, which are in the order of `Work.hits`.

    The works, and their order, do not depend on the order of `found`.
    """
    return [(draft.work, indexes) for draft, indexes in drafts(found, threshold)]


def drafts(found: Sequence[Found], threshold: float) -> Iterator[tuple[Draft, list[int]]]:
    """As `merge`, for a caller that needs only some of the works whole."""
    order = _by_origin(found)
    found = [found[index] for index in order]
    for draft in _drafts(found, group([each.hit for each in found], threshold)[0]):
        yield draft, [order[index] for index in draft.indexes]


def works_of(found: Sequence[Found], groups: Sequence[Group]) -> list[tuple[Work, list[int]]]:
    return [(draft.work, draft.indexes) for draft in _drafts(found, groups)]


def _drafts(found: Sequence[Found], groups: Sequence[Group]) -> Iterator[Draft]:
    ranked = [(_best_first(members, found) if joins else members, joins) for members, joins in groups]
    keys = work_keys([[*members.values()] for members, _ in ranked])
    return map(partial(Draft, found), ranked, keys, strict=True)


def latest_revision(revisions: Iterable[str]) -> str:
    """`v10` is later than `v9`. Empty if there is none."""
    return max(revisions, key=lambda revision: (len(revision), revision), default="")


def _by_origin(found: Sequence[Found]) -> list[int]:
    """The indexes by source and rank, which breaks ties between identical hits."""
    keys: list[tuple[object, ...]] = [(each.source, each.rank) for each in found]
    if len(set(keys)) < len(keys):
        keys = [(each.source, each.rank, repr(each)) for each in found]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _work(found: Sequence[Found], members: dict[int, Profile], joins: list[Join], names: list[str]) -> Work:
    first, *rest = members
    lead, profiles = found[first], [members[first]]
    fields = asdict(lead.hit)
    for name in _HITS_ONLY:
        del fields[name]
    hits, sources, sightings = [lead.hit], [lead.source], [_sighting(lead, None)]
    if rest:
        reasons = _reasons(joins, first)
        sightings += (_sighting(found[index], reasons[index]) for index in rest)
        sources = sorted({each.source for each in sightings})
        # An earlier revision has its own date, authors and PMID, and may have been withdrawn.
        current = [index for index, each in members.items() if not 0 < each.revision < profiles[0].revision]
        hits, profiles = [found[index].hit for index in current], [members[index] for index in current]
        fields |= _best_fields(hits, profiles)
    elif _is_marked(profiles[0], False):
        fields["retracted"] = True
    for profile in profiles:
        if profile.ids or profile.is_paper:
            fields |= _paper_fields(hits, profiles)
            break
    return Work(
        **fields, id=names[0], aliases=tuple(names[1:]), sources=tuple(sources), hits=tuple(sightings)
    )


def _sighting(found: Found, reason: str | None) -> Sighting:
    return Sighting(found.source, found.rank, found.hit.url, found.fetched_at, reason, found.hit.extra)


def _best_first(members: dict[int, Profile], found: Sequence[Found]) -> dict[int, Profile]:
    def preference(index: int) -> tuple[object, ...]:
        profile, hit = members[index], found[index].hit
        if profile.is_paper:
            details = hit.ids.get("doi"), *_citation(hit)
            merit: object = (
                not hit.title,
                profile.preprint,
                -profile.revision,
                profile.title.cut,
                -sum(map(bool, details)),
            )
        else:
            # The original comes before its copies.
            merit = (profile.title.cut, hit.published or "9999")
        return (
            not hit.url and not profile.is_paper,
            hit.publisher_url is not None,
            _KIND_ORDER[hit.kind],
            merit,
            profile.link,
            len(hit.url),
            hit.url,
            hit.title,
            index,
        )

    return {index: members[index] for index in sorted(members, key=preference)}


def _reasons(joins: list[Join], lead: int) -> dict[int, str]:
    """For each hit but `lead`, the reason of the join that leads from it towards `lead`."""
    neighbours = defaultdict(list)
    for a, b, reason in joins:
        neighbours[a].append((b, reason))
        neighbours[b].append((a, reason))
    reasons: dict[int, str] = {}
    reached = [lead]
    for index in reached:
        for other, reason in neighbours[index]:
            if other != lead and other not in reasons:
                reasons[other] = reason
                reached.append(other)
    return reasons


def _first(hits: Iterable[Hit], field: str) -> Any:
    return next(filter(None, map(attrgetter(field), hits)), None)


def _best_fields(hits: list[Hit], profiles: list[Profile]) -> dict[str, Any]:
    lead = profiles[0]
    # A preprint's venue and date must not pass for the article's, nor one publisher's name for another's.
    peers = [
        hit
        for hit, profile in zip(hits, profiles, strict=True)
        if (
            profile.is_paper and profile.preprint == lead.preprint
            if lead.is_paper
            else profile.same_site(lead)
        )
    ]
    standing = _without_withdrawn_preprints(list(zip(hits, profiles, strict=True)))
    described = [hit for hit, each in standing if each.is_paper] or [hit for hit, _ in standing]
    flags = [hit.retracted for hit, _ in standing if hit.retracted is not None]
    marked = next((hit for hit, each in standing if _is_marked(each, lead.is_paper)), None)
    # Search engines cut and decorate titles.
    titled = marked or min(hits, key=lambda hit: (hit.title in ("", hit.url), hit.kind == "web"))
    return {
        "kind": min((hit.kind for hit in hits), key=_KIND_ORDER.__getitem__),
        "title": titled.title,
        "url": _first(peers, "url") or _first(hits, "url") or "",
        "snippet": max((hit.snippet for hit in described), key=len) or _first(hits, "snippet") or "",
        "text": max((hit.text or "" for hit in hits), key=len) or None,
        "authors": _people("authors", peers, hits),
        "published": _published(peers, profiles),
        **{field: _first(peers, field) for field in ("venue", "type")},
        **_place(peers),
        **_book_details(peers),
        **{field: _first(hits, field) for field in ("language", "open_access_url")},
        "tags": tuple(dict.fromkeys(tag for hit in hits for tag in hit.tags)),
        "retracted": True if marked else any(flags) if flags else None,
        "citations": max((hit.citations for hit in hits if hit.citations is not None), default=None),
    }


def _is_marked(profile: Profile, of_a_paper: bool) -> bool:
    """Exports, and some indexes, have no flag for a retraction but say it in the title."""
    return says_retracted(profile.hit.title, of_a_paper or profile.is_paper or bool(profile.ids))


def _without_withdrawn_preprints(members: list[tuple[Hit, Profile]]) -> list[tuple[Hit, Profile]]:
    """Leave out withdrawn preprints if there is an article: their withdrawal does not retract it."""
    if not any(not each.preprint and (each.ids or (each.is_paper and hit.venue)) for hit, each in members):
        return members
    return [
        (hit, each)
        for hit, each in members
        if not (each.preprint and (hit.retracted or _is_marked(each, True)))
    ]


def _people(field: str, peers: list[Hit], hits: list[Hit]) -> tuple[Author, ...]:
    lists = list(filter(None, map(attrgetter(field), hits)))
    if len(lists) < 2:
        return lists[0] if lists else ()
    return reduce(completed, lists, fullest(map(attrgetter(field), peers)) or fullest(lists))


def _published(peers: list[Hit], profiles: list[Profile]) -> str | None:
    lead = profiles[0]
    others = [each.hit for each in profiles if lead.preprint or not each.preprint]
    if lead.is_paper and not lead.preprint:
        # Some indexes give an article its preprint's date, and a record from before the issue has no volume.
        posted = {each.hit.published[:10] for each in profiles if each.preprint and each.hit.published}
        peers = sorted(peers, key=lambda hit: ((hit.published or "")[:10] in posted, not hit.volume))
    return _most_precise([hit.published for hit in peers]) or _first(others, "published")


def _most_precise(dates: list[str | None]) -> str | None:
    """The first date, or a later one that agrees with it and says more."""
    known = list(filter(None, dates))
    return max((date for date in known if date.startswith(known[0])), key=len, default=None)


def _place(peers: list[Hit]) -> dict[str, Any]:
    """The volume, issue, pages and date of the issue, from hits that agree on the volume."""
    peers = sorted(peers, key=lambda hit: (not hit.volume, not hit.issued))
    volume = peers[0].volume
    if volume:
        peers = [hit for hit in peers if not hit.volume or number(hit.volume) == number(volume)]
    return {
        "volume": volume,
        "issue": _first(peers, "issue"),
        "pages": _first(peers, "pages"),
        "issued": _most_precise([hit.issued for hit in peers]),
    }


def _book_details(peers: list[Hit]) -> dict[str, Any]:
    isbns: dict[str, str] = {}
    for hit in peers:
        for isbn in hit.isbns:
            isbns.setdefault(isbn.replace("-", ""), isbn)
    return {
        "editors": _people("editors", peers, peers),
        **{field: _first(peers, field) for field in ("publisher", "series", "edition")},
        "isbns": tuple(isbns.values()),
    }


def _paper_fields(hits: list[Hit], profiles: list[Profile]) -> dict[str, Any]:
    ids: dict[str, str] = {}
    for profile in reversed(profiles):
        ids |= profile.ids
    if doi := next((profile.claims["doi"] for profile in profiles if "doi" in profile.claims), None):
        ids["doi"] = doi
    return {"ids": dict(sorted(ids.items())), "versions": _versions(hits, profiles, doi)}


def _versions(hits: list[Hit], profiles: list[Profile], doi: str | None) -> tuple[Version, ...]:
    """One for each preprint server and then one for the article."""
    servers: dict[str, list[tuple[Hit, dict[str, str]]]] = defaultdict(list)
    article: list[tuple[Hit, dict[str, str]]] = []
    for hit, profile in zip(hits, profiles, strict=True):
        if profile.preprint:
            # arXiv lists the article's DOI with the preprint.
            own = {name: value for name, value in profile.ids.items() if value != doi}
            servers["arxiv" if "arxiv" in own else own.get("doi", "").partition("/")[0]].append((hit, own))
        elif profile.is_paper or profile.ids:
            article.append((hit, {name: value for name, value in profile.ids.items() if name != "arxiv"}))
    if "" in servers and len(servers) > 1:
        unplaced = servers.pop("")
        servers[min(servers)] += unplaced
    versions = [_version("preprint", servers[server]) for server in sorted(servers)]
    if "arxiv" not in servers and (
        arxiv := next((p.ids["arxiv"] for p in profiles if "arxiv" in p.ids), None)
    ):
        url = f"https://arxiv.org/abs/{arxiv}"
        versions.append(Version(stage="preprint", url=url, venue="arXiv", ids={"arxiv": arxiv}))
    if article:
        revision = max(each.revision for each in profiles)
        versions.append(_version("published", article, f"v{revision}" if revision else ""))
    elif doi:
        versions.append(
            Version(stage="published", url=f"https://doi.org/{quote(doi, '/()')}", ids={"doi": doi})
        )
    return tuple(versions)


def _version(
    stage: Literal["preprint", "published"], described: list[tuple[Hit, dict[str, str]]], revision: str = ""
) -> Version:
    url, published, venue, known = "", None, None, dict[str, str]()
    for hit, ids in reversed(described):
        url, published, venue = hit.url or url, hit.published or published, hit.venue or venue
        revision = latest_revision((revision, hit.revision)) if hit.revision else revision
        known |= ids
    return Version(
        stage=stage, url=url, published=published, venue=venue, revision=revision or None, ids=known
    )
