"""Services that take only certain regions, or a language and a region only in certain pairs."""

from typing import NamedTuple

from sourcefold.source import Filter, Query


class Locale(NamedTuple):
    language: str
    region: str
    code: str
    """The service's own name for the pair."""

    def filters(self, query: Query) -> set[Filter]:
        """Those of the query's language and region that this locale gives."""
        given: dict[Filter, bool] = {
            "language": self.language == query.language,
            "region": self.region == query.region,
        }
        return {name for name, is_given in given.items() if is_given}


def nearest(locales: list[Locale], query: Query) -> Locale | None:
    """The first of `locales` with the query's language and region, else its language, else its region."""
    best = max(locales, key=lambda each: (each.language == query.language, each.region == query.region))
    return best if best.filters(query) else None
