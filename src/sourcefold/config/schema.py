"""A mapping shaped like the TOML, checked and turned into `Settings`."""

import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from sourcefold.config.folders import is_hub_name, user_path
from sourcefold.config.settings import LaneSettings, ReadSettings, Settings, SourceSettings
from sourcefold.model import ConfigError, Kind, UsageError, unknown_name
from sourcefold.net.proxies import check_proxy
from sourcefold.text.urls import web_url

_COMMON_KEYS = frozenset(SourceSettings.__struct_fields__) - {"options", "adapter"}
_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*)`", re.S)


def to_settings(mapping: Mapping[str, Any], folder: Path, known: Settings) -> Settings:
    """Paths in `mapping` are taken as relative to `folder`. `known` holds the program's own sources."""
    full_name = partial(_source_name, known)
    rest = _plain(mapping)
    source_tables = _tables(rest.pop("sources", {}), "sources")
    lane_tables = _tables(rest.pop("lanes", {}), "lanes")
    settings = _convert(rest, Settings, "")
    check_proxy(settings.proxy, "proxy")
    _check_reading(settings.read)
    by_name = {full_name(name): _source(name, table, folder, known) for name, table in source_tables.items()}
    if len(by_name) < len(source_tables):
        raise ConfigError("one source has two tables under different names; keep one")
    return replace(
        settings,
        ranking=replace(settings.ranking, model=_model(settings.ranking.model, folder)),
        plan=settings.plan and tuple(dict.fromkeys(map(full_name, settings.plan))),
        lanes={_kind(kind): _lane(kind, table, known) for kind, table in lane_tables.items()},
        sources=known.sources | by_name,
    )


def _check_reading(read: ReadSettings) -> None:
    if read.allow_hosts:
        from sourcefold.net.allowed_hosts import AllowedHosts

        AllowedHosts(read.allow_hosts)
    for name, url in read.endpoints.items():
        if url is not None and (web_url(url) != url or not url or "?" in url):
            raise ConfigError(f"read.{name}: expected an http or https URL without a query")


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _tables(value: Any, place: str) -> dict[str, dict[str, Any]]:
    if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
        hint = "; to choose sources, set `plan`" if place == "sources" else ""
        raise ConfigError(f"`{place}` holds tables such as [{place}.NAME]{hint}")
    return value


def _source_name(known: Settings, name: str) -> str:
    try:
        return known.full_name(name)
    except UsageError as error:
        raise ConfigError(str(error)) from None


def _kind(name: Any) -> Kind:
    if name not in get_args(Kind):
        raise ConfigError(unknown_name("lane", name, get_args(Kind)))
    kind: Kind = name
    return kind


def _lane(kind: str, table: dict[str, Any], known: Settings) -> LaneSettings:
    lane = _convert(table, LaneSettings, f"lanes.{kind}")
    tiers = lane.tiers and tuple(tuple(_source_name(known, name) for name in tier) for tier in lane.tiers)
    return replace(lane, tiers=tiers)


def _source(name: str, table: dict[str, Any], folder: Path, known: Settings) -> SourceSettings:
    place, name = f"sources.{name}", _source_name(known, name)
    common = _convert({key: table[key] for key in table.keys() & _COMMON_KEYS}, SourceSettings, place)
    own = {key: value for key, value in table.items() if key not in _COMMON_KEYS}
    options = _convert(own, known.adapter(name).Options, place, siblings=_COMMON_KEYS)
    check_proxy(common.proxy, f"{place}.proxy")
    if common.endpoint is not None and not web_url(common.endpoint):
        raise ConfigError(f"{place}.endpoint: expected an http or https URL")
    if common.api_key is True or common.api_key == "":
        raise ConfigError(f"{place}.api_key: expected the key, or false for none")
    if common.api_key is not None and common.api_key_env:
        raise ConfigError(f"{place}: set api_key or api_key_env, not both")
    return replace(common, options=options.relative_to(folder), adapter=known.source(name).adapter)


def _model(written: str, folder: Path) -> str:
    """A folder's full path, or else a name on the hub, which looks like a relative path."""
    path = folder / user_path(written)
    return written if is_hub_name(written) and not path.is_dir() else str(path)


def _convert[T](
    table: dict[str, Any], shape: type[T], place: str, siblings: frozenset[str] = frozenset()
) -> T:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
    path = path.rstrip("`")
    if unknown := _UNKNOWN_FIELD.fullmatch(problem):
        problem = unknown_name("key", unknown[1], _keys_at(shape, path) | siblings)
    else:
        problem = problem[0].lower() + problem[1:]
    where = (place + path).lstrip(".")
    raise ConfigError(f"{where}: {problem}" if where else problem)


def _keys_at(shape: type, path: str) -> set[str]:
    """The keys of the table that `path`, such as `.urls[2]`, leads to."""
    from msgspec import inspect

    def fields(kind: inspect.Type) -> dict[str, inspect.Type]:
        if isinstance(kind, inspect.StructType):
            return {field.encode_name: field.type for field in kind.fields}
        inner = [getattr(kind, name) for name in ("type", "item_type") if hasattr(kind, name)]
        return next(filter(None, map(fields, getattr(kind, "types", inner))), {})

    known = fields(inspect.type_info(shape))
    for name in re.findall(r"\.(\w+)", path):
        known = fields(known[name])
    return set(known)
