"""A digest as an Atom feed (RFC 4287), with the recent items of earlier ones."""

from collections.abc import Mapping, Sequence
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sourcefold.formats.wording import byline
from sourcefold.text.cleaning import tidy
from sourcefold.watch.formats import caveats, failures, gap_wording, headline, label
from sourcefold.watch.model import Digest, Gap, Item


def to_atom(
    digest: Digest, earlier: Mapping[str, Sequence[Item | Gap]], failing: Mapping[str, Mapping[str, str]]
) -> str:
    """For each watch, `earlier` is what it has delivered lately, and `failing` is `Notices.failing`."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    lines = (f"{part.name}: {line}" for part in digest.watches for line in (headline(part), *caveats(part)))
    _add(feed, id=_urn(*earlier), title=f"sourcefold: {', '.join(earlier)}", subtitle=" ".join(lines))
    _add(feed, updated=digest.checked_at)
    _add(SubElement(feed, "author"), name="sourcefold")
    entries: dict[str | None, Element] = {}
    for part in digest.watches:
        if problems := failures(part):
            # Readers show no subtitle. The id makes this one entry a day, however often the watch runs.
            failed = ", ".join(each.source for each in part.outcomes if each.error)
            id = _urn(part.name, failed, digest.checked_at[:10])
            title = f"{part.name}: could not check {failed}"
            entries[id] = _entry(part.name, id, title, digest.checked_at, " ".join(problems))
    for name, days in failing.items():
        # A failing feed is reported once, so that entry stays for readers that come later.
        for day in sorted(set(days.values())):
            id, text = _urn(name, "feeds", day), ", ".join(url for url in days if days[url] == day)
            title = f"{name}: could not check feeds"
            entries.setdefault(id, _entry(name, id, title, f"{day}T00:00:00Z", f"Still failing: {text}"))
    current: dict[str, Sequence[Item | Gap]] = {
        part.name: [*part.items, *part.gaps] for part in digest.watches
    }
    for name, listed in [*current.items(), *earlier.items()]:
        for each in listed:
            entry = _item(name, each) if isinstance(each, Item) else _gap(name, each, digest.checked_at)
            entries.setdefault(entry.findtext("id"), entry)
    feed.extend(sorted(entries.values(), key=lambda entry: entry.findtext("updated", ""), reverse=True))
    indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(feed, "unicode")}\n'


def _item(watch: str, item: Item) -> Element:
    work = item.work
    text = " — ".join(filter(None, [" · ".join(byline(work)), work.snippet]))
    entry = _entry(watch, f"urn:uuid:{item.id}", label(item) + work.title, item.found_at, text)
    if work.url:
        SubElement(entry, "link", href=tidy(work.url))
    for author in work.authors:
        _add(SubElement(entry, "author"), name=author.name)
    SubElement(entry, "category", term=item.event, scheme="urn:sourcefold:event")
    return entry


def _gap(watch: str, gap: Gap, now: str) -> Element:
    id, title = _urn(watch, gap.source, gap.since, gap.until), f"{watch}: a gap in {gap.source}"
    return _entry(watch, id, title, min(gap.until, now), f"{gap.source}: {gap_wording([gap])}")


def _entry(watch: str, id: str, title: str, updated: str, text: str) -> Element:
    entry = Element("entry")
    _add(entry, id=id, title=title, updated=updated, content=text)
    SubElement(entry, "category", term=watch)
    return entry


def _add(parent: Element, **children: str) -> None:
    """Atom's text constructs are plain text unless they say otherwise."""
    for tag, text in children.items():
        SubElement(parent, tag).text = tidy(text)


def _urn(*parts: str) -> str:
    return uuid5(NAMESPACE_URL, f"sourcefold:{parts}").urn
