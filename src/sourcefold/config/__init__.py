"""Finding, reading and checking the configuration."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sourcefold import adapters
from sourcefold.config.folders import config_file, user_path
from sourcefold.config.schema import to_settings
from sourcefold.config.settings import Settings
from sourcefold.model import ConfigError
from sourcefold.source import Source

__all__ = ["Config", "find", "load", "with_feeds"]

type Config = Settings | Mapping[str, Any] | str | os.PathLike[str] | None

MAX_BYTES = 4 * 2**20


def load(config: Config = None, extra_sources: Iterable[type[Source]] = ()) -> Settings:
    """Settings from a mapping shaped like the TOML, from a path, or from the user's own file."""
    known = config if isinstance(config, Settings) else Settings()
    if extra_sources:
        extra = adapters.by_name(extra_sources).items()
        tables = {name: replace(known.source(name), adapter=adapter) for name, adapter in extra}
        known = replace(known, sources=known.sources | tables)
    if isinstance(config, Mapping):
        return to_settings(config, Path.cwd(), known)
    if isinstance(config, Settings) or (path := find(config)) is None:
        return known
    try:
        return to_settings(_read(path), path.absolute().parent, known)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def find(path: str | os.PathLike[str] | None = None) -> Path | None:
    """The file in use. The working directory is never looked in: a cloned project could redirect keys."""
    if chosen := path or os.environ.get("SOURCEFOLD_CONFIG"):
        return user_path(chosen)
    return config_file() if config_file().exists() else None


def with_feeds(settings: Settings, feeds: Sequence[str]) -> Settings:
    """`feeds` ahead of the configured ones, and in any configured `plan`. Paths are relative to here."""
    if not feeds:
        return settings
    own = settings.source("feeds")
    options = own.options or adapters.load("feeds").Options()
    options = replace(options, urls=(*feeds, *options.urls)).relative_to(Path.cwd())
    return replace(
        settings,
        plan=settings.plan and tuple(dict.fromkeys((*settings.plan, "feeds"))),
        sources={**settings.sources, "feeds": replace(own, options=options)},
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(f"the file is larger than {MAX_BYTES >> 20} MiB")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise ConfigError(f"cannot read the configuration: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError("the file is not UTF-8; save it as UTF-8") from None
    if path.suffix.lower() == ".acl":
        from sourcefold.config.a3s.reader import acl_to_mapping

        return acl_to_mapping(text)
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"not valid TOML: {error}") from None
