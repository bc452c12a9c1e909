"""What the page's address says: the search, its filters, and the links that change them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from sourcefold.model import Kind, UsageError
from sourcefold.query.arguments import Criteria
from sourcefold.server.parameters import TIME_RANGES, Asked, without_bangs

RELATIONS = ("citations", "references")
"""Parameters that name a paper, and ask for a list of related ones in place of a search."""

_YEARS = ("from", "to")
_DATES = ("time_range", *_YEARS)
_FILTERS = ("categories", "engines", *_DATES, "language", "safesearch")
_CARRIED = ("q", *_FILTERS, *RELATIONS, "title")
_LABELS = {"paper": "Papers", "blog": "Blogs", "video": "Videos", "forum": "Forums"}


class Choice(NamedTuple):
    label: str
    link: str
    current: bool


class Address:
    """Its links are relative, so that the page works under a proxy's path prefix."""

    def __init__(self, params: Mapping[str, str]) -> None:
        self.params = {name: params[name] for name in _CARRIED if params.get(name, "").strip()}
        self.text = self.params.get("q", "")
        self.relation = next((name for name in RELATIONS if name in self.params), None)
        self.filters = {name: value for name, value in self.params.items() if name in _FILTERS}

    def link(self, path: str = "search", **changes: object) -> str:
        return f"{path}?{urlencode({name: each for name, each in (self.params | changes).items() if each})}"

    def without(self, *names: str) -> dict[str, str]:
        return {name: value for name, value in self.params.items() if name not in names}

    def years(self) -> Criteria:
        since, until = (self.params.get(name, "").strip() for name in _YEARS)
        for year in filter(None, (since, until)):
            if not re.fullmatch("[12][0-9]{3}", year):
                raise UsageError(f"{year!r} is not a year such as 2020")
        if since and until and since > until:
            raise UsageError(f"the first year, {since}, is after the last, {until}")
        return {"since": since or None, "until": until or None} if since or until else {}

    def tabs(self, asked: Asked, kinds: Sequence[Kind]) -> Iterator[Choice]:
        """The current one goes by what was understood, since `!news` and `engines` override `categories`."""
        sources, chosen = (list(asked.criteria.get(name) or ()) for name in ("sources", "kinds"))  # type: ignore[call-overload]
        text = self.text if asked.query == " ".join(self.text.split()) else without_bangs(self.text)[0]
        yield Choice("All", self.link(q=text, engines="", categories=""), not (sources or chosen))
        for kind in kinds:
            yield Choice(_label(kind), self.link(q=text, engines="", categories=kind), set(chosen) == {kind})
        if sources or len(set(chosen)) > 1:
            yield Choice(", ".join(dict.fromkeys(sources or map(_label, chosen))), self.link(), True)

    def spans(self) -> Iterator[Choice]:
        has_years = any(name in self.params for name in _YEARS)
        for span in ("", *TIME_RANGES):
            link = self.link(**dict.fromkeys(_DATES, "") | {"time_range": span})
            current = not has_years and self.params.get("time_range", "").strip() == span
            yield Choice(span.capitalize() or "Any time", link, current)

    def other_filters(self, asked: Asked) -> Iterator[Choice]:
        """Those that no control on the page sets, each with a link that removes it."""
        if language := asked.criteria.get("language"):
            yield Choice(f"Language: {language}", self.link(language=""), True)
        if level := asked.criteria.get("safe_search"):
            yield Choice(f"Safe search: {level}", self.link(safesearch=""), True)


def _label(kind: str) -> str:
    return _LABELS.get(kind, kind.capitalize())
