"""A caller's arguments, checked and turned into a `Search`."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from typing import Any, TypedDict, get_args

from msgspec import UNSET
from msgspec.structs import replace

from sourcefold.model import Kind, PublicationType, Query, SafeSearch, Search, UsageError, unknown_name
from sourcefold.model.query_tree import EVERYTHING
from sourcefold.query.parser import native_terms, parse
from sourcefold.text.cleaning import tidy
from sourcefold.text.dates import instant, window
from sourcefold.text.patterns import regex
from sourcefold.text.urls import host

MAX_LIMIT = 1000
MAX_QUERY_CHARS = 20_000
MAX_PROSE_CHARS = 2000
MAX_IDS = 100
MAX_EXPANSIONS = 20
MAX_SITES = 300

_LANGUAGE = regex(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?", re.A)
_SITE = regex(r"(?:https?://)?(?P<dot>\*?\.)?(?P<host>[^\s/\"()@,?#]+)(?P<path>/[^\s\"()?#]*)?", re.I)
_EVERY_LANGUAGE = ("all", "any", "auto")
# One label is more often a slip, such as `null` or `reddit`, than a rare top-level domain.
_USUAL_LONE_LABEL = regex(r"[a-z]{2}|com|org|net|edu|gov|mil|int|info|biz|dev|app|xn--[\w-]+|localhost")

Names = str | Iterable[str] | None
Kinds = Kind | Iterable[Kind] | None


class Criteria(TypedDict, total=False):
    """What to find. None is the same as leaving an argument out."""

    sources: Names
    kinds: Kinds
    limit: int | None
    since: str | date | None
    until: str | date | None
    language: str | None
    region: str | None
    safe_search: SafeSearch | None
    sites: Names
    exclude_sites: Names
    types: PublicationType | Iterable[PublicationType] | None
    open_access: bool
    expansions: Names
    native: Mapping[str, str] | None
    full_text: bool
    newest_first: bool


def make_search(text: str, criteria: Criteria, now: datetime, *, strict: bool = True) -> Search:
    if unknown := criteria.keys() - Criteria.__optional_keys__:
        raise UsageError(unknown_name("argument", min(unknown), Criteria.__optional_keys__))
    text = _query_text("the query", text) if strict else tidy(text)
    terms, typed_sites, typed_exclusions, _ = parse(text)
    types = (_choice("type", each, PublicationType) for each in _listed("types", criteria.get("types")))
    language, implied_region = _language(criteria.get("language"))
    search = Search(
        text=text,
        sources=_listed("sources", criteria.get("sources")),
        kinds=tuple(_choice("kind", kind, Kind) for kind in _listed("kinds", criteria.get("kinds"))),
        limit=_limit(criteria.get("limit"), len(terms.ids)),
        since=_date_text(criteria.get("since")),
        until=_date_text(criteria.get("until")),
        language=language,
        region=_region(criteria.get("region") or implied_region),
        safe_search=_choice("safe_search", level, SafeSearch)
        if (level := criteria.get("safe_search"))
        else None,
        sites=_sites(_listed("sites", criteria.get("sites")) + typed_sites),
        exclude_sites=_sites(_listed("exclude_sites", criteria.get("exclude_sites")) + typed_exclusions),
        expansions=_expansions(text, criteria.get("expansions")),
        types=tuple(types) or UNSET,
        open_access=bool(criteria.get("open_access")) or UNSET,
        native=_native(criteria.get("native")) or UNSET,
        full_text=bool(criteria.get("full_text")),
        newest_first=bool(criteria.get("newest_first")),
        searched_at=now,
    )
    window(search.since, search.until, now)
    return search


def with_full_names(search: Search, full_name: Callable[[str], str]) -> Search:
    """`search` with each source under the name that it goes by, and not a short one."""
    native = {full_name(name): text for name, text in (search.native or {}).items()}
    return replace(
        search, sources=tuple(dict.fromkeys(map(full_name, search.sources))), native=native or UNSET
    )


def to_query(search: Search, source: str = "") -> Query:
    """The query that `source`'s own is made from. A native one takes the place of every phrasing."""
    native = (search.native or {}).get(source)
    since, until = window(search.since, search.until, search.searched_at)
    return Query(
        terms=native_terms(native, source) if native else parse(search.text).terms,
        expansions=() if native else tuple(parse(text).terms for text in search.expansions),
        types=search.types or (),
        open_access=bool(search.open_access),
        limit=search.limit,
        since=since,
        until=until,
        language=search.language,
        region=search.region,
        safe_search=search.safe_search,
        sites=search.sites,
        exclude_sites=search.exclude_sites,
        full_text=search.full_text,
        newest_first=search.newest_first,
        now=search.searched_at,
    )


