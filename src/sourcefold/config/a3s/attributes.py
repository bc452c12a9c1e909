"""The attributes that A3S Search reads, and the settings that they become.

A reader takes an attribute's value and returns settings. Its ValueError completes "`attribute` ...".
"""

import os
import re
from collections.abc import Callable
from datetime import date
from typing import Any

from sourcefold.config.a3s.syntax import Call
from sourcefold.config.settings import MAX_TIMEOUT

type Settings = dict[str, Any]
type Reader = Callable[[Any], Settings]


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be a string that is not empty")
    return value.strip()


def _matching(pattern: str, what: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if not isinstance(value, str) or not re.fullmatch(pattern, value.strip(), re.I):
            raise ValueError(f"must be {what}")
        return value.strip()

    return read


def _number(least: float, most: float, what: str, *, whole: bool = False) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
            raise ValueError(f"must be {what}")
        return value

    return read


def _count(most: int) -> Callable[[Any], Any]:
    return _number(1, most, f"a whole number from 1 to {most}", whole=True)


def _choice(*names: str, **aliases: Any) -> Callable[[Any], Any]:
    """One of `names` or `aliases`, in any case, with hyphens and underscores alike."""
    meanings = {name.replace("-", "_"): name for name in names} | aliases

    def read(value: Any) -> Any:
        key = value.strip().lower().replace("-", "_") if isinstance(value, str) else None
        if key not in meanings:
            raise ValueError(f"must be one of {', '.join([*names, *aliases])}")
        return meanings[key]

    return read


def _list_of(read: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    def read_all(values: Any) -> list[Any]:
        if not isinstance(values, list):
            raise ValueError("must be a list in square brackets")
        return list(dict.fromkeys(map(read, values)))

    return read_all


def _day(value: Any) -> str:
    try:
        return date.fromisoformat(_text(value)).isoformat()
    except ValueError:
        raise ValueError("must be a date in quotes, as YYYY-MM-DD") from None


def _json(value: Any) -> Any:
    if isinstance(value, Call):
        raise ValueError("cannot hold a call; env() is for credentials only")
    if isinstance(value, dict):
        return {name: _json(each) for name, each in value.items()}
    return list(map(_json, value)) if isinstance(value, list) else value


def _object(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError("must be an object in braces")
    return _json(value)


def _variable(call: Call) -> str:
    match call:
        case Call("env", [str(name)]) if re.fullmatch(r"[A-Za-z_]\w*", name, re.A):
            return name
    raise ValueError('must be a string, null or env("NAME")')


def _api_key(value: Any) -> Settings:
    if isinstance(value, Call):
        return {"api_key_env": _variable(value)}
    return {"api_key": False if value is None else _text(value)}


def _project(value: Any) -> Settings:
    if isinstance(value, Call):
        value = os.environ.get(_variable(value), "").strip() or None
    return {} if value is None else {"project": _text(value)}


def _raw_content(value: Any) -> Settings:
    chosen = _choice("markdown", "text", none=None)(value)
    return {"full_text": True, "text_format": chosen} if chosen else {}


def _tavily_count(value: Any) -> Settings:
    if value == 0 and value is not False:
        raise ValueError("cannot be 0, as sourcefold has no search for an answer alone; use 1")
    return {"max_results": _count(20)(value)}


def _tencent_count(value: Any) -> Settings:
    if type(value) is not int or value not in range(10, 51, 10):
        raise ValueError("must be 10, 20, 30, 40 or 50")
    return {"max_results": value}


def _tencent_site(value: Any) -> Settings:
    before, excluding, excluded = _text(value).partition("exclude:")
    if excluding and not before:
        return {"exclude_sites": _domains(excluded.split("|"))}
    return {"sites": _domains([value])}


def _anysearch_endpoint(value: Any) -> Settings:
    # A3S speaks to AnySearch's MCP interface, and we to the REST one beside it.
    return {"endpoint": re.sub(r"/mcp/?$", "/v1/search", _url(value))}


def _as(setting: str, read: Callable[[Any], Any]) -> Reader:
    return lambda value: {setting: read(value)}


def _alike(**reads: Callable[[Any], Any]) -> dict[str, Reader]:
    """Attributes whose settings have the same names."""
    return {name: _as(name, read) for name, read in reads.items()}


_weight = _number(1e-9, 1e6, "a number above 0, up to 1000000")
_seconds = _number(1e-9, MAX_TIMEOUT, f"a number above 0, up to {MAX_TIMEOUT}")
_whole = _number(1, 2**53, "a whole number above 0", whole=True)
_url = _matching(r"https?://\S+", "an http or https URL")
_country = _matching("[a-z]{2}", "a country's two-letter code")
_domains = _list_of(_matching(r"[\w-]+(\.[\w-]+)*", "made of bare domains, such as example.org"))
_SITES = {"include_domains": _as("sites", _domains), "exclude_domains": _as("exclude_sites", _domains)}

TIMEOUT = {"value": _as("timeout", _seconds)}
HEALTH = {
    "max_failures": _as("failures", _whole),
    "suspend_seconds": _as("open_for", _number(0, 366 * 86400, "a number of seconds, up to a year")),
}
RANKING = {
    "rrf_rank_constant": _as("rrf_k", _number(0, 1_000_000, "a number from 0 to 1000000")),
    "native_relevance_weight": _as("score_weight", _number(0, 1, "a number from 0 to 1")),
}
ENGINE = _alike(enabled=_flag, weight=_weight, timeout=_seconds)
PROVIDER = {
    **ENGINE,
    **_alike(endpoint=_url, http_timeout=_seconds, max_response_bytes=_whole),
    "api_key": _api_key,
}
PROVIDERS: dict[str, dict[str, Reader]] = {
    "anysearch": {
        **_alike(max_results=_count(10), domain=_matching(r"\w+", "a name such as code")),
        "endpoint": _anysearch_endpoint,
        "sub_domain": _as("tag", _matching(r"(\w+\.)?[\w-]+", "a name such as code.doc")),
        "sub_domain_params": _as("params", _object),
    },
    "tavily": {
        **_SITES,
        **_alike(chunks_per_source=_count(3), topic=_choice("general", "news", "finance"), country=_text),
        **_alike(auto_parameters=_flag, exact_match=_flag, safe_search=_flag),
        "project": _project,
        "max_results": _tavily_count,
        "search_depth": _as("depth", _choice("basic", "advanced", "fast", "ultra-fast")),
        "start_date": _as("since", _day),
        "end_date": _as("until", _day),
        "include_answer": _as("answer", _choice("basic", "advanced", none=False)),
        "include_raw_content": _raw_content,
        "include_usage": _as("usage", _flag),
        "include_images": _as("images", _flag),
        "include_image_descriptions": _as("image_descriptions", _flag),
        "include_favicon": _as("favicons", _flag),
    },
    "tinyfish": {
        **_SITES,
        **_alike(purpose=_text),
        "location": _as("region", _country),
        "domain_type": _as("topic", _choice("web", "news", "research_paper")),
        "include_thumbnail": _as("thumbnails", _flag),
    },
    "bocha": _alike(max_results=_count(50), summary=_flag),
    "aliyun_iqs": {
        **_alike(max_results=_count(50)),
        "engine_type": _as("engine", _choice("generic", "generic-advanced", "lite-advanced")),
        "include_main_text": _as("full_text", _flag),
    },
    "tencent_wsa": {
        **_alike(industry=_choice("gov", "news", "acad", "finance", government="gov", academic="acad")),
        "max_results": _tencent_count,
        "site": _tencent_site,
    },
    "firecrawl": {
        **_SITES,
        **_alike(max_results=_count(100), location=_text),
        **_alike(categories=_list_of(_choice("github", "research", "pdf", "developer", "gov"))),
        "country": _as("region", _country),
        "sources": _as("channels", _list_of(_choice("web", "news", "images"))),
        "include_markdown": _as("full_text", _flag),
    },
}
