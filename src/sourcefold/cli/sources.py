from typing import TYPE_CHECKING

import click

from sourcefold.cli.common import config_option, emit, emit_json, format_option, output_style, with_client

if TYPE_CHECKING:
    from sourcefold.formats.text import Style
    from sourcefold.model import SourceState


@click.command("sources")
@click.argument("names", nargs=-1)
@format_option("text", "json")
@config_option
def command(names: tuple[str, ...], format_name: str, config: str | None) -> None:
    """List the sources, or just NAMES: kind, key, billing, limits, filters, terms and any cool-down."""
    from sourcefold import adapters

    chosen = set(map(adapters.full_name, names))
    states = with_client(config, lambda client: client.sources())
    states = [each for each in states if each.name in chosen or not chosen]
    if format_name == "json":
        emit_json(states)
    else:
        emit("\n".join(_describe(each, output_style()) for each in states))


def _describe(source: SourceState, style: Style) -> str:
    from sourcefold.formats.sources import billing, limits
    from sourcefold.text.cleaning import duration

    key = {
        "none": "no key",
        "optional": f"optional key {source.key_variable}",
        "missing": f"needs {source.key_variable}",
        "set": "key is set",
    }[source.key]
    facts = [
        key,
        billing(source),
        limits(source),
        f"filters: {', '.join(source.filters)}" if source.filters else "",
    ]
    lines = [
        f"{style.paint(source.name, '1')} {style.paint(f'({source.kind})', '36')} {source.summary}",
        style.paragraph(" · ".join(filter(None, facts))),
    ]
    if source.terms_of_use:
        lines.append(style.paragraph(f"Terms: {source.terms_of_use}"))
    states = [] if source.enabled else ["disabled"]
    if source.quota_left is not None:
        states.append(f"{source.quota_left:,} of today's quota left")
    if source.cool_down:
        cause = f" after {source.last_error.kind}" if source.last_error else ""
        states.append(f"cooling down for {duration(source.cool_down)}{cause}")
    if states:
        lines.append("    " + style.paint("; ".join(states), "33"))
    return "\n".join(lines) + "\n"
