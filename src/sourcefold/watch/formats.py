"""A digest for people and for reference managers. In each format, a result's text stays text."""

from collections.abc import Iterator, Sequence
from html import escape

from sourcefold.formats import markdown
from sourcefold.formats.text import Style, work_text
from sourcefold.formats.wording import byline, counted, troubles
from sourcefold.model import UsageError, unknown_name
from sourcefold.text.cleaning import tidy
from sourcefold.watch.model import Digest, Event, Gap, Item, WatchDigest

_HEADINGS: dict[Event, str] = {
    "retracted": "Retracted",
    "published": "Now published",
    "new": "New",
    "revised": "Revised",
}
_GAPS_SHOWN = 5
_EARLIER = "Each run replaces this file. For earlier items: sourcefold watch history"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: auto; padding: 1rem; }}
li {{ margin-bottom: 1rem; overflow-wrap: anywhere; }}
li p {{ margin: 0; }}
</style>
{body}
</html>
"""


def render(digest: Digest, format: str, *, replacing: bool) -> str:
    closing = [_EARLIER] if replacing else []
    match format:
        case "text":
            return "\n".join([to_text(digest, Style()), *(f"{line}\n" for line in closing)])
        case "markdown":
            blocks = [block for part in digest.watches for block in _markdown(part)]
            return "\n\n".join(blocks + closing) + "\n"
        case "json":
            return digest.to_json() + "\n"
        case "html":
            lines = [line for part in digest.watches for line in _html(part)]
            body = "\n".join(lines + [f"<footer><small>{line}</small></footer>" for line in closing])
            return _PAGE.format(title=f"Watches, {digest.checked_at[:10]}", body=body)
    from sourcefold.formats.citations import WRITERS

    if format not in WRITERS:
        raise UsageError(
            unknown_name("format", format, ("text", "markdown", "json", "html", "atom", *WRITERS))
        )
    # Two watches may have found the same work.
    works = {item.work.id: item.work for part in digest.watches for item in part.items}
    return WRITERS[format](list(works.values()))


def to_text(digest: Digest, style: Style) -> str:
    blocks = []
    for part in digest.watches:
        opening = [style.paint(_title(part), "1;4")]
        opening.append(style.paint(headline(part), "31" if part.status == "failed" else "2"))
        blocks.append("\n".join(opening + [style.paint(line, "33") for line in caveats(part)]))
        for heading, items in _sections(part):
            blocks.append(style.paint(f"{heading}:", "1"))
            blocks += [work_text(item.work, f"{number}.", style) for number, item in enumerate(items, 1)]
    return "\n\n".join(blocks) + "\n"


def headline(part: WatchDigest) -> str:
    if not part.outcomes:
        return f"{counted(len(part.items), 'item')} delivered earlier."
    if part.status == "failed":
        return "No items, but not every source could be checked in full."
    checked = ", ".join(each.source for each in part.outcomes if each.status in ("ok", "empty"))
    sentences = [f"{counted(len(part.items), 'item')}." if part.items else "Nothing new."]
    if part.waiting:
        sentences.append(f"{part.waiting:,} more will come in the next run.")
    return " ".join(sentences + ([f"Checked {checked}."] if checked else []))


def failures(part: WatchDigest) -> list[str]:
    failed = [each for each in part.outcomes if each.error and each.status != "partial"]
    return [f"Could not check {line}" for line in troubles(failed)] + [
        f"Could not check all of {each.source}: {each.error.message}"
        for each in part.outcomes
        if each.error and each.status == "partial"
    ]


def caveats(part: WatchDigest) -> list[str]:
    notes = [f"{each.source}: {'; '.join(each.notes)}" for each in part.outcomes if each.notes]
    return failures(part) + notes


def gap_wording(gaps: Sequence[Gap]) -> str:
    def moment(instant: str) -> str:
        return instant[:16].removesuffix("T00:00").replace("T", " ")

    times = [f"from {moment(gap.since)} up to {moment(gap.until)}" for gap in gaps[:_GAPS_SHOWN]]
    if len(gaps) > _GAPS_SHOWN:
        times.append(f"and {len(gaps) - _GAPS_SHOWN} more")
    return f"there is a gap {', '.join(times)} (UTC), where it had more than it would give; narrow the query"


def label(item: Item) -> str:
    """What stands before a title that has no heading above it."""
    event = "retracted" if item.work.retracted else item.event
    return "" if event == "new" else f"{_HEADINGS[event]}: "


def _title(part: WatchDigest) -> str:
    return f"{part.name}: {part.query}" if part.query else part.name


def _sections(part: WatchDigest) -> Iterator[tuple[str, list[Item]]]:
    for event, heading in _HEADINGS.items():
        if items := [item for item in part.items if item.event == event]:
            yield heading, items


def _markdown(part: WatchDigest) -> Iterator[str]:
    yield f"# {markdown.escape(_title(part))}"
    yield markdown.escape(headline(part))
    if lines := caveats(part):
        yield "\n".join(f"- {markdown.escape(line)}" for line in lines)
    for heading, items in _sections(part):
        yield f"## {heading}"
        yield from (markdown.work_markdown(item.work, f"{number}.") for number, item in enumerate(items, 1))


def _html(part: WatchDigest) -> Iterator[str]:
    def element(tag: str, text: str) -> str:
        return f'<{tag} dir="auto">{escape(tidy(text))}</{tag}>'

    yield element("h1", _title(part))
    yield element("p", headline(part))
    yield from (f"<p>{element('strong', line)}</p>" for line in caveats(part))
    for heading, items in _sections(part):
        yield f"<h2>{heading}</h2>\n<ol>"
        for work in (item.work for item in items):
            title = element("b", work.title)
            link = f'<a href="{escape(work.url)}">{title}</a>' if work.url else title
            details = f"<p>{element('small', ' · '.join(byline(work)))}</p>{element('p', work.snippet)}"
            yield f"<li>{'<strong>RETRACTED</strong> ' if work.retracted else ''}{link}{details}</li>"
        yield "</ol>"
