"""The groups of duplicates, with each record's place and the reason why it joined."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sourcefold.bibliography.file_format import FileRecord
from sourcefold.bibliography.review_file import record_id
from sourcefold.model import Work
from sourcefold.text.cleaning import plain, shorten, tidy

Described = dict[str, Any]


def described(work: Work, members: Sequence[tuple[FileRecord, str]], in_library: bool) -> Described:
    """`members` are the records with their files, in the order of the work's hits."""
    records = [
        {
            "id": record_id(entry.record),
            "file": file,
            "place": entry.place,
            "reason": hit.merged_by,
            "title": plain(entry.record.get("title")),
            **{slot: entry.record.get(slot) for slot in ("year", "venue", "doi")},
        }
        for (entry, file), hit in zip(members, work.hits, strict=True)
    ]
    return {"title": work.title or work.url, "in_library": in_library, "records": records}


def written_groups(groups: Iterable[Described], format_name: str | None) -> str:
    if format_name == "jsonl":
        return "".join(f"{json.dumps(group, ensure_ascii=False)}\n" for group in groups)
    if format_name == "json":
        return json.dumps(list(groups), ensure_ascii=False, indent=2) + "\n"
    return "".join(map(_text, groups))


def _text(group: Described) -> str:
    known = ", already in the library" * group["in_library"]
    lines = [f"{group['title'] or '(no title)'} ({len(group['records'])} records{known})"]
    for record in group["records"]:
        details = (
            shorten(record["title"], 100, "…"),
            *(record[name] for name in ("year", "venue", "doi", "id")),
        )
        lines.append(f"  {tidy(record['place'])}: {record['reason'] or 'first of the group'}")
        lines.append(f"    {' | '.join(map(str, filter(None, details)))}")
    return "\n".join(lines) + "\n\n"
