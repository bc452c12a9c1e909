"""Ids of works: short, the same in every search, and unique within one."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain

from sourcefold.matching.profile import Profile


def work_keys(works: Sequence[Sequence[Profile]]) -> list[list[str]]:
    """What makes the id and then the aliases of each work, given as its hits with the best first."""
    keys = [_keys(members) for members in works]
    owners = Counter(chain.from_iterable(keys))
    return _unshared(keys, works, owners) if len(owners) < owners.total() else keys


def _unshared(
    keys: list[list[str]], works: Sequence[Sequence[Profile]], owners: Counter[str]
) -> list[list[str]]:
    """`keys` without those that several works have, such as a supplement's DOI or a podcast's page.

    The exception is a paper's identifier, where the other works only point to the paper.
    """
    leads = [members[0] for members in works]
    papers = Counter(key for each, lead in zip(keys, leads, strict=True) if lead.is_paper for key in each)
    taken: Counter[str] = Counter()
    unshared = []
    for each, lead in zip(keys, leads, strict=True):
        own = [key for key in each if owners[key] == 1 or (lead.is_paper and papers[key] == 1)]
        if not own:
            key = _entry_key(lead) if lead.hit.entry_id else f"{each[0]} {_description(lead)}"
            taken[key] += 1
            own = [key if taken[key] == 1 and key not in owners else f"{key} {taken[key]}"]
        unshared.append(own)
    return unshared


def _keys(members: Sequence[Profile]) -> list[str]:
    """All that identifies a work, the most durable first."""
    keys = []
    if identified := [member for member in members if member.claims]:
        keys += [f"arxiv:{each.claims['arxiv']}" for each in identified if "arxiv" in each.claims]
        keys += [f"doi:{each.claims['doi']}" for each in identified if "doi" in each.claims]
        for name in ("doi", "pmid", "pmcid"):
            keys += [f"{name}:{each.ids[name]}" for each in identified if name in each.ids]
    for member in members:
        if member.hit.entry_id and not member.has_own_page:
            keys.append(_entry_key(member))
        elif member.link and not member.link_is_id:
            keys.append(f"url:{member.link}")
    return list(dict.fromkeys(keys)) or [f"record:{members[0].link} {_description(members[0])}"]


def _entry_key(profile: Profile) -> str:
    return f"entry:{profile.link or profile.hit.venue} {profile.hit.entry_id}"


def _description(profile: Profile) -> str:
    return f"{profile.title.key} {profile.year} {' '.join(profile.names[:1])}"


def short_id(key: str) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "w" + blake2b(key.encode(errors="replace"), digest_size=6).hexdigest()[:11]
