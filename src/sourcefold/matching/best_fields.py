"""The best value of each field among the hits of one work."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress
from operator import attrgetter, ne
from typing import Any

from msgspec.structs import replace

from sourcefold.matching.authors_and_venues import number
from sourcefold.matching.profile import Profile
from sourcefold.model import Author, Description, Hit
from sourcefold.text.names import completed, fullest
from sourcefold.text.retractions import says_retracted

type Members = list[tuple[Hit, Profile]]

_KIND_ORDER = {kind: n for n, kind in enumerate(("paper", "video", "code", "forum", "news", "blog", "web"))}
_CHOSEN = [name for name in Description.__struct_fields__ if name not in ("retracted", "ids")]
_chosen = attrgetter(*_CHOSEN)
_citation = attrgetter("authors", "published", "venue", "volume", "issue", "pages")


def best_first(profiles: dict[int, Profile], hits: Sequence[Hit]) -> dict[int, Profile]:
    """A group's members, by their index in `hits`. The first stands for the work."""
    order = sorted(profiles, key=lambda index: (_preference(hits[index], profiles[index]), index))
    return {index: profiles[index] for index in order}


def _preference(hit: Hit, profile: Profile) -> tuple[object, ...]:
    merit: tuple[object, ...]
    if profile.is_paper:
        details = sum(map(bool, (hit.ids.get("doi"), *_citation(hit))))
        merit = not hit.title, profile.preprint, -profile.revision, profile.title.cut, -details
    else:
        # The original comes before its copies.
        merit = profile.title.cut, hit.published or "9999"
    standing = not hit.url and not profile.is_paper, hit.publisher_url is not None, _KIND_ORDER[hit.kind]
    return standing, merit, profile.link, len(hit.url), hit.url, hit.title


def current(members: Members) -> Members:
    """An earlier revision has its own date, authors and PMID, and may have been withdrawn."""
    latest = members[0][1].revision
    return [each for each in members if not 0 < each[1].revision < latest] if latest > 1 else members


def described(members: Members) -> Hit:
    """The first of `members`, with what the others know better."""
    (first, lead), *others = members = current(members)
    best: dict[str, Any] = {"ids": _ids(members) or first.ids}
    if not others:
        return replace(first, **best, retracted=_is_marked(lead, False) or first.retracted)
    standing = _without_withdrawn_preprints(members)
    flags = [hit.retracted for hit, _ in standing if hit.retracted is not None]
    marked = next((hit for hit, each in standing if _is_marked(each, lead.is_paper)), None)
    best["retracted"] = True if marked else any(flags) if flags else None
    differences = [map(ne, _chosen(first), _chosen(hit), strict=True) for hit, _ in others]
    if open_fields := {name for differs in differences for name in compress(_CHOSEN, differs)}:
        choice = _Choice(members, standing, marked)
        best |= {name: choice.best(name) for name in open_fields}
    return replace(first, **best)


class _Choice:
    def __init__(self, members: Members, standing: Members, marked: Hit | None) -> None:
        self._members, self._standing, self._marked = members, standing, marked
        self._hits = [hit for hit, _ in members]
        lead = self._lead = members[0][1]
        # A preprint's venue and date must not pass for the article's, nor one publisher's name for another's.
        self._peers = [
            hit
            for hit, each in members
            if (each.is_paper and each.preprint == lead.preprint if lead.is_paper else each.same_site(lead))
        ]

    def best(self, field: str) -> Any:
        hits, peers = self._hits, self._peers
        match field:
            case "title":
                # Search engines cut and decorate titles.
                plainest = min(hits, key=lambda hit: (hit.title in ("", hit.url), hit.kind == "web"))
                return (self._marked or plainest).title
            case "url":
                return _first(peers, field) or _first(hits, field) or ""
            case "kind":
                return min((hit.kind for hit in hits), key=_KIND_ORDER.__getitem__)
            case "snippet":
                papers = [each for each in self._standing if each[1].is_paper] or self._standing
                return max((hit.snippet for hit, _ in papers), key=len) or _first(hits, field) or ""
            case "text":
                return max((hit.text or "" for hit in hits), key=len) or None
            case "authors" | "editors":
                return _people(field, peers, hits if field == "authors" else peers)
            case "published":
                return self._published()
            case "volume" | "issue" | "pages":
                return _first(self._in_one_volume(), field)
            case "issued":
                return _most_precise([hit.issued for hit in self._in_one_volume()])
            case "isbns":
                spelled: dict[str, str] = {}
                for isbn in (isbn for hit in peers for isbn in hit.isbns):
                    spelled.setdefault(isbn.replace("-", ""), isbn)
                return tuple(spelled.values())
            case "tags":
                return tuple(dict.fromkeys(tag for hit in hits for tag in hit.tags))
            case "citations":
                return max(hit.citations for hit in hits if hit.citations is not None)
        return _first(hits if field in ("language", "open_access_url") else peers, field)

    def _published(self) -> str | None:
        lead, peers, members = self._lead, self._peers, self._members
        if lead.is_paper and not lead.preprint:
            # Some indexes give an article its preprint's date, and a record from before the issue has no
            # volume.
            posted = {hit.published[:10] for hit, each in members if each.preprint and hit.published}
            peers = sorted(peers, key=lambda hit: ((hit.published or "")[:10] in posted, not hit.volume))
        others = (hit for hit, each in members if lead.preprint or not each.preprint)
        return _most_precise([hit.published for hit in peers]) or _first(others, "published")

    def _in_one_volume(self) -> list[Hit]:
        peers = sorted(self._peers, key=lambda hit: (not hit.volume, not hit.issued))
        return [hit for hit in peers if not hit.volume or number(hit.volume) == number(peers[0].volume)]


def _ids(members: Members) -> dict[str, str]:
    ids: dict[str, str] = {}
    for _, profile in reversed(members):
        ids |= profile.ids
    return dict(sorted((ids | {"doi": doi} if (doi := article_doi(members)) else ids).items()))


def article_doi(members: Members) -> str | None:
    return next((profile.claims["doi"] for _, profile in members if "doi" in profile.claims), None)


def _first(hits: Iterable[Hit], field: str) -> Any:
    return next(filter(None, map(attrgetter(field), hits)), None)


def _is_marked(profile: Profile, of_a_paper: bool) -> bool:
    """Exports, and some indexes, have no flag for a retraction but say it in the title."""
    return says_retracted(profile.hit.title, of_a_paper or profile.is_paper or bool(profile.ids))


def _without_withdrawn_preprints(members: Members) -> Members:
    """Leave out withdrawn preprints if there is an article: their withdrawal does not retract it."""
    kept = [
        (hit, each)
        for hit, each in members
        if not (each.preprint and (hit.retracted or _is_marked(each, True)))
    ]
    articles = (not each.preprint and (each.ids or (each.is_paper and hit.venue)) for hit, each in kept)
    return kept if len(kept) < len(members) and any(articles) else members


def _people(field: str, peers: list[Hit], hits: list[Hit]) -> tuple[Author, ...]:
    lists = list(filter(None, map(attrgetter(field), hits)))
    if len(lists) < 2:
        return lists[0] if lists else ()
    return reduce(completed, lists, fullest(map(attrgetter(field), peers)) or fullest(lists))


def _most_precise(dates: list[str | None]) -> str | None:
    """The first date, or a later one that agrees with it and says more."""
    known = list(filter(None, dates))
    return max((date for date in known if date.startswith(known[0])), key=len, default=None)
