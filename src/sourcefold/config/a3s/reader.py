"""A3S Search's configuration files, read into a mapping shaped like our TOML.

What A3S rejects is an error here too, and what it silently ignores gets a warning.
"""

import logging
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import msgspec

from sourcefold import adapters
from sourcefold.config.a3s import attributes
from sourcefold.config.a3s.attributes import Reader, Settings
from sourcefold.config.a3s.syntax import Attribute, Block, Call, error_at, parse
from sourcefold.model import UsageError

_SECTIONS = ("timeout", "health", "ranking")
_SOURCE_BLOCKS = ("engine", "provider")
# A3S's sources that we lack, each with the nearest that we have.
_LACKING = {
    "g": "serper",
    "google": "serper",
    **dict.fromkeys(("360", "so360", "sogou", "baidu"), "bing_cn"),
    "a3s": "tavily",
    "doubao": "bocha",
}
_VENDOR_COUNTS = ("count", "limit", "cnt")

log = logging.getLogger("sourcefold")


def acl_to_mapping(text: str) -> dict[str, Any]:
    root = parse(text)
    sections: dict[str, Block] = {}
    chosen: dict[str, Settings] = {}
    for block in root.blocks:
        if block.name in _SOURCE_BLOCKS:
            if name := _source_name(block):
                _refuse_repeat(block, name, chosen)
                chosen[name] = _engine(block) if block.name == "engine" else _provider(block, name)
        elif block.name in _SECTIONS:
            _refuse_repeat(block, block.name, sections)
            sections[block.name] = block
        else:
            _ignore(block.line, _unknown("block", block.name, (*_SECTIONS, *_SOURCE_BLOCKS)))
    mapping = _timeout(root, sections.get("timeout"))
    if health := sections.get("health"):
        mapping["circuit"] = _read(health, attributes.HEALTH, strict=False)
    if ranking := sections.get("ranking"):
        mapping["ranking"] = _read(ranking, attributes.RANKING, strict=True)
    if plan := [name for name, settings in chosen.items() if settings.get("enabled", True)]:
        mapping["plan"] = plan
    if chosen:
        mapping["sources"] = chosen
    return mapping


def _timeout(root: Block, block: Block | None) -> Settings:
    stated = _read(block, attributes.TIMEOUT, strict=False) if block else {}
    for name, attribute in root.attributes.items():
        if name != "timeout":
            _ignore(attribute.line, f"`{name}` is outside any block")
        elif stated:
            _ignore(attribute.line, "`timeout` is also set by a block")
        else:
            # A3S ignores this form, but what it means is plain.
            stated = _convert(name, attribute, attributes.TIMEOUT["value"])
    return stated


def _source_name(block: Block) -> str | None:
    """Our name for the block's source, or None for one that we lack and that is turned off."""
    if len(block.labels) != 1:
        raise error_at(block.line, f'`{block.name}` takes one name in quotes: {block.name} "NAME" {{ ... }}')
    label = block.labels[0].strip().lower()
    try:
        return adapters.full_name(label)
    except UsageError:
        if label not in _LACKING:
            hint = _nearest(label, adapters.names()) or "; `sourcefold sources` lists them"
            raise error_at(block.line, f"no source has this {block.name}'s name{hint}") from None
    if "enabled" in block.attributes and block.attributes["enabled"].value is False:
        return None
    raise error_at(
        block.line,
        f"sourcefold has no `{label}` source; set enabled = false, or use `{_LACKING[label]}` instead",
    )


def _engine(block: Block) -> Settings:
    return _read(block, attributes.ENGINE, strict=False)


def _provider(block: Block, name: str) -> Settings:
    if name == "tavily":
        block.attributes.setdefault("project", Attribute(Call("env", ["TAVILY_PROJECT"]), block.line))
    settings = _read(block, attributes.PROVIDER | attributes.PROVIDERS.get(name, {}), strict=True)
    # A source has one time limit here, so the tighter of A3S's two holds.
    if "http_timeout" in settings:
        limit: float = settings.pop("http_timeout")
        settings["timeout"] = min(limit, settings.get("timeout", limit))
    if name == "anysearch":
        _join_tag(block, settings)
    options = adapters.load(name).Options
    try:
        msgspec.convert({key: settings[key] for key in options.__struct_fields__ if key in settings}, options)
    except msgspec.ValidationError as error:
        raise error_at(block.line, f"in `{name}`, {error}") from None
    return settings


def _join_tag(block: Block, settings: Settings) -> None:
    """AnySearch's REST interface has one `tag` where its MCP one has a domain and a sub-domain."""
    domain = settings.pop("domain", "").lower()
    if "tag" in settings:
        prefix, _, sub_domain = settings["tag"].lower().rpartition(".")
        if not domain or prefix not in ("", domain):
            raise error_at(block.attributes["sub_domain"].line, "`sub_domain` needs a `domain` that it is in")
        settings["tag"] = f"{domain}.{sub_domain}"
    elif settings.get("params"):
        raise error_at(block.attributes["sub_domain_params"].line, "`sub_domain_params` needs a `sub_domain`")
    elif domain not in ("", "general") and settings.get("enabled", True):
        raise error_at(
            block.attributes["domain"].line,
            "sourcefold cannot search a whole `domain`; add a `sub_domain` such as code.doc, or remove it",
        )


def _read(block: Block, readers: Mapping[str, Reader], *, strict: bool) -> Settings:
    unread = [(inner.line, f"`{block.name}` holds no blocks") for inner in block.blocks]
    settings: Settings = {}
    for name, attribute in block.attributes.items():
        if name in readers:
            settings |= _convert(name, attribute, readers[name])
        elif name in _VENDOR_COUNTS and "max_results" in readers:
            unread.append((attribute.line, f"`{name}` is called `max_results` here"))
        else:
            unread.append((attribute.line, _unknown("attribute", name, readers)))
    for line, problem in unread:
        if strict:
            raise error_at(line, problem)
        _ignore(line, problem)
    return settings


def _convert(name: str, attribute: Attribute, read: Reader) -> Settings:
    try:
        return read(attribute.value)
    except ValueError as error:
        raise error_at(attribute.line, f"`{name}` {error}") from None


def _refuse_repeat(block: Block, name: str, earlier: Mapping[str, object]) -> None:
    if name in earlier:
        raise error_at(block.line, f"`{name}` already has a block; keep one")


def _ignore(line: int, problem: str) -> None:
    log.warning("ignored line %d of the ACL file: %s", line, problem)


def _unknown(what: str, name: str, known: Iterable[str]) -> str:
    return f"unknown {what} `{name}`" + (_nearest(name, known) or f"; choose from {', '.join(sorted(known))}")


def _nearest(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean `{each}`?" for each in get_close_matches(name.lower(), list(known), n=1))
