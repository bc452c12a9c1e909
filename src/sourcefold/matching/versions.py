"""The forms in which a paper has appeared."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal
from urllib.parse import quote

from sourcefold.matching.best_fields import Members, article_doi
from sourcefold.model import Hit, Version

type _Records = list[tuple[Hit, dict[str, str]]]


def latest_revision(revisions: Iterable[str]) -> str:
    """`v10` is later than `v9`. Empty if there is none."""
    return max(revisions, key=lambda revision: (len(revision), revision), default="")


def versions(members: Members) -> tuple[Version, ...]:
    """One for each preprint server and then one for the article."""
    doi = article_doi(members)
    servers: dict[str, _Records] = defaultdict(list)
    article: _Records = []
    for hit, profile in members:
        if profile.preprint:
            # arXiv lists the article's DOI with the preprint.
            own = {name: value for name, value in profile.ids.items() if value != doi}
            servers["arxiv" if "arxiv" in own else own.get("doi", "").partition("/")[0]].append((hit, own))
        elif profile.is_paper or profile.ids:
            article.append((hit, {name: value for name, value in profile.ids.items() if name != "arxiv"}))
    if "" in servers and len(servers) > 1:
        unplaced = servers.pop("")
        servers[min(servers)] += unplaced
    found = [_version("preprint", servers[server]) for server in sorted(servers)]
    arxiv = next((each.ids["arxiv"] for _, each in members if "arxiv" in each.ids), None)
    if arxiv and "arxiv" not in servers:
        url = f"https://arxiv.org/abs/{arxiv}"
        found.append(Version(stage="preprint", url=url, venue="arXiv", ids={"arxiv": arxiv}))
    if article:
        revision = max(each.revision for _, each in members)
        found.append(_version("published", article, f"v{revision}" if revision else ""))
    elif doi:
        found.append(Version(stage="published", url=f"https://doi.org/{quote(doi, '/()')}", ids={"doi": doi}))
    return tuple(found)


def _version(stage: Literal["preprint", "published"], records: _Records, revision: str = "") -> Version:
    url, published, venue, known = "", None, None, dict[str, str]()
    for hit, ids in reversed(records):
        url, published, venue = hit.url or url, hit.published or published, hit.venue or venue
        revision = latest_revision((revision, hit.revision)) if hit.revision else revision
        known |= ids
    return Version(
        stage=stage, url=url, published=published, venue=venue, revision=revision or None, ids=known
    )
