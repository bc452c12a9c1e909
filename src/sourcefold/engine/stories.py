"""The publisher's page for a Google News result, whose link does not tell where that is."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.matching.profile import Profile
from sourcefold.matching.stories import SIMILARITY, copy_link
from sourcefold.model import Hit, Page, Refusal, SourceError, UsageError, Work
from sourcefold.query.arguments import Criteria
from sourcefold.runtime.deadline import clock
from sourcefold.text.cleaning import words
from sourcefold.text.urls import host

if TYPE_CHECKING:
    from sourcefold.engine.core import Engine

_SEARCH_SHARE = 0.6
_SIGNS = str.maketrans(dict.fromkeys('"“”():[]|&', " "))
_MOST_PAGES = 2
# A story's headline stands within so many characters of its start.
_OPENING = 600


def hides_its_page(work: Work) -> bool:
    return not work.text and host(work.url) == "news.google.com"


async def read_story(engine: Engine, work: Work, deadline: float, fresh: bool) -> Page:
    home = next(filter(None, (each.extra.get("publisher_url") for each in work.hits)), "")
    if not (site := host(str(home))):
        raise _hidden("the result does not name its publisher's site")
    story = Hit(
        kind="news",
        title=work.title,
        url=work.url,
        published=work.published,
        venue=work.venue,
        publisher_url=home,
    )
    failure = _hidden(f"a search of {site} for its headline did not find the story")
    for link in await _links(engine, story, site, clock() + (deadline - clock()) * _SEARCH_SHARE):
        try:
            # Without a title or a date, the work takes the page's, and those can be checked.
            unnamed = replace(work, url=link, title="", published=None)
            page = await engine.reader.read(unnamed, deadline, fresh=fresh)
        except SourceError as error:
            failure = SourceError.of(replace(error.failure, message=f"{link}: {error}"))
            continue
        if page.work and _shows(page, story):
            cited = replace(page.work, title=work.title, published=work.published or page.work.published)
            return replace(page, title=work.title, work=cited)
    raise failure


async def _links(engine: Engine, story: Hit, site: str, deadline: float) -> list[str]:
    # In lower case and without signs, a headline's "OR", colon or quotation marks are no operators.
    text = " ".join(
        filter(None, (each.strip("-*") for each in story.title.translate(_SIGNS).lower().split()))
    )

    def found(works: Iterable[Work]) -> list[str]:
        return [each.url for each in works if _is_story(story, each.title, each.url, each.published)]

    try:
        criteria = Criteria(kinds=["web"], sites=[site], limit=5)
        report = await engine.search_until(
            deadline, text, criteria, lambda lane: bool(found(lane.works)) or None
        )
    except UsageError as error:
        raise _hidden(f"its headline cannot be searched for: {error}") from None
    if report.status == "failed" and (errors := [each for each in report.outcomes if each.error]):
        reason = f"the search for its headline failed ({errors[0].source} {errors[0].explanation})"
        raise SourceError("unavailable", str(_hidden(reason)))
    return found(report.results)[:_MOST_PAGES]


def _is_story(story: Hit, title: str, url: str, published: str | None) -> bool:
    listed, page = Profile(story), Profile(Hit(title=title, url=url, published=published))
    return page.has_own_page and page.same_site(listed) and bool(copy_link(listed, page, SIMILARITY))


def _shows(page: Page, story: Hit) -> bool:
    """An engine's entry may be old, and its link may now lead to the front page or to a later story."""
    published = page.work.published if page.work else None
    is_headed_so = " ".join(words(story.title)) in " ".join(words(page.text[:_OPENING]))
    return _is_story(story, story.title if is_headed_so else page.title, page.url, published)


def _hidden(reason: str) -> SourceError:
    return Refusal(
        "invalid_request", f"Google News hides the article's address, and {reason}; open it in a browser"
    )
