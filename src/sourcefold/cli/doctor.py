import click

from sourcefold.cli.common import config_option, emit, emit_json, format_option, output_style

_COLOURS = {"ok": "32", "failed": "31", "skipped": "2"}


@click.command("doctor")
@click.argument("names", nargs=-1)
@click.option("--sources", "listed", metavar="A,B", default="", help="The same as NAMES.")
@format_option("text", "json")
@config_option
def command(names: tuple[str, ...], listed: str, format_name: str, config: str | None) -> int:
    """Check the configuration and keys, then send a known query to each free source, or to NAMES.

    A catalogue is also tried for lookup, references, citations and collect. A billed source is asked
    only when it is named. Exits with 1 if a check fails.
    """
    import asyncio

    from sourcefold.config import find, load
    from sourcefold.doctor import Check, examine

    settings = load(config)
    checks = [Check("configuration", "ok", str(find(config) or "no file, so the defaults hold"))]
    checks += asyncio.run(examine(settings, [*names, *listed.replace(",", " ").split()]))
    if format_name == "json":
        emit_json(checks)
    else:
        style = output_style()
        for check in checks:
            result = style.paint(check.result, _COLOURS[check.result]) + " " * (8 - len(check.result))
            emit(f"{result}{check.name:<17} {style.paint(check.detail, '0')}\n")
    return 1 if any(check.result == "failed" for check in checks) else 0
