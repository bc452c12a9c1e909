"""The list again, with the fields that its references lack. What a reference does say is never changed."""

import re
from pathlib import Path

from sourcefold.audit.comparing import is_other_version
from sourcefold.audit.lists import BIBITEM
from sourcefold.audit.references import Cited, ReferenceList
from sourcefold.bibliography.file_format import Fields, Record, Writable
from sourcefold.bibliography.merge import merged_fields
from sourcefold.bibliography.writers import encoded, writer_for
from sourcefold.formats.citations.genres import cited_date
from sourcefold.formats.citations.keys import citation_key
from sourcefold.model import Audit, CheckedReference, Description, UsageError, Work

_TEXT_SUFFIXES = ("", ".txt", ".md", ".markdown", ".qmd", ".rmd", ".bbl", ".tex")
# The slots of a file's fields that stand for the same part of a reference.
_PART = {
    "first_page": "pages",
    "last_page": "pages",
    "inverted_authors": "authors",
    "published": "year",
    "issued": "year",
}


def check_writable(listed: ReferenceList) -> None:
    if listed.file_format and (lost := next((each for each in listed.references if not each.entry), None)):
        raise UsageError(f"{lost.place}: {lost.problem}; correct it, or --output would lose this entry")


def completed_list(listed: ReferenceList, audit: Audit, path: Path) -> bytes:
    """In the format of `path`'s suffix, or else in the list's own."""
    pairs = list(zip(listed.references, audit.references, strict=True))
    if not listed.file_format and path.suffix.lower() in _TEXT_SUFFIXES:
        return _with_additions(listed.text, pairs).encode()
    inputs = [listed.file_format] if listed.file_format else []
    output = writer_for(None, path, inputs)
    filled = [_fields(*pair, output) for pair in pairs]
    output.give_keys(filled, lambda at: citation_key(_named(*pairs[at])), lambda problem: None)
    return encoded(output.write(filled, inputs), output)


def _source_of_fields(cited: Cited, checked: CheckedReference) -> Work | None:
    """A record that differs may be of another work, and an article's pages are not its preprint's."""
    work = checked.work
    return None if not work or checked.differences or is_other_version(cited.hit, work) else work


def _with_additions(text: str, pairs: list[tuple[Cited, CheckedReference]]) -> str:
    """All of `text` stays as it is: its prose, its numbers and its line breaks."""
    lines, is_tex = text.split("\n"), BIBITEM.search(text)
    last_line, end = 0, 0
    for cited, checked in reversed(pairs):
        work = _source_of_fields(cited, checked)
        doi = work and not cited.hit.ids and work.ids.get("doi")
        added = (f" https://doi.org/{doi}" if doi else "") + " [Retracted]" * (checked.verdict == "retracted")
        line = lines[cited.last_line - 1]
        if cited.last_line != last_line:
            last_line, end = cited.last_line, len(line.rstrip(" \t|%"))
        # Several entries may share a line.
        tail = cited.text[-12:]
        at = end if is_tex or (found := line.rfind(tail, 0, end)) < 0 else found + len(tail)
        added = re.sub(r"[_%#&]", r"\\\g<0>", added) if is_tex else added
        lines[last_line - 1], end = line[:at] + added + line[at:], at - 1
    return "\n".join(lines)


def _fields(cited: Cited, checked: CheckedReference, output: Writable) -> Fields:
    work = _source_of_fields(cited, checked)
    if cited.entry:
        fields = dict(merged_fields(None, [cited.entry], output))
        present = {_PART.get(slot, slot) for slot in cited.entry.record}
        offered = _record(work) if work else {}
        missing = offered.keys() - present - {"type"}
        for name, value in (rendered := output.render(offered) if missing else {}).items():
            slot = output.slot(name, rendered) or ""
            if _PART.get(slot, slot) in missing and fields.get(name) in (None, "", "{}", [], [""]):
                fields[name] = value
    else:
        fields = output.render(_record(work or cited.hit))
        if not work:
            output.add(fields, "note", f"As cited ({checked.verdict}): {cited.text}")
    if checked.verdict == "retracted":
        output.flag_retracted(fields)
    return fields


def _record(work: Description) -> Record:
    names = ("type", "title", "venue", "volume", "issue", "pages", "publisher")
    record = {name: getattr(work, name) for name in names} | work.ids
    record |= {"authors": list(work.authors), "year": int(cited_date(work)[:4] or 0)}
    return {slot: value for slot, value in record.items() if value}


def _named(cited: Cited, checked: CheckedReference) -> Work:
    hit = cited.hit
    return checked.work or Work(
        id=cited.place, title=hit.title, url=hit.url, authors=hit.authors, published=hit.published
    )
