"""Matching on identifiers and links."""

from sourcefold.matching.addresses import titles_outweigh_link
from sourcefold.matching.agreement import author_agreement, same_article_pages, same_place
from sourcefold.matching.editions import deposit_and_paper, labelled_apart, other_edition
from sourcefold.matching.entries import anchors_differ, different_entries, nearness, same_entry
from sourcefold.matching.evidence import translated
from sourcefold.matching.likeness import Likeness, likeness, overlap, swap_a_word
from sourcefold.matching.profile import IDENTIFIED, Link, Profile
from sourcefold.matching.vetoes import bibliographic_conflict

_LABELS = {"arxiv": "arXiv id", "pmid": "PMID", "pmcid": "PMCID"}


def identifier_link(a: Profile, b: Profile) -> Link | None:
    if shared := shared_id(a, b):
        if _misapplied(shared, a, b):
            return None
        return Link(IDENTIFIED + 2 + (a.title.key == b.title.key), f"same {shared}")
    if a.revised and a.revised == b.revised:
        return Link(IDENTIFIED + 1, "another revision of the same DOI")
    if (a.hit.related_dois or b.hit.related_dois) and _declared_versions(a, b):
        return Link(IDENTIFIED + 1, "declared as another version")
    if _same_page(a, b):
        return Link(IDENTIFIED + (a.title.key == b.title.key) * (1 + nearness(a, b)), "same URL")
    if same_entry(a, b):
        return Link(IDENTIFIED + 1, "same feed entry")
    return None


def identifiers_conflict(a: Profile, b: Profile) -> bool:
    """Whether identifiers or links show that `a` and `b` are different works."""
    if shared := shared_id(a, b):
        return _misapplied(shared, a, b)
    if any(_differ(value, b.claims.get(name, value)) for name, value in a.claims.items()):
        return not (_declared_versions(a, b) or "" != a.revised == b.revised)
    if (a.is_paper or b.is_paper) and (deposit_and_paper(a, b) or other_edition(a, b)):
        return True
    if a.hit.entry_id and b.hit.entry_id:
        return different_entries(a, b)
    if not _share_a_link(a, b):
        return False
    # Pages can still show two papers to be one, where a title is mistyped or translated.
    return _other_place_on_page(a, b) or (
        titles_outweigh_link(a, b) and not (a.is_paper and b.is_paper and same_place(a, b))
    )


def _declared_versions(a: Profile, b: Profile) -> bool:
    return bool(a.related & b.dois or b.related & a.dois) and not deposit_and_paper(a, b)


def _differ(first: str, second: str) -> bool:
    if first == second:
        return False
    short, long = sorted((first, second), key=len)
    # Exports lose a DOI's dots, or cut it off at its first bracket or semicolon.
    cut = long.startswith(short) and long[len(short)] in "(<;"
    return not (cut or short.replace(".", "").replace("/", "") == long.replace(".", "").replace("/", ""))


def _share_a_link(a: Profile, b: Profile) -> bool:
    return bool(a.link and b.link) and (a.link in (b.link, b.copy_link) or b.link == a.copy_link)


def shared_id(a: Profile, b: Profile) -> str | None:
    for name, value in a.claims.items():
        if value in b.claims.values():
            return _LABELS.get(name.removeprefix("preprint "), "DOI")
    return None


def _misapplied(shared: str, a: Profile, b: Profile) -> bool:
    """Whether an identifier is on two works, as the DOI of a supplement is on all its abstracts."""
    if "arxiv" in a.claims and b.claims.get("arxiv") not in (None, a.claims["arxiv"]):
        return True
    # The record of a data set or a supplement may link to its paper.
    if a.is_paper and b.is_paper and _only_in_link(a, b) and deposit_and_paper(a, b):
        return True
    # A search engine's title for a paper's page can be anything.
    from_an_engine = any(each.hit.kind == "web" and not each.hit.link_is_shared for each in (a, b))
    if a.title.key == b.title.key or from_an_engine or not (a.title.key and b.title.key):
        return False
    if labelled_apart(a, b):
        return True
    titles = likeness(a.title, b.title)
    authors = author_agreement(a, b)
    if not (a.is_paper and b.is_paper):
        return titles is Likeness.DIFFERENT
    if shared != "DOI" or a.preprint or b.preprint:
        # Authors retitle a preprint between its versions.
        if authors is None and (shared == "DOI" or _only_in_link(a, b)):
            return titles is Likeness.DIFFERENT
        return titles is Likeness.DIFFERENT and authors == 0
    parts = a.title.marks.parts, b.title.marks.parts
    if all(parts) and parts[0] != parts[1]:
        return True
    if titles >= Likeness.ALTERED:
        return authors == 0 and (titles < Likeness.SHORTENED or a.pages != b.pages)
    if authors is not None and authors < 0.8:
        return True
    if translated(a, b) or same_article_pages(a, b):
        return authors is None and not same_place(a, b)
    if a.pages and b.pages and a.pages[0] != b.pages[0]:
        return True
    if _only_in_link(a, b) and swap_a_word(a.title, b.title):
        return True
    return overlap(a.title, b.title) < (0.8 if authors is None else 0.7)


def _only_in_link(a: Profile, b: Profile) -> bool:
    """Whether either hit has its identifier only from its link, where it may be a whole volume's."""
    return not (a.hit.ids and b.hit.ids)


def _same_page(a: Profile, b: Profile) -> bool:
    if not _share_a_link(a, b) or identifiers_conflict(a, b):
        return False
    if not (a.is_paper or b.is_paper):
        return True
    kinds = {a.hit.kind, b.hit.kind}
    if "forum" in kinds:
        return False
    if "web" in kinds or not (a.title.key and b.title.key):
        return True
    # Exports often give every record the address of the database or of the proceedings.
    return not (a.recurring or titles_outweigh_link(a, b) or bibliographic_conflict(a, b))


def _other_place_on_page(a: Profile, b: Profile) -> bool:
    """Whether two titles are those of separate items on one page, such as a changelog or a front page."""
    if a.link != b.link or a.title.key == b.title.key or not (a.title.key and b.title.key):
        return False
    if "web" in (a.hit.kind, b.hit.kind):
        return False
    return anchors_differ(a, b) or a.link == f"https://{a.site}"
