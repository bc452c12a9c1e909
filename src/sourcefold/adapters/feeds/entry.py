"""What the feed formats have in common."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sourcefold.source import Hit, plain, shorten, tidy
from sourcefold.source.helpers.links import resolve
from sourcefold.source.helpers.replies import authors_in

SNIPPET_CHARS = 600
_LONGEST_DATE = 120


class EntryDate(NamedTuple):
    published: str | None
    written: str


@dataclass
class Channel:
    title: str
    language: str | None
    base: str
    """What relative links are relative to."""
    links: Callable[[], Iterable[str]]
    """Returns the links of all the feed's entries."""
    links_left_out: Callable[[str], Iterable[str]] = lambda _: ()
    """For a feed that was read in part: those links of the other entries which may lead to a page."""

    @cached_property
    def _pages(self) -> Counter[str]:
        return Counter(map(_page, self.links()))

    def _is_shared(self, page: str) -> bool:
        uses = self._pages[page]
        return uses > 1 or uses + [*map(_page, self.links_left_out(page))].count(page) > 1

    def hit(
        self,
        *,
        title: str,
        text: str,
        link: str,
        entry_id: str,
        date: EntryDate,
        authors: Iterable[str],
        tags: Iterable[str],
        doi: str = "",
    ) -> Hit:
        """`title` may hold markup; `text` is plain."""
        title = plain(title)
        # A time that has no known zone is left out of the date, but still tells one day's entries apart.
        local_time = date.written if ":" in date.written and len(date.published or "") <= 10 else ""
        return Hit(
            title=title,
            url=resolve(self.base, link.strip()),
            snippet=shorten(text, SNIPPET_CHARS, "…"),
            authors=tuple([author for byline in authors for author in authors_in(byline)]),
            published=date.published,
            venue=self.title,
            language=self.language,
            tags=tuple(tags),
            ids={"doi": doi} if doi else {},
            entry_id=entry_id.strip() or f"{title} {date.published} {local_time}".removesuffix(" "),
            # A link that equals the entry's id is unique, which saves counting the feed's links.
            link_is_shared=link.strip() != entry_id.strip() and self._is_shared(_page(link)),
            extra={"date_as_written": tidy(local_time[:_LONGEST_DATE])} if local_time else {},
        )


def _page(link: str) -> str:
    return link.strip().partition("#")[0]


def base_url(feed_url: str, home_page: str) -> str:
    """The base for relative links: the feed's URL, or its home page if the feed is a local file."""
    return feed_url if feed_url.startswith("http") else home_page.strip()