def _text(what: str, text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARS:
        raise UsageError(f"{what} has {len(text):,} characters; the most is {MAX_QUERY_CHARS:,}")
    return tidy(text)


def _query_text(what: str, given: object) -> str:
    terms, _, _, problem = parse(text := _text(what, given))
    if problem:
        raise UsageError(f"{what} is malformed: {problem}")
    if len(terms.ids) > MAX_IDS:
        raise UsageError(f"{what} has {len(terms.ids):,} identifiers; the most is {MAX_IDS}")
    if len(text) > MAX_PROSE_CHARS and not (terms.exact or terms.native or terms.ids):
        most = f"the most is {MAX_PROSE_CHARS:,}, or {MAX_QUERY_CHARS:,} with operators"
        raise UsageError(f"{what} has {len(text):,} characters; {most}")
    if terms.text and terms.tree == EVERYTHING and not terms.native:
        raise UsageError(f"{what} has no word to search for")
    return text


def _native(given: Mapping[str, str] | None) -> dict[str, str]:
    if given is not None and not isinstance(given, Mapping):
        raise UsageError('native must map sources to their queries, as in {"pubmed": "asthma[mh]"}')
    native = {
        str(name).strip(): _text(f"the native query for {name}", text) for name, text in (given or {}).items()
    }
    if empty := [name for name, text in native.items() if not text]:
        raise UsageError(f"the native query for {empty[0]} is empty")
    return native


def _expansions(text: str, expansions: Names) -> tuple[str, ...]:
    given = [expansions] if isinstance(expansions, str) else list(expansions or ())
    if len(given) > MAX_EXPANSIONS:
        raise UsageError(f"there are {len(given)} expansions; the most is {MAX_EXPANSIONS}")
    cleaned = dict.fromkeys(_query_text("an expansion", each) for each in given)
    if any(each and not parse(each).terms.wanted for each in cleaned):
        raise UsageError("an expansion has no word to search for")
    return tuple(each for each in cleaned if each and each != text)


def _listed(name: str, value: Names) -> tuple[str, ...]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value or ""]
    if not all(isinstance(item, str) for item in items):
        raise UsageError(f"{name} must be a list of strings")
    return tuple(dict.fromkeys(part for item in items for part in map(str.strip, item.split(",")) if part))


def _choice(what: str, value: object, choices: Any) -> Any:
    if (lowered := str(value).lower()) not in get_args(choices):
        raise UsageError(unknown_name(what, str(value), get_args(choices)))
    return lowered


def _limit(limit: object, works_named: int) -> int:
    if limit is None:
        return max(10, works_named)
    if not isinstance(limit, int) or isinstance(limit, bool) or not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"limit must be a whole number from 1 to {MAX_LIMIT}, not {limit!r}")
    return limit


def _date_text(value: object) -> str | None:
    if isinstance(value, datetime):
        return instant(value)
    return None if value is None else str(value)


def _language(tag: str | None) -> tuple[str | None, str | None]:
    if not tag or str(tag).strip().lower() in _EVERY_LANGUAGE:
        return None, None
    if not (found := _LANGUAGE.fullmatch(str(tag).strip().lower())):
        raise UsageError(f"language {tag!r} is not a code such as en, zh or pt-BR")
    return found[1], found[2] if (found[2] or "").isalpha() else None


def _region(code: str | None) -> str | None:
    if not code:
        return None
    upper = str(code).strip().upper()
    if not re.fullmatch("[A-Z]{2}", upper):
        raise UsageError(f"region {code!r} is not a two-letter country code such as US")
    return "GB" if upper == "UK" else upper


def _sites(sites: tuple[str, ...]) -> tuple[str, ...]:
    if len(sites) > MAX_SITES:
        raise UsageError(f"there are {len(sites)} sites; the most is {MAX_SITES}")
    return tuple(dict.fromkeys(map(_site, sites)))


def _site(site: str) -> str:
    found = _SITE.fullmatch(site)
    if not found or not re.fullmatch(r"[\w.-]+", domain := host(f"//{found['host']}")):
        raise UsageError(f"site {site!r} is not a domain such as example.org")
    if not ("." in domain or found["dot"] or _USUAL_LONE_LABEL.fullmatch(domain)):
        raise UsageError(
            f"site {site!r} is not a domain such as example.org; give the whole domain, or leave it out "
            "(a top-level domain or a local name takes a dot in front, as in .museum)"
        )
    return domain + (found["path"] or "").rstrip("/")
